hone_hip_program(subjects SOURCES Subjects.hip)
hone_hip_program(explained SOURCES Explained.hip FLAGS -Xclang=-fhip-kernel-arg-name)
hone_hip_program(explained-debug SOURCES Explained.hip FLAGS -g)
hone_hip_program(pieces SOURCES Pieces.hip FLAGS --offload-arch=gfx942 --offload-arch=gfx90a -ldl)

add_executable(tune-saboteur Saboteur.cpp)
target_link_libraries(tune-saboteur PRIVATE hone-tune hone-llvm-private)

hone_test(replay-test
  SOURCES BaselineTest.cpp ExplainTest.cpp FormatTest.cpp MemoryTest.cpp PoolTest.cpp RecordTest.cpp
          ReportTest.cpp RooflineTest.cpp StatisticsTest.cpp TableTest.cpp TuneTest.cpp
  LIBRARIES hone-findings hone-llvm-private
  PROGRAMS explained explained-debug subjects pieces kernels kernels-plain)
# One file, so that the headers of GoogleTest and LLVM are compiled once.
set_target_properties(replay-test PROPERTIES UNITY_BUILD ON)
target_compile_options(replay-test PRIVATE -O1)
add_dependencies(replay-test tune-saboteur)
