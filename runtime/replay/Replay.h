// Runs a recorded launch, and variants of its kernel, through hone-replayer.

#ifndef HONE_RUNTIME_REPLAY_REPLAY_H
#define HONE_RUNTIME_REPLAY_REPLAY_H

#include "jit/session/ChildProcess.h"
#include "runtime/record/Recording.h"
#include "runtime/replay/Messages.h"

namespace hone {

struct ReplayOptions {
  uint32_t Gpu = 0;
  Tolerance Allowed;
  /// For restoring memory, and for one run of the original.
  uint64_t Seconds = 600;
};

/// It stays usable after a kernel has faulted, hung or written the wrong bytes:
/// the next call starts afresh.
class Replay {
public:
  static llvm::Expected<std::unique_ptr<Replay>>
  open(const Recording::Entry &Entry, const ReplayOptions &Options);

  const Recording::Entry &entry() const { return Entry; }
  OpenLaunch &source() const { return *Source; }
  /// The GPU that it replays on.
  const DeviceInfo &device() const { return Device; }

  /// Runs \p Code, or the original if that is null, and compares all memory
  /// with the recording. The error says what went wrong.
  llvm::Error verify(const Variant *Code);
  /// Runs it on the recorded inputs, and returns its time in microseconds.
  llvm::Expected<double> time(const Variant *Code, bool IsCold);
  /// The error says why the kernel's work cannot be counted.
  llvm::Expected<LaunchWork> countWork();
  llvm::Expected<PeakRates> measurePeaks();

private:
  Replay(const Recording::Entry &Entry, const ReplayOptions &Options);
  llvm::Error restore();
  llvm::Expected<ReplayReply> ask(const ReplayRequest &Request,
                                  llvm::StringRef Object, uint64_t Seconds);
  llvm::Expected<ReplayReply> run(ReplayAction Action, const Variant *Code);

  Recording::Entry Entry;
  ReplayOptions Options;
  std::unique_ptr<OpenLaunch> Source;
  DeviceInfo Device;
  ChildProcess Replayer;
  std::vector<std::string> Loaded; ///< Each variant that the process holds.
  /// How long the original took to run and be compared.
  std::optional<std::chrono::duration<double>> OriginalWait;
};

/// Equal for variants that run the same code in the same way.
std::string identityOf(const Variant &Code);

} // namespace hone

#endif
