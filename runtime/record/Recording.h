// A recording as a whole: beginning it, finishing it and opening it.

#ifndef HONE_RUNTIME_RECORD_RECORDING_H
#define HONE_RUNTIME_RECORD_RECORDING_H

#include "jit/model/CodeObject.h"
#include "runtime/record/DataFile.h"

namespace hone {

/// Makes \p Folder an empty recording. Refuses one that holds any file.
llvm::Error beginRecording(llvm::StringRef Folder, llvm::StringRef Program,
                           const Selection &Wanted);

/// Lists the launches that are whole, and says whether any were lost. \p Loss
/// is a reason that only the caller knows of, or empty.
llvm::Expected<Manifest> finishRecording(llvm::StringRef Folder,
                                         llvm::StringRef Loss);

struct Recording {
  struct Entry {
    std::string Path;
    /// The kernel's readable name. If that has several launches, "#" and Number
    /// follow.
    std::string Label;
    std::string Kernel;  ///< Its symbol.
    unsigned Number = 1; ///< Among the launches with its readable name.
    bool IsOneOfMany = false;
  };

  std::vector<Entry> Launches; ///< In the order in which they ran.
  std::string Loss;            ///< As in Manifest.

  /// The error says whether it is missing, damaged or of a newer format.
  static llvm::Expected<Recording> open(llvm::StringRef Folder);
};

/// One launch, with its code and arguments in memory and its buffers at hand.
struct OpenLaunch {
  RecordedLaunch Launch;
  DataReader Data;
  std::string Arguments, CodeBytes;
  CodeObject Code;

  static llvm::Expected<std::unique_ptr<OpenLaunch>> open(llvm::StringRef Path);
  static llvm::Expected<std::unique_ptr<OpenLaunch>> open(RecordedLaunch Launch,
                                                          DataReader Data);

  const KernelMetadata &kernel() const { return *Code.kernel(Launch.Kernel); }
};

} // namespace hone

#endif
