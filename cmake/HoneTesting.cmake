# Helpers for tests, benchmarks and the HIP programs that they run.

# The demo and the simulator need none of these.
find_package(GTest CONFIG QUIET)
find_package(rapidcheck CONFIG QUIET)
find_program(HONE_LIT NAMES lit llvm-lit)
find_program(HONE_FILECHECK FileCheck HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm)
set(HONE_MISSING_TEST_TOOLS)
set(tools GoogleTest RapidCheck lit FileCheck)
set(results GTest_FOUND rapidcheck_FOUND HONE_LIT HONE_FILECHECK)
foreach(tool result IN ZIP_LISTS tools results)
  if(NOT ${result})
    string(APPEND HONE_MISSING_TEST_TOOLS " ${tool}")
  endif()
endforeach()

include(GoogleTest)

set(HONE_TEST_GPU gfx942 CACHE STRING "The target of the HIP test programs")

# hone_hip_program(<name> SOURCES <file>... [PLAIN] [FLAGS <flag>...] [DEPENDS <file or target>...])
#
# Builds programs/<name> with hipcc, as a user would: with Hone's plugin unless
# PLAIN. Only headers of the last source are tracked.
function(hone_hip_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PLAIN" "" "SOURCES;FLAGS;DEPENDS")
  list(TRANSFORM arg_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
  set(output ${PROJECT_BINARY_DIR}/programs/${name})
  if(NOT arg_PLAIN)
    list(APPEND arg_FLAGS -fpass-plugin=$<TARGET_FILE:hone-plugin>)
    list(APPEND arg_DEPENDS hone-plugin)
  endif()
  if(NOT arg_FLAGS MATCHES "--offload-arch")
    list(APPEND arg_FLAGS --offload-arch=${HONE_TEST_GPU})
  endif()
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
  add_custom_command(OUTPUT ${output}
    COMMAND ${HONE_HIPCC} -std=c++17 -O3 -Wall -Wextra $<$<BOOL:${HONE_WERROR}>:-Werror>
            -I${PROJECT_SOURCE_DIR} -Wno-unused-command-line-argument -MD -MF ${output}.d ${arg_SOURCES} ${arg_FLAGS} -o ${output}
    DEPENDS ${arg_SOURCES} ${arg_DEPENDS}
    DEPFILE ${output}.d
    COMMENT "Building HIP program ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(program-${name} ALL DEPENDS ${output})
endfunction()

# hone_test(<name> SOURCES <file>... [LIBRARIES <target>...] [PROGRAMS <HIP program>...])
#
# Builds the GoogleTest program tests/<name>. LIBRARIES must hold hone-llvm or
# hone-llvm-private, directly or through another library.
function(hone_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;PROGRAMS")
  add_executable(${name} ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE
    hone-test-support ${arg_LIBRARIES} GTest::gmock_main rapidcheck)
  if(arg_PROGRAMS)
    list(TRANSFORM arg_PROGRAMS PREPEND program-)
    add_dependencies(${name} programs ${arg_PROGRAMS})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES PROPERTIES TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

# hone_benchmark(<name> SOURCES <file>... [LIBRARIES <target>...] [PROGRAMS <HIP program>...])
#
# Builds bench/bench-<name>, which `./dev bench` runs.
add_custom_target(benchmarks)
function(hone_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;PROGRAMS")
  add_executable(bench-${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
  set_target_properties(bench-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  target_link_libraries(bench-${name} PRIVATE hone-test-support ${arg_LIBRARIES})
  list(TRANSFORM arg_PROGRAMS PREPEND program-)
  add_dependencies(bench-${name} programs ${arg_PROGRAMS})
  add_dependencies(benchmarks bench-${name})
endfunction()
