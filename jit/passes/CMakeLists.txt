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
  Divide.cpp
  DivideFloats.cpp
  Entry.cpp
  Flatten.cpp
  FloatBounds.cpp
  FormAddresses.cpp
  Job.cpp
  Legalize.cpp
  Likelihood.cpp
  LinearForm.cpp
  LockStep.cpp
  LowerMasks.cpp
  Mask.cpp
  Memory.cpp
  Narrow.cpp
  Overflow.cpp
  Overlap.cpp
  PointerCounters.cpp
  PoolConstants.cpp
  Ranges.cpp
  ScaleCounters.cpp
  ShareGlobals.cpp
  Shuffles.cpp
  Sums.cpp
  TripCounts.cpp
  Unroll.cpp
  merge/Estimate.cpp
  merge/Independence.cpp
  merge/Lanes.cpp
  merge/MergeBlocks.cpp
  merge/MergeThreads.cpp
  merge/Predicate.cpp
  merge/Replicate.cpp)
target_link_libraries(hone-passes PUBLIC hone-model hone-opaque hone-llvm)
