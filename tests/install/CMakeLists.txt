hone_test(install-tests
  SOURCES BuildsTest.cpp InstallTest.cpp MistakesTest.cpp Project.cpp RtcTest.cpp SlurmTest.cpp StacksTest.cpp
  LIBRARIES hone-core hone-llvm-private PROGRAMS kernels kernels-gfx90a kernels-plain runtime-life)
target_compile_definitions(install-tests PRIVATE HONE_LLVM_DIR="${LLVM_CMAKE_DIR}" HONE_ROCM_PATH="${ROCM_PATH}")
add_dependencies(install-tests samples)
