add_executable(hone-opt Opt.cpp)
set_target_properties(hone-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(hone-opt PRIVATE hone-compiler hone-plugin-steps)

add_test(NAME passes COMMAND ${HONE_LIT} --verbose --workers=1 ${CMAKE_CURRENT_SOURCE_DIR}
  -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_TOOLS_BINARY_DIR} -Dfilecheck=${HONE_FILECHECK})
