# hone-sim preloads a small library into every process of its command. That one
# loads the simulator proper, with LLVM, only where /dev/kfd is opened.

add_library(hone-sim-headers INTERFACE)
target_include_directories(hone-sim-headers SYSTEM INTERFACE
  ${HONE_DRM_INCLUDE_DIR} ${HONE_DRM_INCLUDE_DIR}/libdrm
  $<TARGET_PROPERTY:hsa-runtime64::hsa-runtime64,INTERFACE_INCLUDE_DIRECTORIES>)

add_library(hone-sim-table STATIC Chip.cpp)

add_library(hone-sim-chip STATIC
  gpu/Deadlock.cpp
  gpu/Dispatch.cpp
  gpu/Kernel.cpp
  gpu/PageTable.cpp
  gpu/WorkGroup.cpp
  isa/Addressing.cpp
  isa/AtomicOps.cpp
  isa/ControlOps.cpp
  isa/ConvertOps.cpp
  isa/CrossLaneOps.cpp
  isa/DecodeMemory.cpp
  isa/DecodeVector.cpp
  isa/Decoder.cpp
  isa/Disassembler.cpp
  isa/DivideOps.cpp
  isa/FloatOps.cpp
  isa/IntegerOps.cpp
  isa/Lanes.cpp
  isa/MatrixOps.cpp
  isa/MemoryOps.cpp
  isa/OpTable.cpp
  isa/Program.cpp
  isa/ScalarOps.cpp
  isa/Wave.cpp
  time/Coalescer.cpp
  time/MemorySystem.cpp
  time/Recorder.cpp
  time/Replay.cpp
  time/TimeModel.cpp
  time/UnitCaches.cpp)
target_link_libraries(hone-sim-chip PUBLIC hone-sim-table hone-sim-headers hone-llvm)
# Lane loops need AVX2, FMA and F16C to be fast, and must round exactly as written.
target_compile_options(hone-sim-chip PRIVATE -O2 -march=x86-64-v3 -ffp-contract=off -fno-math-errno)

add_library(hone-sim-gpu MODULE
  driver/AqlQueue.cpp
  driver/Engine.cpp
  driver/Events.cpp
  driver/Kfd.cpp
  driver/Memory.cpp
  driver/SdmaQueue.cpp
  driver/Topology.cpp)
target_link_libraries(hone-sim-gpu PRIVATE hone-sim-chip Threads::Threads)
target_link_options(hone-sim-gpu PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)

add_library(hone-sim-preload MODULE Preload.cpp)
target_link_libraries(hone-sim-preload PRIVATE hone-sim-headers ${CMAKE_DL_LIBS})
target_compile_options(hone-sim-preload PRIVATE -U_FORTIFY_SOURCE)
set_target_properties(hone-sim-chip hone-sim-gpu hone-sim-preload
  PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_dependencies(hone-sim-preload hone-sim-gpu)

add_executable(hone-sim Main.cpp)
target_link_libraries(hone-sim PRIVATE hone-sim-table CLI11::CLI11)
add_dependencies(hone-sim hone-sim-preload)
add_dependencies(programs hone-sim)
