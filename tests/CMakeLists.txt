# One folder for each area; support/ is added earlier, since bench/ uses it too.
file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM areas REPLACE "/.*" "")
list(REMOVE_ITEM areas support)
foreach(area IN LISTS areas)
  add_subdirectory(${area})
endforeach()
