# The hone command: one file for each subcommand, which registers itself.
add_subdirectory(report)
file(GLOB sources CONFIGURE_DEPENDS *.cpp compile/*.cpp doctor/*.cpp replay/*.cpp run/*.cpp)
add_executable(hone ${sources} report/Report.cpp)
target_link_libraries(hone PRIVATE hone-findings hone-llvm-private hone-rocm-headers CLI11::CLI11)
# CLI11's definitions are slow to compile. Where it has them apart, that is done once.
get_target_property(cli11_includes CLI11::CLI11 INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM cli11_includes APPEND /CLI/impl/*_inl.hpp)
file(GLOB cli11_definitions ${cli11_includes})
if(cli11_definitions)
  list(TRANSFORM cli11_definitions REPLACE ".*/(CLI/impl/.*)" "#include <\\1>\n")
  string(JOIN "" text "#include <CLI/CLI.hpp>\n" ${cli11_definitions})
  file(CONFIGURE OUTPUT CommandLine.cpp CONTENT "${text}")
  target_sources(hone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/CommandLine.cpp)
  target_compile_definitions(hone PRIVATE CLI11_COMPILE)
endif()
add_dependencies(programs hone)

# `hone doctor` carries the source of its program.
file(READ doctor/SelfTest.hip program)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS doctor/SelfTest.hip)
file(CONFIGURE OUTPUT SelfTestSource.h @ONLY
  CONTENT "constexpr const char *SelfTestSource = R\"hip(@program@)hip\";\n")
target_include_directories(hone SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
