// One launch of a kernel, run in slices so that other queues get their turn.

#ifndef HONE_SIM_GPU_DISPATCH_H
#define HONE_SIM_GPU_DISPATCH_H

#include "sim/gpu/Deadlock.h"
#include <hsa/hsa.h>

namespace sim {

/// Work-groups run one after another, in order. Only when one seems to wait for
/// others, at a grid-wide barrier or on a lock, are more started beside it,
/// up to as many as the chip holds.
class Dispatch {
public:
  /// \p Packet must stay in place until the dispatch ends.
  Dispatch(Gpu &Device, const hsa_kernel_dispatch_packet_t &Packet,
           const void *Queue, uint64_t Id);

  /// Runs a slice. After the last, moves the GPU's clock on, writes the
  /// statistics and returns true.
  bool advance();

  /// By the GPU's clock, once the dispatch has ended.
  uint64_t startTime() const { return StartTime; }
  uint64_t endTime() const { return EndTime; }

  Footprint footprint() const;

private:
  [[noreturn]] void refuse(const llvm::Twine &Why) const;
  void validateResources() const;
  void validateArguments() const;
  void collectUserSgprs(const void *Queue, uint64_t Id);
  bool allStarted() const {
    return NextGroup[2] * uint64_t(Block[2]) >= Grid[2];
  }
  unsigned groupItems() const { return Block[0] * Block[1] * Block[2]; }
  bool isTimed() const;
  void startNextGroup();
  void advanceResidents();
  void takeTurn();
  void finish();
  void writeStatistics(const std::optional<Estimate> &Time) const;

  const hsa_kernel_dispatch_packet_t &Packet;
  const Dim3 Grid, Block;
  std::shared_ptr<Kernel> Code;
  Launch Shared;
  uint64_t StartTime, EndTime = 0;
  std::unique_ptr<DispatchTimer> Timer;
  std::vector<uint32_t> UserSgprs;
  size_t Room; ///< How many work-groups the chip holds.
  Dim3 NextGroup = {};
  std::vector<std::unique_ptr<WorkGroup>> Residents, Spares;
  DeadlockWatch Watch{Shared};
};

} // namespace sim

#endif
