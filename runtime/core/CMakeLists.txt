# The parts of the runtime that need neither HIP nor HSA; the tools use them too.
add_library(hone-core STATIC
  Allocations.cpp Collector.cpp Guard.cpp History.cpp KernelFilter.cpp KernelName.cpp
  Observation.cpp Policy.cpp Profile.cpp Report.cpp Settings.cpp
  CheckPlan.cpp Heat.cpp Log.cpp Pacer.cpp Race.cpp Sampler.cpp Trial.cpp
  fusion/Dependence.cpp fusion/FusionCost.cpp fusion/Planner.cpp fusion/Regions.cpp)
target_link_libraries(hone-core PUBLIC hone-session)
