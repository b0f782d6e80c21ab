# What other projects see of Hone: its targets, the installed tree and packages.
# Hone finds its files relative to itself, so the folders are always bin and lib.

include(CMakePackageConfigHelpers)

add_library(hone::plugin ALIAS hone-plugin)
add_library(hone::hone ALIAS hone-library)
set_property(GLOBAL PROPERTY HONE_LLVM_VERSION ${LLVM_VERSION_MAJOR})
set_target_properties(hone-plugin PROPERTIES EXPORT_NAME plugin)
set_target_properties(hone-library PROPERTIES EXPORT_NAME hone)
# Link options precede all libraries, and libhone must precede HIP's.
target_link_options(hone-library INTERFACE
  "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:hone::hone>,--pop-state")
target_include_directories(hone-library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

get_target_property(installed programs MANUALLY_ADDED_DEPENDENCIES)
list(FILTER installed EXCLUDE REGEX "sim")
# The same search path in both trees: to make room for another, CMake would add empty entries,
# which stand for the current folder.
set_target_properties(${installed} PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON
  INSTALL_RPATH "$ORIGIN/../lib;${ROCM_PATH}/lib;${LLVM_LIBRARY_DIR}")
list(REMOVE_ITEM installed hone-plugin hone-library)
install(TARGETS ${installed} RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS hone-plugin hone-library EXPORT hone-targets LIBRARY DESTINATION lib)
install(DIRECTORY include/hone DESTINATION include)
install(DIRECTORY docs/ DESTINATION share/doc/hone)
install(FILES LICENSE DESTINATION share/doc/hone)

set(package ${PROJECT_BINARY_DIR}/package)
configure_file(cmake/hone-config.cmake.in ${package}/hone-config.cmake @ONLY)
configure_file(cmake/hone.pc.in ${package}/hone.pc @ONLY)
write_basic_package_version_file(${package}/hone-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT hone-targets NAMESPACE hone:: DESTINATION lib/cmake/hone)
install(FILES ${package}/hone-config.cmake ${package}/hone-config-version.cmake cmake/HoneEnable.cmake
  DESTINATION lib/cmake/hone)
install(FILES ${package}/hone.pc DESTINATION lib/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_VENDOR "The Hone project")
  set(CPACK_PACKAGE_CONTACT "The Hone project")
  set(CPACK_PACKAGE_FILE_NAME hone-${PROJECT_VERSION}-llvm${LLVM_VERSION_MAJOR}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  # AMD's names, then Debian's. The plugin runs in a clang of its own LLVM only.
  math(EXPR next_llvm "${LLVM_VERSION_MAJOR} + 1")
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS
    "hip-runtime-amd | libamdhip64-dev" "comgr | libamd-comgr-dev" "hsa-rocr | libhsa-runtime-dev"
    "rocm-llvm (>= ${LLVM_VERSION_MAJOR}) | clang-${LLVM_VERSION_MAJOR}"
    "rocm-llvm (<< ${next_llvm}) | clang-${LLVM_VERSION_MAJOR}")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS hipcc)
  # The system's libraries, such as libc6 and zlib1g, with their versions.
  find_program(HONE_SHLIBDEPS dpkg-shlibdeps)
  if(HONE_SHLIBDEPS)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  endif()
  include(CPack)
endif()
