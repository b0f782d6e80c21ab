add_library(hone-test-support STATIC Command.cpp)
target_link_libraries(hone-test-support PUBLIC hone-llvm-headers)
target_compile_definitions(hone-test-support PUBLIC
  HONE_BINARY_DIR="${PROJECT_BINARY_DIR}" HONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
