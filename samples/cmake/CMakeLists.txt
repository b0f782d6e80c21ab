# A CMake project that uses Hone. With Hone installed:
#
#   cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH=/where/hone/is
#   cmake --build build && build/blur
#
# With -DHONE_GIT_URL=... instead, Hone is fetched and built with the project.

cmake_minimum_required(VERSION 3.21)
project(blur LANGUAGES CXX HIP)

if(HONE_GIT_URL)
  set(HONE_GIT_TAG main CACHE STRING "The revision of Hone to fetch")
  include(FetchContent)
  FetchContent_Declare(hone GIT_REPOSITORY ${HONE_GIT_URL} GIT_TAG ${HONE_GIT_TAG})
  FetchContent_MakeAvailable(hone)
else()
  find_package(hone REQUIRED)
endif()

add_executable(blur ../blur.hip)
hone_enable(blur)
