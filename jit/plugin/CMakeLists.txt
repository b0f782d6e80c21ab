add_library(hone-plugin-steps STATIC
  Constants.cpp Contraction.cpp FastMath.cpp Fields.cpp LookAhead.cpp Names.cpp Pin.cpp
  Polling.cpp Refusal.cpp)
target_link_libraries(hone-plugin-steps PUBLIC hone-model hone-pins)

# Linked against no LLVM: it uses that of the compiler which loads it.
add_library(hone-plugin MODULE Plugin.cpp)
target_link_libraries(hone-plugin PRIVATE hone-plugin-steps)
add_dependencies(programs hone-plugin)
