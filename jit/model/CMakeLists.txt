# The values that the plugin, the worker, the runtime and the tools exchange.
# No LLVM IR here; users link hone-llvm or hone-llvm-private themselves.
add_library(hone-model STATIC
  CodeObject.cpp FactText.cpp FactWords.cpp Fusion.cpp Occupancy.cpp Json.cpp Sections.cpp
  Snapshot.cpp Specialization.cpp Variant.cpp)
target_link_libraries(hone-model PUBLIC hone-llvm-headers)
