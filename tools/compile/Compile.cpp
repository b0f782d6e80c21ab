// `hone compile`: builds a variant with no GPU.

#include "jit/session/Output.h"
#include "runtime/record/Document.h"
#include "tools/Options.h"
#include "tools/compile/KernelRequest.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hone {
namespace {

/// ELF, 64 bits, little-endian, version 1, for HSA.
constexpr OutputKind VariantFile{"code object", "\177ELF\2\1\1\100", ""};

class CompileCommand : public Command {
  void define(CLI::App &App) override {
    Request.define(App, /*NeedsKernel=*/true);
    addOutput(App, "-o,--output", Output, "Write the variant's code object");
    App.add_flag("--json", AsJson, "Print JSON");
    App.footer("Example: hone compile ./blur blur arg2=160 arg3=120 arg4=2 "
               "block=256 grid=75");
  }

  Error write(ArrayRef<CompiledKernel> Made) const {
    if (Made.size() > 1)
      return failure("-o takes one variant, but the kernel is in {0} code "
                     "objects; choose with --target or --object",
                     Made.size());
    if (sys::fs::equivalent(Output, Request.path()))
      return failure("-o would overwrite {0}", Request.path());
    return writeOutput(Output, VariantFile, Made.front().Result.Object);
  }

  Expected<int> run() override {
    auto Made = Request.compile();
    if (!Made)
      return Made.takeError();
    if (!Output.empty())
      if (Error Problem = write(*Made))
        return Problem;
    raw_ostream &OS = Output == StandardOutput ? errs() : outs();
    if (AsJson)
      OS << documentText(*Made);
    else
      interleave(
          *Made, OS, [&](const CompiledKernel &Each) { Each.print(OS); }, "\n");
    return 0;
  }

  KernelRequest Request;
  std::string Output;
  bool AsJson = false;
};

RegisterCommand<CompileCommand>
    RegisterCompile("compile", "Build a variant of a kernel, with no GPU");

} // namespace
} // namespace hone
