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

hone_hip_program(faults SOURCES Faults.hip DEPENDS kernels-harness
  FLAGS --offload-arch=gfx942 --offload-arch=gfx90a -L$<TARGET_FILE_DIR:kernels-harness> -lkernels-harness -lhiprtc)

# The folding sweep.
set(sweep_code)
foreach(flag -O3 -ffast-math -fgpu-flush-denormals-to-zero)
  hone_hip_program(sweep${flag}.co SOURCES sweep/Kernels.hip
    FLAGS --genco --offload-arch=gfx942 --offload-arch=gfx90a -w ${flag}
      $<$<NOT:$<STREQUAL:${flag},-O3>>:-DONLY_FLOATS>)
  list(APPEND sweep_code program-sweep${flag}.co)
endforeach()
add_executable(sweep-launcher sweep/Cases.cpp sweep/Families.cpp sweep/Launcher.cpp)
set_target_properties(sweep-launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
set_source_files_properties(sweep/Families.cpp PROPERTIES COMPILE_OPTIONS "-O1;-fwrapv;-ffp-contract=off;-w")
find_library(HONE_HIP_LIBRARY amdhip64 REQUIRED)
target_link_libraries(sweep-launcher PRIVATE hone-rocm-headers CLI11::CLI11 ${HONE_HIP_LIBRARY})

add_library(hone-campaigns STATIC sweep/Check.cpp
  random/Check.cpp random/Expressions.cpp random/Generator.cpp random/Statements.cpp random/Waves.cpp)
target_link_libraries(hone-campaigns PUBLIC hone-bench-suite)
target_compile_definitions(hone-campaigns PRIVATE HONE_HARNESS="$<TARGET_FILE:kernels-harness>")

add_executable(random-kernels random/Main.cpp)
add_executable(folding-sweep sweep/Main.cpp)
foreach(campaign random-kernels folding-sweep)
  set_target_properties(${campaign} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${campaign} PRIVATE hone-campaigns)
endforeach()
add_dependencies(random-kernels programs kernels-harness)
add_dependencies(folding-sweep programs sweep-launcher ${sweep_code})

hone_test(program-tests SOURCES CompileTest.cpp SameBitsTest.cpp LIBRARIES hone-campaigns
  PROGRAMS arrays.co kernels kernels-gfx90a kernels-plain kernels-radeon.co late-alloca passes pitfalls
    faults math waves)
add_dependencies(program-tests folding-sweep)
