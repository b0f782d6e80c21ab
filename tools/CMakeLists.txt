# The hone command: one file for each subcommand, which registers itself.
add_subdirectory(report)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(hone ${sources})
target_link_libraries(hone PRIVATE hone-findings hone-llvm-private hone-rocm-headers CLI11::CLI11)
# CLI11's definitions are compiled once, in CommandLine.cpp.
target_compile_definitions(hone PRIVATE CLI11_COMPILE)
add_dependencies(programs hone)

# `hone doctor` carries the source of its program.
file(READ SelfTest.hip program)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS SelfTest.hip)
file(CONFIGURE OUTPUT SelfTestSource.h @ONLY
  CONTENT "constexpr const char *SelfTestSource = R\"hip(@program@)hip\";\n")
target_include_directories(hone SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
