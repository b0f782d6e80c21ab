# Whole programs through the plugin, the runtime and the optimizer.
hone_hip_program(pitfalls SOURCES Pitfalls.hip DEPENDS kernels-harness
  FLAGS --offload-arch=gfx942 --offload-arch=gfx90a -L$<TARGET_FILE_DIR:kernels-harness> -lkernels-harness -lhiprtc)
hone_hip_program(passes SOURCES Passes.hip DEPENDS kernels-harness
  FLAGS -L$<TARGET_FILE_DIR:kernels-harness> -lkernels-harness -lhiprtc)
hone_hip_program(waves SOURCES Waves.hip DEPENDS kernels-harness
  FLAGS -L$<TARGET_FILE_DIR:kernels-harness> -lkernels-harness -lhiprtc)
hone_hip_program(math SOURCES Math.hip DEPENDS kernels-harness
  FLAGS -L$<TARGET_FILE_DIR:kernels-harness> -lkernels-harness -lhiprtc)
hone_hip_program(late-alloca SOURCES LateAlloca.hip DEPENDS kernels-harness
  FLAGS -L$<TARGET_FILE_DIR:kernels-harness> -lkernels-harness -lhiprtc)
hone_hip_program(arrays.co SOURCES Arrays.hip
  FLAGS --genco --offload-arch=gfx700 --offload-arch=gfx1030)
hone_hip_program(kernels-radeon.co SOURCES ${PROJECT_BINARY_DIR}/kernels/Kernels.hip
  FLAGS --genco --offload-compress --offload-arch=gfx1030 --offload-arch=gfx1200)

add_library(hone-random-kernels STATIC
  random/Check.cpp random/Expressions.cpp random/Generator.cpp random/Statements.cpp)
target_link_libraries(hone-random-kernels PUBLIC hone-bench-suite)
target_compile_definitions(hone-random-kernels PRIVATE HONE_HARNESS="$<TARGET_FILE:kernels-harness>")

add_executable(random-kernels random/Main.cpp)
set_target_properties(random-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(random-kernels PRIVATE hone-random-kernels)
add_dependencies(random-kernels programs kernels-harness)

hone_test(program-tests SOURCES CompileTest.cpp SameBitsTest.cpp LIBRARIES hone-random-kernels
  PROGRAMS arrays.co kernels kernels-gfx90a kernels-plain kernels-radeon.co late-alloca passes pitfalls
    math waves)
