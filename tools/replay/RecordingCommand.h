// What `hone replay`, `bench` and `tune` have in common.

#ifndef HONE_TOOLS_REPLAY_RECORDINGCOMMAND_H
#define HONE_TOOLS_REPLAY_RECORDINGCOMMAND_H

#include "runtime/core/Settings.h"
#include "runtime/replay/Replay.h"
#include "tools/Command.h"
#include "tools/Options.h"

namespace hone {

class RecordingCommand : public Command {
protected:
  /// Declares the folder, the choice of kernels and GPU, and the tolerances.
  void define(CLI::App &App) override;
  /// Reads the settings and the recording, and keeps the chosen launches.
  llvm::Error open();
  const KernelFilter &filter() const { return Filter; }
  /// Its brief name. If the kernel has other launches, what sets its shape
  /// apart follows, as in "scale#2 (ncols = 2048)".
  std::string titleOf(const Recording::Entry &Launch) const;

  /// Restores each launch in turn and hands it to \p Visit. An error is printed
  /// and counted, and the next launch follows.
  void forEachLaunch(llvm::function_ref<llvm::Error(Replay &)> Visit);
  /// Prints one line, and makes the command fail.
  void complain(const llvm::Twine &Line);
  int status() const { return Complaints != 0; }

  Settings Setup;
  Recording Source;
  std::optional<Worker> Compiler; ///< Set by open.

private:
  llvm::Error explainMismatch() const;
  void labelShapes();

  std::string Folder;
  std::vector<std::string> Globs;
  KernelFilter Filter;
  llvm::StringMap<std::string> ShapeLabels; ///< By the launch's path.
  ReplayOptions Options;
  double Timeout = Options.Seconds;
  unsigned Complaints = 0;
};

} // namespace hone

#endif
