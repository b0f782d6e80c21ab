# Targets for ROCm and the LLVM that its clang was built from.

if(NOT ROCM_PATH)
  set(rocm /opt/rocm)
  if(DEFINED ENV{ROCM_PATH})
    set(rocm $ENV{ROCM_PATH})
  endif()
  set(ROCM_PATH ${rocm} CACHE PATH "Where ROCm is installed")
endif()
list(PREPEND CMAKE_PREFIX_PATH ${ROCM_PATH}/llvm ${ROCM_PATH})
list(APPEND CMAKE_BUILD_RPATH ${ROCM_PATH}/lib)

include(HoneRequirements)
add_compile_options(${HONE_CXX_LIBRARY_FLAG})
add_link_options(${HONE_CXX_LIBRARY_FLAG})

# HIP's and HSA's declarations, for code that finds the libraries at run time.
add_library(hone-rocm-headers INTERFACE)
target_include_directories(hone-rocm-headers SYSTEM INTERFACE ${HONE_HIP_INCLUDE_DIR})
target_compile_definitions(hone-rocm-headers INTERFACE __HIP_PLATFORM_AMD__)

add_library(hone-llvm-headers INTERFACE)
target_include_directories(hone-llvm-headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
# LLVM 19 includes <ciso646>, of which new standard libraries warn.
target_compile_options(hone-llvm-headers INTERFACE -Wno-cpp)
# Newer versions deprecate calls whose replacements LLVM 19 lacks.
if(LLVM_VERSION_MAJOR GREATER 19)
  target_compile_options(hone-llvm-headers INTERFACE -Wno-deprecated-declarations)
endif()
if(HONE_BACKPORTS)
  target_compile_definitions(hone-llvm-headers INTERFACE ${HONE_BACKPORTS})
  target_compile_options(hone-llvm-headers INTERFACE "SHELL:-include \"${CMAKE_CURRENT_LIST_DIR}/Backports.h\"")
endif()
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(hone-llvm-headers INTERFACE -fno-rtti)
endif()

# A private copy of LLVM's utilities, ELF reader and ORC, for code that must
# start quickly or that lives in a process which may hold another LLVM.
add_library(hone-llvm-private INTERFACE)
target_link_libraries(hone-llvm-private INTERFACE
  hone-llvm-headers LLVMOrcJIT LLVMObject LLVMSupport)
target_link_options(hone-llvm-private INTERFACE LINKER:--exclude-libs,ALL)

# All of LLVM with its AMDGPU back end. Where there is a shared library, comgr
# loads it too, and the process must hold only one.
add_library(hone-llvm INTERFACE)
if(LLVM_LINK_LLVM_DYLIB)
  set(libraries LLVM)
else()
  llvm_map_components_to_libnames(libraries
    AMDGPU Passes BitReader BitWriter IRReader Linker Object MCDisassembler)
endif()
target_link_libraries(hone-llvm INTERFACE hone-llvm-headers ${libraries})
