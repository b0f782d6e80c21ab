# Array promotion on random IR. The whole test program runs on the simulator.
add_executable(array-tests ArrayKernel.cpp PromotionTest.cpp)
set_target_properties(array-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(array-tests PRIVATE
  hone-compiler hone-plugin-steps hone-hsa GTest::gtest_main rapidcheck)
add_dependencies(array-tests programs)

foreach(gpu gfx942 gfx90a)
  add_test(NAME arrays.${gpu} COMMAND hone-sim --gpu ${gpu} -- $<TARGET_FILE:array-tests>)
endforeach()
set_tests_properties(arrays.gfx942 PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=120 noshrink=1")
set_tests_properties(arrays.gfx90a PROPERTIES ENVIRONMENT "RC_PARAMS=seed=2 max_success=60 noshrink=1")
