# Also part of the plugin.
add_library(hone-opaque STATIC Opaque.cpp)
target_link_libraries(hone-opaque PUBLIC hone-llvm-headers)

add_library(hone-passes STATIC
  ApplyFacts.cpp
  Divide.cpp
  FormAddresses.cpp
  Job.cpp
  LinearForm.cpp
  LockStep.cpp
  Memory.cpp
  Narrow.cpp
  Overflow.cpp
  Overlap.cpp
  ShareGlobals.cpp
  TripCounts.cpp
  Unroll.cpp)
target_link_libraries(hone-passes PUBLIC hone-model hone-opaque hone-llvm)
