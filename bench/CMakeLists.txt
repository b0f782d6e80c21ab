add_library(hone-bench-suite STATIC Suite.cpp)
target_link_libraries(hone-bench-suite PUBLIC hone-test-support hone-core hone-llvm-private)
target_compile_definitions(hone-bench-suite PUBLIC
  HONE_HIPCC="${HONE_HIPCC}" HONE_PLUGIN="$<TARGET_FILE:hone-plugin>")

hone_benchmark(kernels SOURCES Kernels.cpp LIBRARIES hone-bench-suite PROGRAMS kernels kernels-plain)
if(NOT HONE_MISSING_TEST_TOOLS)
  hone_benchmark(interfaces SOURCES Interfaces.cpp LIBRARIES hone-bench-suite
    PROGRAMS kernels-plain subjects)
  hone_benchmark(overhead SOURCES Overhead.cpp LIBRARIES runtime-harness
    PROGRAMS runtime-cost runtime-first-use runtime-life runtime-part.co)
  add_dependencies(bench-overhead runtime-shim)
  hone_benchmark(graphs SOURCES Graphs.cpp LIBRARIES runtime-harness
    PROGRAMS graph-changes graph-workloads graph-workloads-plain)
  hone_benchmark(replay SOURCES Replay.cpp LIBRARIES hone-bench-suite PROGRAMS subjects kernels)
endif()
hone_benchmark(simulator SOURCES Simulator.cpp LIBRARIES hone-llvm-private PROGRAMS kernels-plain)

add_executable(demo EXCLUDE_FROM_ALL Demo.cpp)
set_target_properties(demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
target_link_libraries(demo PRIVATE hone-bench-suite)
add_dependencies(demo programs program-kernels program-kernels-plain)

hone_hip_program(microbenchmarks PLAIN SOURCES Microbenchmarks.hip
  FLAGS --offload-arch=gfx942 --offload-arch=gfx90a)
hone_benchmark(model SOURCES Model.cpp LIBRARIES hone-bench-suite PROGRAMS microbenchmarks)
