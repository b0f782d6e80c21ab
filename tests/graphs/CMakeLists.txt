# Hone's own graphs and their fused kernels.
set(both_chips --offload-arch=gfx942 --offload-arch=gfx90a)
hone_hip_program(graph-workloads SOURCES Workloads.hip FLAGS -std=c++20 -ldl)
hone_hip_program(graph-workloads-plain SOURCES Workloads.hip PLAIN FLAGS -std=c++20 -ldl)
hone_hip_program(random-graphs SOURCES Cooperative.hip Elementwise.hip RandomGraphs.hip
  FLAGS ${both_chips} -ldl)
