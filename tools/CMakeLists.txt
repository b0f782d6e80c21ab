# The hone command: one file for each subcommand, which registers itself.
add_subdirectory(report)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(hone ${sources})
target_link_libraries(hone PRIVATE hone-findings hone-llvm-private hone-rocm-headers CLI11::CLI11)
# CLI11's definitions are compiled once, in CommandLine.cpp.
target_compile_definitions(hone PRIVATE CLI11_COMPILE)
add_dependencies(programs hone)
