# The parts of the runtime that need neither HIP nor HSA; the tools use them too.
add_library(hone-core STATIC Allocations.cpp Observation.cpp Report.cpp Settings.cpp)
target_link_libraries(hone-core PUBLIC hone-session)
