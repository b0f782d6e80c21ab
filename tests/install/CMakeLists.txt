hone_test(install-tests SOURCES BuildsTest.cpp InstallTest.cpp MistakesTest.cpp Project.cpp
  LIBRARIES hone-llvm-private PROGRAMS kernels kernels-gfx90a kernels-plain)
add_dependencies(install-tests samples)
