# libhone.so, which an application links or `hone run` preloads.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(hone-library SHARED ${sources})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(hone-library PROPERTIES OUTPUT_NAME hone LINK_DEPENDS ${exports})
target_link_libraries(hone-library PRIVATE hone-core hone-tune hone-llvm-private hone-rocm-headers)
target_compile_options(hone-library PRIVATE -fno-semantic-interposition)
# Its dlsym must end in a jump with any compiler, and runs before a sanitizer has started.
set_source_files_properties(entries/SymbolEntries.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-exceptions;-fno-sanitize=all")
# It brings its own C++ library, or it would impose one on the application.
target_link_options(hone-library PRIVATE -static-libstdc++
  LINKER:--version-script=${exports} LINKER:-z,nodelete)
add_dependencies(programs hone-library)

# `hone flags --link` names the headers of whichever tree it is in.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
