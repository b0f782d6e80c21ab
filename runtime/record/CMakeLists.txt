# The recording format, and the half of the recorder that needs no HIP.
add_library(hone-record STATIC
  DataFile.cpp ReachedPages.cpp Format.cpp LoadMap.cpp Reach.cpp Recorder.cpp Recording.cpp Trace.cpp)
target_link_libraries(hone-record PUBLIC hone-core)
