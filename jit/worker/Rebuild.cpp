// Builds a code object again from the bitcode in it, this time with the plugin.

#include "jit/compiler/Steps.h"
#include "jit/model/Sections.h"
#include "jit/model/Support.h"
#include "jit/worker/Source.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;

namespace hone {
namespace {

/// Another compiler's bitcode may mean something else to this one.
Error checkProducer(MemoryBufferRef Bitcode) {
  std::string Producer;
  HONE_TRY(getBitcodeProducerString(Bitcode).moveInto(Producer));
  if (StringRef(Producer).contains("LLVM" + utostr(LLVM_VERSION_MAJOR) + "."))
    return Error::success();
  return failure("it is from {0}, but Hone was built for LLVM {1}", Producer,
                 LLVM_VERSION_MAJOR);
}

bool isDefinedElsewhere(const GlobalValue &Value) {
  const auto *F = dyn_cast<Function>(&Value);
  return Value.isDeclaration() && !Value.use_empty() &&
         !Value.hasExternalWeakLinkage() && !(F && F->isIntrinsic()) &&
         Value.getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS;
}

/// Whether \p M is all that \p Original was compiled from.
bool isWholeSource(const Module &M, const CodeObject &Original) {
  return none_of(M.global_values(), isDefinedElsewhere) &&
         all_of(Original.kernels(), [&](const KernelMetadata &Kernel) {
           return M.getFunction(Kernel.Name);
         });
}

} // namespace

Expected<CompileReply> rebuildWithPlugin(StringRef Object) {
  constexpr const char *Linked = "it was linked from several files";
  CodeObject Original;
  HONE_TRY(CodeObject::parse(Object).moveInto(Original));
  MemoryBufferRef Bitcode(findSection(Object, BitcodeSection).value_or(""),
                          "embedded");
  if (count_if(Original.symbols().keys(), [](StringRef Name) {
        return Name.starts_with(SourceFileMarker);
      }) > 1)
    return failure(Linked);
  HONE_TRY(checkProducer(Bitcode));
  LLVMContext Context;
  std::unique_ptr<Module> M;
  HONE_TRY(parseBitcodeFile(Bitcode, Context).moveInto(M));
  if (!isWholeSource(*M, Original))
    return failure(Linked);

  // These differ between two compiles of one text, whose variants would then
  // not be found.
  M->setSourceFileName("source");
  for (GlobalVariable &Variable : M->globals())
    if (Variable.getName().starts_with(SourceFileMarker))
      Variable.setName(SourceFileMarker);
  // As clang's driver has it done for a file that is linked with no other.
  internalizeModule(*M, [](const GlobalValue &Value) {
    const auto *F = dyn_cast<Function>(&Value);
    return !F || F->getCallingConv() == CallingConv::AMDGPU_KERNEL;
  });

  CompileReply Reply;
  HONE_TRY(buildWithPlugin(*M, Original.targetId())
               .moveInto(Reply.Result.emplace().Object));
  return Reply;
}

} // namespace hone
