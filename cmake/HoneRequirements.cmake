# Finds what Hone is built from, and stops with a list of all that is missing or too old.

include(CheckCXXSourceCompiles)
include(CMakePushCheckState)

set(missing)
# require(<what> <condition>...)
macro(require what)
  if(NOT (${ARGN}))
    string(APPEND missing "\n  * ${what}")
  endif()
endmacro()

find_package(Threads REQUIRED)
find_package(amd_comgr CONFIG QUIET)
find_package(hsa-runtime64 CONFIG QUIET)
find_package(CLI11 2.1 CONFIG QUIET)
find_path(HONE_HIP_INCLUDE_DIR hip/hip_version.h)
find_library(HONE_HIPRTC_BUILTINS hiprtc-builtins)
require("comgr (the package comgr, or libamd-comgr-dev)" amd_comgr_FOUND)
require("HSA's headers (the package hsa-rocr-dev, or libhsa-runtime-dev)" hsa-runtime64_FOUND)
require("CLI11 2.1 or later (the package libcli11-dev, or cli11-devel)" CLI11_FOUND)
require("HIP's headers (the package hip-dev, or libamdhip64-dev)" HONE_HIP_INCLUDE_DIR)
require("hipRTC's library hiprtc-builtins (the package hip-runtime-amd, or libamdhip64-dev)" HONE_HIPRTC_BUILTINS)

if(HONE_HIP_INCLUDE_DIR)
  file(STRINGS ${HONE_HIP_INCLUDE_DIR}/hip/hip_version.h lines REGEX "^#define HIP_VERSION_M(AJ|IN)OR ")
  string(REGEX MATCHALL "[0-9]+" parts "${lines}")
  list(JOIN parts "." HONE_HIP_VERSION)
  require("HIP 6.3 or later; ${HONE_HIP_INCLUDE_DIR} has HIP ${HONE_HIP_VERSION}"
    HONE_HIP_VERSION VERSION_GREATER_EQUAL 6.3)
endif()

# A distribution keeps several LLVMs outside ROCm's folder, and hipconfig knows which one compiles HIP.
if(NOT LLVM_DIR AND NOT LLVM_ROOT AND NOT EXISTS ${ROCM_PATH}/llvm)
  execute_process(COMMAND ${ROCM_PATH}/bin/hipconfig --hipclangpath
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(folder)
    list(PREPEND CMAKE_PREFIX_PATH ${folder}/..)
  endif()
endif()
find_package(LLVM CONFIG QUIET)
require("LLVM's headers (the package rocm-llvm-dev, or llvm-N-dev for the clang that hipcc runs)" LLVM_FOUND)

set(HONE_CXX_LIBRARY_FLAG)
if(LLVM_FOUND)
  require("LLVM 19 or later, as in ROCm 6.4; ${LLVM_DIR} has LLVM ${LLVM_VERSION_MAJOR}"
    LLVM_VERSION_MAJOR GREATER_EQUAL 19)
  if(LLVM_VERSION_MAJOR GREATER 22)
    message(WARNING "Hone has not been tested with LLVM ${LLVM_VERSION_MAJOR}. Keep HONE_VERIFY on.")
  endif()
  require("zlib's headers, which LLVM needs (the package zlib1g-dev, or zlib-devel)"
    NOT LLVM_ENABLE_ZLIB OR TARGET ZLIB::ZLIB)
  require("zstd's headers, which LLVM needs (the package libzstd-dev, or libzstd-devel)"
    NOT LLVM_ENABLE_ZSTD OR TARGET zstd::libzstd_shared OR TARGET zstd::libzstd_static)

  # LLVM's functions take the strings of its own C++ library. Its package does not say which that is, but its symbols do.
  set(support ${LLVM_LIBRARY_DIR}/libLLVMSupport.a)
  require("LLVM's static libraries; there is no ${support}" EXISTS ${support})
  if(EXISTS ${support})
    file(STRINGS ${support} uses_libcxx REGEX "NSt3__112basic_string" LIMIT_COUNT 1)
    if(uses_libcxx)
      set(HONE_CXX_LIBRARY_FLAG -stdlib=libc++)
    endif()
  endif()
endif()

cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_QUIET ON)
set(CMAKE_REQUIRED_FLAGS ${HONE_CXX_LIBRARY_FLAG})
set(program "#include <bit>\n#include <string>\nint main() { return std::stoi(\"0\") + std::bit_cast<int>(0.f); }")
check_cxx_source_compiles("${program}" HONE_HAS_CXX_LIBRARY)
set(CMAKE_REQUIRED_LINK_OPTIONS -static-libstdc++)
check_cxx_source_compiles("${program}" HONE_HAS_STATIC_CXX_LIBRARY)

# ROCm 6.4 has a snapshot from before LLVM 19 was released. Backports.h supplies the last of what that may lack.
set(HONE_BACKPORTS)
if(LLVM_VERSION_MAJOR EQUAL 19 AND HONE_HAS_CXX_LIBRARY)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_REQUIRED_LINK_OPTIONS)
  set(CMAKE_REQUIRED_INCLUDES ${LLVM_INCLUDE_DIRS})
  foreach(feature IR STRING_ERROR FLOOR_DIVISION)
    check_cxx_source_compiles("#define HONE_PROBE_${feature}\n#include \"${CMAKE_CURRENT_LIST_DIR}/LlvmProbe.h\""
      HONE_LLVM_HAS_${feature})
    if(NOT HONE_LLVM_HAS_${feature})
      list(APPEND HONE_BACKPORTS HONE_BACKPORT_${feature})
    endif()
  endforeach()
  unset(CMAKE_TRY_COMPILE_TARGET_TYPE)
  require("a later LLVM, as in ROCm 7; this snapshot of LLVM 19 lacks interfaces that cmake/LlvmProbe.h lists"
    HONE_LLVM_HAS_IR)
endif()
cmake_pop_check_state()
if(HONE_CXX_LIBRARY_FLAG)
  require("clang with libc++ and libc++.a, since LLVM was built with libc++; set CMAKE_CXX_COMPILER to ROCm's clang++"
    HONE_HAS_STATIC_CXX_LIBRARY)
else()
  require("libstdc++ 11 or later; with clang, select one by -DCMAKE_CXX_FLAGS=--gcc-toolchain=FOLDER"
    HONE_HAS_CXX_LIBRARY)
  require("libstdc++.a (the package libstdc++-static)" HONE_HAS_STATIC_CXX_LIBRARY OR NOT HONE_HAS_CXX_LIBRARY)
endif()

if(HONE_BUILD_TESTS)
  find_program(HONE_HIPCC hipcc)
  find_path(HONE_DRM_INCLUDE_DIR libdrm/amdgpu.h)
  set(otherwise "or else -DHONE_BUILD_TESTS=OFF")
  require("hipcc for the tests, ${otherwise}" HONE_HIPCC)
  require("libdrm's headers for the simulator (the package libdrm-dev), ${otherwise}" HONE_DRM_INCLUDE_DIR)
  require("an LLVM that was built with libstdc++ as HIP programs are, for the tests, ${otherwise}"
    NOT HONE_CXX_LIBRARY_FLAG)
endif()

if(missing)
  # The next attempt looks again.
  foreach(result HONE_HAS_CXX_LIBRARY HONE_HAS_STATIC_CXX_LIBRARY HONE_LLVM_HAS_IR)
    unset(${result} CACHE)
  endforeach()
  message(FATAL_ERROR "To be built with the ROCm in '${ROCM_PATH}', Hone needs:${missing}\n"
    "Install that, name another ROCm with -DROCM_PATH in a new build folder, or run ./dev build, which fetches a "
    "private copy.")
endif()
