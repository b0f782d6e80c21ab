// A kernel's machine code as text.

#include "jit/compiler/Steps.h"
#include "jit/model/Support.h"
#include "llvm-c/Disassembler.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hone {

Expected<std::string> disassemble(const CodeObject &Object, StringRef Kernel,
                                  const TargetMachine &Machine) {
  if (Object.processor() < "gfx8" && !Object.processor().starts_with("gfx1"))
    return "LLVM has no disassembler for this target.\n";
  CodeObject::Symbol Code = Object.symbols().lookup(Kernel);
  std::string Features =
      formatv("+wavefrontsize{0}", Object.kernel(Kernel)->WaveSize);
  LLVMDisasmContextRef Decoder = LLVMCreateDisasmCPUFeatures(
      Machine.getTargetTriple().str().c_str(), Object.processor().str().c_str(),
      Features.c_str(), nullptr, 0, nullptr, nullptr);
  if (!Decoder || !Code.FileOffset)
    return failure("cannot disassemble {0}", Kernel);
  auto Dispose = make_scope_exit([&] { LLVMDisasmDispose(Decoder); });

  std::vector<uint8_t> Bytes(Code.Size);
  std::memcpy(Bytes.data(), Object.bytes().data() + *Code.FileOffset,
              Code.Size);

  std::string Text;
  for (uint64_t At = 0; At < Bytes.size();) {
    std::array<char, 256> Line{"<unknown>"};
    size_t Size = LLVMDisasmInstruction(Decoder, &Bytes[At], Bytes.size() - At,
                                        At, Line.data(), Line.size());
    // Padding, as before the entry of a kernel with preloaded arguments.
    if (StringRef Instruction = StringRef(Line.data()).trim();
        Instruction != "s_nop 0")
      Text += formatv("{0:x-5}  {1}\n", At, Instruction);
    At += std::max<size_t>(Size, 4);
  }
  return Text;
}

} // namespace hone
