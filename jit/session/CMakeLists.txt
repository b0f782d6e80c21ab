# The side of the JIT that lives in an application or in the hone command.
add_library(hone-session STATIC
  ChildProcess.cpp Detach.cpp DiskCache.cpp Files.cpp Image.cpp Installation.cpp Linker.cpp
  Output.cpp Session.cpp TaskThread.cpp Worker.cpp)
target_link_libraries(hone-session PUBLIC hone-protocol Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(Installation.cpp PROPERTIES
  COMPILE_DEFINITIONS HONE_VERSION="${PROJECT_VERSION}")
