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
    FLAGS $<TARGET_FILE:kernels-harness> -lhiprtc DEPENDS kernels-harness)
endfunction()

kernels_program(kernels-plain PLAIN)
if(TARGET hone-plugin)
  kernels_program(kernels)
  kernels_program(kernels-gfx90a FLAGS --offload-arch=gfx90a)
endif()
