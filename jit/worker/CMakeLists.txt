add_library(hone-protocol STATIC Protocol.cpp)
target_link_libraries(hone-protocol PUBLIC hone-model)

add_executable(hone-worker Main.cpp)
target_link_libraries(hone-worker PRIVATE hone-protocol hone-compiler Threads::Threads)
add_dependencies(programs hone-worker)
