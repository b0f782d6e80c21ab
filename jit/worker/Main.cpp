// hone-worker: compiles variants for one client, whose socket is its standard
// input. A crash here costs a variant, not the application.

#include "jit/compiler/Comgr.h"
#include "jit/compiler/Compiler.h"
#include "jit/model/Support.h"
#include "jit/worker/Counting.h"
#include "jit/worker/FindEffects.h"
#include "jit/worker/FindFootprint.h"
#include "jit/worker/Source.h"
#include "llvm/ADT/StringExtras.h"
#include <sys/resource.h>
#include <unistd.h>

using namespace llvm;
using namespace hone;

namespace {

/// The code object that requests refer to, parsed once.
class CurrentObject {
public:
  void replace(std::string NewBytes) {
    Source.reset();
    Bytes = std::move(NewBytes);
  }

  Error compile(const CompileRequest &Request, CompileReply &Reply) {
    if (!Source) {
      HONE_TRY(CodeObject::parse(Bytes).moveInto(Object));
      HONE_TRY(Object.snapshot().moveInto(Source));
    }
    if (Request.WantsCheckKernel)
      return compileCheckKernel(Object.targetId()).moveInto(Reply.Result);
    if (Request.WantsFootprint)
      return findFootprint(Object, *Source, Request).moveInto(Reply.Launch);
    if (Request.Fused) {
      Reply.Does = Request.Fused->effects();
      return hone::compile(Object, *Request.Fused, Request.Spec,
                           Request.Options)
          .moveInto(Reply.Result);
    }
    if (Request.WantsOnlyEffects)
      return findEffects(Object, *Source, Request.Spec).moveInto(Reply.Does);
    if (Request.CountersAt)
      return compileCounting(Object, *Source, Request.Spec, *Request.CountersAt)
          .moveInto(Reply.Result);
    Variant Made;
    HONE_TRY(hone::compile(Object, *Source, Request.Spec, Request.Options)
                 .moveInto(Made));
    if (Request.WantsEffects)
      HONE_TRY(findEffects(Object, *Source, Request.Spec).moveInto(Reply.Does));
    Reply.Result = std::move(Made);
    return Error::success();
  }

private:
  std::string Bytes;
  CodeObject Object;
  std::optional<Snapshot> Source;
};

} // namespace

int main(int Count, char **Arguments) {
  uint64_t MemoryBytes;
  if (Count != 2 || !to_integer(Arguments[1], MemoryBytes)) {
    errs() << "hone-worker is started by Hone; see `hone --help`\n";
    return 2;
  }
  followClient();
  if (rlimit Limit{MemoryBytes, MemoryBytes}; MemoryBytes)
    setrlimit(RLIMIT_DATA, &Limit);
  install_out_of_memory_new_handler();
  // comgr does not survive a TMPDIR that a job script named but never made.
  if (const char *Folder = getenv("TMPDIR"); Folder && access(Folder, W_OK))
    unsetenv("TMPDIR");

  const ExitOnError Check;
  CurrentObject Current;
  while (true) {
    Message In = Check(receiveMessage(STDIN_FILENO));
    auto Request = Check(fromJsonText<CompileRequest>(In.Text));
    if (!Request.Source && !In.Object.empty())
      Current.replace(std::move(In.Object));
    CompileReply Reply;
    if (Error Problem =
            Request.Source
                ? compileSource(In.Object, *Request.Source).moveInto(Reply)
                : Current.compile(Request, Reply)) {
      Reply.IsTransient = Problem.isA<ComgrError>();
      Reply.Refusal = json::fixUTF8(toString(std::move(Problem)));
    }
    Message Out = Reply.toMessage();
    Check(sendMessage(STDIN_FILENO, Out.Text, Out.Object));
  }
}
