add_library(kernels-harness STATIC Harness.cpp Main.cpp Rtc.cpp)
target_link_libraries(kernels-harness PRIVATE hone-rocm-headers CLI11::CLI11)

# Each .hip file compiles alone, but HIP's headers take seconds, so all are built as one.
file(GLOB workloads CONFIGURE_DEPENDS *.hip)
list(TRANSFORM workloads REPLACE ".+" "#include \"\\0\"\n")
list(JOIN workloads "" includes)
set(source ${CMAKE_CURRENT_BINARY_DIR}/Kernels.hip)
file(CONFIGURE OUTPUT ${source} CONTENT "${includes}")

function(kernels_program name)
  hone_hip_program(${name} ${ARGN} SOURCES ${source}
    FLAGS -L$<TARGET_FILE_DIR:kernels-harness> -lkernels-harness -lhiprtc DEPENDS kernels-harness)
endfunction()

# For the simulator, and for this machine's GPUs if it has any.
execute_process(COMMAND amdgpu-arch OUTPUT_VARIABLE native ERROR_QUIET)
string(REGEX MATCHALL "gfx[0-9a-f]+" targets "${HONE_TEST_GPU} ${native}")
list(REMOVE_DUPLICATES targets)
list(TRANSFORM targets PREPEND --offload-arch=)

kernels_program(kernels-plain PLAIN FLAGS ${targets})
kernels_program(kernels FLAGS ${targets})
# A build that nothing was tuned to.
kernels_program(kernels-gfx90a
  FLAGS -O2 -g --offload-compress --offload-arch=gfx90a --offload-arch=gfx1100)
