# The side of the JIT that lives in an application or in the hone command.
add_library(hone-session STATIC
  ChildProcess.cpp Detach.cpp DiskCache.cpp Files.cpp Image.cpp Installation.cpp Output.cpp
  TaskThread.cpp Worker.cpp CompileLayer.cpp LoadLayer.cpp Session.cpp)
# Only these need ORC, which takes long to compile and which the commands do not link.
set_target_properties(hone-session PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(CompileLayer.cpp LoadLayer.cpp Session.cpp PROPERTIES UNITY_GROUP orc)
set_source_files_properties(ChildProcess.cpp Detach.cpp DiskCache.cpp Files.cpp Image.cpp Output.cpp
  TaskThread.cpp Worker.cpp PROPERTIES UNITY_GROUP rest)
target_link_libraries(hone-session PUBLIC hone-protocol Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(Installation.cpp PROPERTIES
  COMPILE_DEFINITIONS HONE_VERSION="${PROJECT_VERSION}")
