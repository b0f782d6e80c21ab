if(HONE_MISSING_TEST_TOOLS)
  set(advice "The tests need${HONE_MISSING_TEST_TOOLS}. Install that, then run cmake ${PROJECT_BINARY_DIR}")
  add_test(NAME tools-for-tests COMMAND sh -c "echo \"$0\" && false" ${advice})
  return()
endif()

# One folder for each area; support/ is added earlier, since bench/ uses it too.
file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM areas REPLACE "/.*" "")
list(REMOVE_ITEM areas support)
foreach(area IN LISTS areas)
  add_subdirectory(${area})
endforeach()
