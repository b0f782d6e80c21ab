# Hone's own graphs and their fused kernels.
set(both_chips --offload-arch=gfx942 --offload-arch=gfx90a)
hone_hip_program(graph-workloads SOURCES Workloads.hip FLAGS -std=c++20 -ldl)
hone_hip_program(graph-workloads-plain SOURCES Workloads.hip PLAIN FLAGS -std=c++20 -ldl)
hone_hip_program(random-graphs SOURCES Cooperative.hip Elementwise.hip RandomGraphs.hip
  FLAGS ${both_chips} -ldl)
hone_hip_program(graph-changes SOURCES Changes.hip FLAGS -ldl)

hone_test(graph-tests SOURCES FusionTest.cpp PlannerTest.cpp LIBRARIES runtime-harness
  PROGRAMS graph-changes graph-workloads random-graphs)
add_dependencies(graph-tests runtime-shim)

add_test(NAME random-graphs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/campaign 50 100)
set_tests_properties(random-graphs PROPERTIES TIMEOUT 300 ENVIRONMENT HONE_BUILD_DIR=${PROJECT_BINARY_DIR})
