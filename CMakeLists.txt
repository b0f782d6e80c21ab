cmake_minimum_required(VERSION 3.21)
project(hone VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "A JIT that specializes HIP kernels for the launches they get")

option(HONE_BUILD_TESTS "Build the tests, benchmarks and simulator" ${PROJECT_IS_TOP_LEVEL})
option(HONE_WERROR "Treat compiler warnings as errors" OFF)
option(HONE_ASSERTIONS "Keep assertions in a release build" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(HoneOptions)
include(HoneDependencies)

# Everything that users run; each program and library adds itself.
add_custom_target(programs)

add_subdirectory(jit)
add_subdirectory(runtime)
add_subdirectory(tools)
if(HONE_BUILD_TESTS)
  enable_testing()
  include(HoneTesting)
  add_subdirectory(sim)
  add_subdirectory(tests/support)
  add_subdirectory(kernels)
  add_subdirectory(samples)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
include(HoneEnable)
include(HoneInstall)
