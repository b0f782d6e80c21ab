add_library(hone-protocol STATIC Protocol.cpp)
target_link_libraries(hone-protocol PUBLIC hone-model)

add_executable(hone-worker CheckKernel.cpp Counting.cpp FindAccesses.cpp FindEffects.cpp
  FindFootprint.cpp Main.cpp Rebuild.cpp Source.cpp ../plugin/Plugin.cpp)
target_link_libraries(hone-worker PRIVATE
  hone-protocol hone-compiler hone-plugin-steps hone-rocm-headers
  ${HONE_HIPRTC_BUILTINS} Threads::Threads)
add_dependencies(programs hone-worker)
