add_library(hone-replay STATIC Compare.cpp Layout.cpp Replay.cpp)
target_link_libraries(hone-replay PUBLIC hone-record)

add_executable(hone-replayer Main.cpp Peaks.cpp Stage.cpp WorkCounter.cpp)
target_link_libraries(hone-replayer PRIVATE hone-replay hone-hsa hone-llvm-private)
add_dependencies(programs hone-replayer)
