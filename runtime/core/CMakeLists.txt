# The parts of the runtime that need neither HIP nor HSA; the tools use them too.
add_library(hone-core STATIC
  Allocations.cpp Collector.cpp Guard.cpp History.cpp KernelFilter.cpp Observation.cpp
  Policy.cpp Profile.cpp Report.cpp Settings.cpp Trial.cpp)
target_link_libraries(hone-core PUBLIC hone-session)
