#include "runtime/replay/Replay.h"
#include "jit/model/Support.h"
#include "jit/session/Installation.h"
#include "llvm/ADT/ScopeExit.h"
#include <sys/personality.h>

using namespace llvm;

namespace hone {

std::string identityOf(const Variant &Code) {
  return hexDigest(Code.Object) + toJsonText(Code.Merged);
}

Replay::Replay(const Recording::Entry &Entry, const ReplayOptions &Options)
    : Entry(Entry), Options(Options),
      Replayer({"replay", installedPath("bin/hone-replayer"), Entry.Path,
                /*KeepsPreloads=*/true}) {}

Expected<std::unique_ptr<Replay>> Replay::open(const Recording::Entry &Entry,
                                               const ReplayOptions &Options) {
  std::unique_ptr<Replay> Self(new Replay(Entry, Options));
  HONE_TRY(OpenLaunch::open(Entry.Path).moveInto(Self->Source));
  HONE_TRY(Self->restore());
  return Self;
}

Expected<ReplayReply> Replay::ask(const ReplayRequest &Request,
                                  StringRef Object, uint64_t Seconds) {
  Message Answer;
  HONE_TRY(
      Replayer.exchange(toJsonText(Request), Object, Seconds).moveInto(Answer));
  auto Reply = fromJsonText<ReplayReply>(Answer.Text);
  if (!Reply || !Reply->Failure.empty())
    Replayer.stop();
  return Reply;
}

Error Replay::restore() {
  Loaded.clear();
  // Libraries land at random, and may land on the recorded addresses. Linux's
  // other layout, tried in turn, helps where that is sure to happen: with
  // randomization off, or with very large buffers. Only the last attempt
  // moves what still does not fit.
  constexpr unsigned Attempts = 5;
  const int Persona = personality(0xffffffff);
  auto Reset = make_scope_exit([&] { personality(Persona); });
  ReplayRequest Request;
  Request.Gpu = Options.Gpu;
  ReplayReply Reply;
  unsigned Attempt = 0;
  do {
    personality(Attempt % 2 ? Persona ^ ADDR_COMPAT_LAYOUT : Persona);
    Request.MayMove = Attempt + 1 == Attempts;
    HONE_TRY(ask(Request, "", Options.Seconds).moveInto(Reply));
  } while (Reply.NeedsNewLayout && ++Attempt < Attempts);
  Device = Reply.Device;
  return Reply.Failure.empty() ? Error::success()
                               : createStringError(Reply.Failure);
}

Expected<ReplayReply> Replay::run(ReplayAction Action, const Variant *Code) {
  if (!Replayer.isRunning())
    HONE_TRY(restore());
  ReplayRequest Request{Action, Options.Gpu, false, Options.Allowed, 0, {}};
  uint64_t Seconds = Options.Seconds;
  if (Code) {
    std::string Identity = identityOf(*Code);
    Request.Kernel = find(Loaded, Identity) - Loaded.begin() + 1;
    if (Request.Kernel > Loaded.size()) {
      Loaded.push_back(Identity);
      Request.New = *Code;
    }
    // A variant that takes this much longer than the original has hung.
    if (OriginalWait)
      Seconds = 3 + 20 * OriginalWait->count();
  }
  auto Start = std::chrono::steady_clock::now();
  ReplayReply Reply;
  HONE_TRY(ask(Request, Request.New ? StringRef(Code->Object) : "", Seconds)
               .moveInto(Reply));
  if (!Reply.Failure.empty())
    return createStringError(Reply.Failure);
  if (!Code && Action == ReplayAction::Verify)
    OriginalWait = std::chrono::steady_clock::now() - Start;
  return Reply;
}

Error Replay::verify(const Variant *Code) {
  return run(ReplayAction::Verify, Code).takeError();
}

Expected<double> Replay::time(const Variant *Code, bool IsCold) {
  ReplayReply Reply;
  HONE_TRY(run(IsCold ? ReplayAction::TimeCold : ReplayAction::Time, Code)
               .moveInto(Reply));
  return Reply.Nanoseconds / 1000;
}

Expected<LaunchWork> Replay::countWork() {
  ReplayReply Reply;
  HONE_TRY(run(ReplayAction::CountWork, nullptr).moveInto(Reply));
  return Reply.Work;
}

Expected<PeakRates> Replay::measurePeaks() {
  ReplayReply Reply;
  HONE_TRY(run(ReplayAction::MeasurePeaks, nullptr).moveInto(Reply));
  return Reply.Peak;
}

} // namespace hone
