// A recorded launch, set up again on a GPU.

#ifndef HONE_RUNTIME_REPLAY_STAGE_H
#define HONE_RUNTIME_REPLAY_STAGE_H

#include "jit/session/Worker.h"
#include "runtime/hsa/FixedMemory.h"
#include "runtime/hsa/Queue.h"
#include "runtime/record/Recording.h"
#include "runtime/replay/Compare.h"
#include "runtime/replay/Layout.h"
#include "runtime/replay/Roofline.h"
#include <deque>

namespace hone {

/// After any error it is of no further use.
class Stage {
public:
  explicit Stage(OpenLaunch &Source) : Source(Source), Launch(Source.Launch) {}

  /// Fails if this process already uses one of the recorded addresses, unless
  /// such memory may move, with the pointers to it.
  bool claimAddresses(bool MayMove);
  /// Starts HSA, loads the original as kernel 0 and restores all memory.
  llvm::Error restore(unsigned GpuIndex);
  const DeviceInfo &device() const { return Gpu->info(); }

  /// Loads \p Code as the next kernel.
  llvm::Error add(const Variant &Code);
  /// Runs a kernel on the recorded inputs, and returns its nanoseconds.
  llvm::Expected<double> run(size_t Kernel, bool IsCold);
  /// The error describes the first difference from the recorded outputs.
  llvm::Error compare(const Tolerance &Allowed);

  /// Runs a version of the kernel that counts what it does.
  llvm::Expected<LaunchWork> countWork(Worker &Compiler);
  llvm::Expected<PeakRates> measurePeaks(Worker &Compiler);

private:
  struct Runnable {
    std::string Bytes;
    hsa::LoadedKernel Kernel;
    hsa::Dispatch Prepared;
  };
  /// Inputs that the kernel overwrites, and their place in Originals.
  struct Overwritten {
    MemoryKind Kind;
    uint64_t Address, Size, Offset;
  };

  llvm::Error prepare(Runnable &Target, const Geometry &Shape);
  uint64_t addressOf(const RecordedBuffer &Buffer, size_t Chunk) const;
  llvm::Expected<llvm::ArrayRef<uint8_t>>
  unpack(const RecordedBuffer &Buffer, const StoredBytes &Which, size_t Chunk);
  llvm::Error fill(const RecordedBuffer &Buffer);
  llvm::Error keepOverwrittenInputs();
  llvm::Error rewind();
  llvm::Error compare(const RecordedBuffer &Buffer, const Tolerance &Allowed);
  std::string describePlace(const RecordedBuffer &Buffer,
                            uint64_t Offset) const;

  OpenLaunch &Source;
  const RecordedLaunch &Launch;
  std::unique_ptr<hsa::Device> Gpu;
  std::vector<std::pair<Span, std::unique_ptr<hsa::FixedMemory>>> Spans;
  std::optional<hsa::Queue> Queue;
  std::deque<Runnable> Kernels;
  Relocation Moved, MovedOnHost; ///< As the GPU sees it, and the CPU.
  bool HasRun = false;
  std::optional<std::vector<Overwritten>> Changes;
  hsa::PoolMemory Originals;
};

} // namespace hone

#endif
