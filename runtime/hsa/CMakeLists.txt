# The direct loader. libhone.so must not link this: it would load HSA into
# every process.
add_library(hone-hsa STATIC
  Device.cpp FixedMemory.cpp HostCalls.cpp LoadedKernel.cpp Queue.cpp)
target_link_libraries(hone-hsa PUBLIC hone-model hsa-runtime64::hsa-runtime64)
