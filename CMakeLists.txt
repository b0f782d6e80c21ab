cmake_minimum_required(VERSION 3.21)
project(hone VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "A JIT that specializes HIP kernels for the launches they get")

option(HONE_BUILD_TESTS "Build the tests, benchmarks and simulator" ${PROJECT_IS_TOP_LEVEL})
option(HONE_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(HoneOptions)
include(HoneDependencies)

# Everything that users run; each program and library adds itself.
add_custom_target(programs)

set(folders jit runtime tools)
if(HONE_BUILD_TESTS)
  enable_testing()
  include(HoneTesting)
  list(APPEND folders sim tests/support kernels samples bench tests)
endif()
foreach(folder IN LISTS folders)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
include(HoneEnable)
include(HoneInstall)
