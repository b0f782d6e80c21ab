# Builds the samples for the tests. To start a project of your own, copy cmake/.
add_custom_target(samples)
function(sample name)
  hone_hip_program(sample-${name} SOURCES ${name}.hip ${ARGN})
  add_dependencies(samples program-sample-${name})
endfunction()

sample(graph)
sample(api DEPENDS hone-library
  FLAGS -I${PROJECT_SOURCE_DIR}/include -L${PROJECT_BINARY_DIR}/lib -lhone
        -Wl,-rpath,${PROJECT_BINARY_DIR}/lib)

find_package(MPI COMPONENTS C)
if(MPI_FOUND)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -idirafter OUTPUT_VARIABLE includes)
  sample(mpi FLAGS ${includes} ${MPI_C_LIBRARIES})
endif()
