# hone_enable(<target> [RDC] [NO_LINK])
#
# Builds the target's HIP code with Hone's plugin, and links libhone so that the
# program needs no `hone run`. RDC is for targets linked with -fgpu-rdc. With
# NO_LINK the target does not depend on Hone, and `hone run` turns it on.
function(hone_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "RDC;NO_LINK" "" "")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hone_enable: unknown argument '${arg_UNPARSED_ARGUMENTS}'")
  endif()

  # HIP code is built either in CMake's HIP language or by a C++ compiler that is ROCm's clang.
  get_property(llvm GLOBAL PROPERTY HONE_LLVM_VERSION)
  set(languages)
  foreach(language HIP CXX)
    if(CMAKE_${language}_COMPILER_ID STREQUAL "Clang" AND
       CMAKE_${language}_COMPILER_VERSION MATCHES "^${llvm}\\.")
      list(APPEND languages ${language})
    endif()
  endforeach()
  if(CMAKE_HIP_COMPILER_ID STREQUAL "CrayClang" OR (NOT languages AND CMAKE_CXX_COMPILER_ID STREQUAL "CrayClang"))
    message(FATAL_ERROR "hone_enable: Cray's compiler has an LLVM of its own, which cannot load Hone's plugin. "
      "Compile the HIP code with ROCm's amdclang++: load PrgEnv-amd, or use CMake's HIP language with "
      "-DCMAKE_HIP_COMPILER=amdclang++. Other files may stay with Cray's.")
  endif()
  if(NOT languages OR (CMAKE_HIP_COMPILER_ID AND NOT "HIP" IN_LIST languages))
    message(FATAL_ERROR "hone_enable: this Hone is for clang ${llvm}, which is not the compiler of "
      "the project's HIP code. Build Hone and the project with the same ROCm.")
  endif()
  list(JOIN languages "," languages)

  set(plugin $<TARGET_FILE:hone::plugin>)
  # ccache notices a new file after -fplugin, but not after -fpass-plugin.
  foreach(option -fplugin -fpass-plugin)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:${languages}>:${option}=${plugin}>)
  endforeach()
  # Reports then use the source's names for a kernel's parameters.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:${languages}>:-Xclang=-fhip-kernel-arg-name>)
  if(arg_RDC)
    target_link_options(${target} PUBLIC "SHELL:-Xoffload-linker \"--load-pass-plugin=${plugin}\"")
  endif()
  if(NOT arg_NO_LINK)
    # As properties, since a project may call target_link_libraries with or without keywords.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES hone::hone)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES hone::hone)
  endif()
  # Hone is part of this build, as under FetchContent. Ninja would start compiling before a
  # library that is named here is linked, but it waits for a custom target.
  if(TARGET hone-plugin)
    add_dependencies(${target} programs)
  endif()
endfunction()
