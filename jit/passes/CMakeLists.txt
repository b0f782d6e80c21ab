# Also part of the plugin.
add_library(hone-opaque STATIC Opaque.cpp PinSelection.cpp)
target_link_libraries(hone-opaque PUBLIC hone-llvm-headers)

add_library(hone-passes STATIC
  arrays/Accesses.cpp
  arrays/Array.cpp
  arrays/Comparisons.cpp
  arrays/DeviceMemory.cpp
  arrays/IndexRanges.cpp
  arrays/Lds.cpp
  arrays/Offset.cpp
  arrays/Planner.cpp
  arrays/Pointers.cpp
  arrays/Promote.cpp
  arrays/Registers.cpp
  arrays/Shrink.cpp
  arrays/Storage.cpp
  arrays/Transfers.cpp
  arrays/Travel.cpp
  arrays/Vectors.cpp
  ApplyFacts.cpp
  Atomics.cpp
  BlockThreads.cpp
  Copies.cpp
  Divide.cpp
  DivideFloats.cpp
  Entry.cpp
  Flatten.cpp
  FloatBounds.cpp
  FormAddresses.cpp
  Job.cpp
  LaneOverlap.cpp
  Legalize.cpp
  LiftShuffles.cpp
  Likelihood.cpp
  LinearForm.cpp
  LockStep.cpp
  LowerMasks.cpp
  LowerShuffles.cpp
  Mask.cpp
  Memory.cpp
  Narrow.cpp
  Overflow.cpp
  Overlap.cpp
  Packed.cpp
  PairCost.cpp
  Pairs.cpp
  PointerCounters.cpp
  PoolConstants.cpp
  Ranges.cpp
  ScaleCounters.cpp
  ShareGlobals.cpp
  Shuffle.cpp
  Sums.cpp
  TripCounts.cpp
  Unroll.cpp
  merge/BlockPlan.cpp
  merge/Estimate.cpp
  merge/Independence.cpp
  merge/Lanes.cpp
  merge/MergeBlocks.cpp
  merge/MergeThreads.cpp
  merge/MergedShuffles.cpp
  merge/PackBlocks.cpp
  merge/Predicate.cpp
  merge/Replicate.cpp)
target_link_libraries(hone-passes PUBLIC hone-model hone-opaque hone-llvm)
