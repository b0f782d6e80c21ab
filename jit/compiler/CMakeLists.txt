add_library(hone-compiler STATIC
  Backend.cpp Comgr.cpp Compiler.cpp Disassemble.cpp Fuse.cpp Isolate.cpp
  Pipeline.cpp Review.cpp)
target_link_libraries(hone-compiler PUBLIC hone-passes amd_comgr)
