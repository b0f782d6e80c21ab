# Also part of the plugin.
add_library(hone-opaque STATIC Opaque.cpp)
target_link_libraries(hone-opaque PUBLIC hone-llvm-headers)

add_library(hone-passes STATIC
  ApplyFacts.cpp
  Divide.cpp
  Entry.cpp
  FormAddresses.cpp
  Job.cpp
  Likelihood.cpp
  LinearForm.cpp
  LockStep.cpp
  LowerMasks.cpp
  Mask.cpp
  Memory.cpp
  Narrow.cpp
  Overflow.cpp
  Overlap.cpp
  Ranges.cpp
  ShareGlobals.cpp
  Speculate.cpp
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
