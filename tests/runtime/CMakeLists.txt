# libhone, the session and the commands around them. ./campaign runs the long checks.
hone_hip_program(runtime-paths SOURCES programs/Paths.hip)
set(both_chips --offload-arch=gfx942 --offload-arch=gfx90a)
hone_hip_program(runtime-constants SOURCES programs/Constants.hip FLAGS ${both_chips})
hone_hip_program(runtime-bypass SOURCES programs/Bypass.hip FLAGS ${both_chips} -ldl)
hone_hip_program(runtime-bound.so SOURCES programs/Bound.hip PLAIN FLAGS -shared -fPIC)
hone_hip_program(runtime-children SOURCES programs/Children.hip FLAGS ${both_chips})
hone_hip_program(runtime-graphs SOURCES programs/Graphs.hip)
hone_hip_program(runtime-first-use SOURCES programs/FirstUse.hip FLAGS -pthread -ldl)
hone_hip_program(runtime-life SOURCES programs/Life.hip FLAGS -pthread -ldl -rdynamic)
hone_hip_program(runtime-life-plain SOURCES programs/Life.hip PLAIN FLAGS -pthread -ldl)
hone_hip_program(runtime-cost SOURCES programs/Cost.hip FLAGS -ldl -mno-red-zone)
hone_hip_program(runtime-api SOURCES programs/Api.hip DEPENDS hone-library
  FLAGS -I${PROJECT_SOURCE_DIR}/include -L${PROJECT_BINARY_DIR}/lib -lhone
        -Wl,-rpath,${PROJECT_BINARY_DIR}/lib -pthread)
hone_hip_program(runtime-part.co SOURCES programs/Part.hip
  FLAGS --genco -Wno-unused-command-line-argument --offload-arch=${HONE_TEST_GPU}:xnack- -DBIAS=0)
hone_hip_program(runtime-part.so SOURCES programs/Part.hip FLAGS -shared -fPIC -DBIAS=10)
hone_hip_program(runtime-packed.so SOURCES programs/Part.hip
  FLAGS -shared -fPIC --offload-compress -DBIAS=200)

add_library(runtime-shim MODULE Shim.cpp)
set_target_properties(runtime-shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(runtime-shim PRIVATE hone-rocm-headers ${CMAKE_DL_LIBS})

add_library(runtime-harness STATIC Harness.cpp Parsers.cpp ../replay/Readers.cpp)
target_link_libraries(runtime-harness PUBLIC hone-findings hone-test-support hone-llvm-private hone-rocm-headers)

hone_test(runtime-unit-tests SOURCES CoreTest.cpp FactTextTest.cpp GuardTest.cpp KernelNameTest.cpp
  ParserTest.cpp RaceTest.cpp
  LIBRARIES runtime-harness)
hone_test(runtime-tests SOURCES CacheTest.cpp ConstantsTest.cpp FaultTest.cpp FirstUseTest.cpp
  LaunchTest.cpp PolicyTest.cpp SessionTest.cpp
  LIBRARIES runtime-harness
  PROGRAMS runtime-api runtime-bound.so runtime-bypass runtime-children runtime-constants
           runtime-cost runtime-first-use runtime-graphs runtime-life
           runtime-life-plain runtime-packed.so runtime-part.co runtime-part.so runtime-paths sample-api)
add_dependencies(runtime-tests runtime-shim)

add_executable(runtime-fuzz EXCLUDE_FROM_ALL Fuzz.cpp)
# A shared C++ library would not see the sanitizer's allocator, which --exclude-libs hides.
target_link_libraries(runtime-fuzz PRIVATE runtime-harness -fsanitize=fuzzer -static-libstdc++)
