// Chooses launches inside the application and saves them.

#ifndef HONE_RUNTIME_RECORD_RECORDER_H
#define HONE_RUNTIME_RECORD_RECORDER_H

#include "runtime/core/Observation.h"
#include "runtime/core/Settings.h"
#include "runtime/record/Reach.h"

namespace hone {

/// The GPU that a launch goes to. It is only ever called on a thread of the
/// recorder's, so HIP's per-thread state stays as the application left it.
class ProgramGpu : public ProgramMemory {
public:
  /// Waits for all that the program has submitted. Each thread calls it first.
  virtual llvm::Error finishWork() = 0;
  /// Fills in StackBytes, and Device but for its target.
  virtual llvm::Error describe(RecordedLaunch &Launch) = 0;
};

/// Not thread-safe.
class Recorder {
public:
  /// A kernel of a loaded code object, and what was recorded of it so far.
  struct Subject {
    const CodeObject *Object = nullptr;
    uint64_t LoadDelta = 0;
    const KernelMetadata *Kernel = nullptr;
    std::optional<KernelInfo> Info; ///< None without a snapshot.

    uint64_t Launches = 0;
    std::vector<std::pair<Specialization, uint64_t>> Shapes; ///< With counts.
  };

  /// Joins the recording that `hone record` has begun in \p Folder.
  static llvm::Expected<std::unique_ptr<Recorder>> open(llvm::StringRef Folder,
                                                        WorkerLimits Limits);

  bool wants(llvm::StringRef Symbol) const { return Filter.selects(Symbol); }

  /// Calls \p Submit once, whatever happens, and saves the launch if it is one
  /// of those asked for and Submit says that it was made.
  llvm::Error pass(Subject &Kernel, ArgumentView Arguments,
                   const Geometry &Shape, ProgramGpu &Gpu,
                   llvm::function_ref<bool()> Submit);

private:
  explicit Recorder(WorkerLimits Limits) : Compiler(Limits) {}
  /// The launch's file name and its counter; none if it is not wanted.
  std::optional<std::pair<std::string, uint64_t *>>
  choose(Subject &Kernel, ArgumentView Arguments, const Geometry &Shape);
  std::optional<ReachedPages> prove(const Subject &Kernel,
                                    ArgumentView Arguments,
                                    const Geometry &Shape,
                                    llvm::StringRef Segment);
  llvm::Error saveInputs(const Subject &Kernel, ArgumentView Arguments,
                         ProgramGpu &Gpu, RecordedLaunch &Launch);
  llvm::Error saveOutputs(ProgramGpu &Gpu, RecordedLaunch &Launch,
                          llvm::StringRef Path);
  llvm::Error noteLoss(llvm::Error Cause);

  std::string Folder;
  Selection Wanted;
  KernelFilter Filter;
  Worker Compiler;
  std::unique_ptr<DataWriter> Data; ///< From the first launch that is saved.
  bool HasStopped = false;
  const Allocations NoAllocations{}; ///< A shape has no facts about pointers.
};

} // namespace hone

#endif
