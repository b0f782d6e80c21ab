#include "jit/session/Worker.h"
#include "jit/model/Support.h"
#include "jit/session/Installation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace hone {

Worker::Worker(WorkerLimits Limits)
    : ChildProcess({"worker", workerPath(), utostr(Limits.MemoryBytes)}),
      Limits(Limits) {}

Expected<CompileReply> Worker::ask(const CodeObject &Original,
                                   const CompileRequest &Request) {
  uint64_t Hash = xxh3_64bits(Original.bytes());
  StringRef Object = isRunning() && SentObject == Hash ? "" : Original.bytes();
  SentObject = Hash;
  return send(Request, Object);
}

Expected<CompileReply> Worker::askSource(StringRef Text,
                                         const SourceRequest &What) {
  SentObject = 0;
  return send({{}, {}, What}, Text);
}

Expected<CompileReply> Worker::send(const CompileRequest &Request,
                                    StringRef Object) {
  Message Answer;
  HONE_TRY(
      exchange(toJsonText(Request), Object, Limits.Seconds).moveInto(Answer));
  auto Reply = CompileReply::fromMessage(std::move(Answer));
  if (!Reply)
    return explain(Reply.takeError(), Limits.Seconds);
  return Reply;
}

Expected<Variant> Worker::compile(const CodeObject &Original,
                                  const Specialization &Spec,
                                  const CompileOptions &Options) {
  auto Reply = ask(Original, {Spec, Options});
  if (!Reply)
    return Reply.takeError();
  if (!Reply->Result)
    return createStringError(Reply->Refusal);
  return std::move(*Reply->Result);
}

} // namespace hone
