# The host's references must round as written, and are not worth optimizing.
set(flags --offload-arch=gfx942 --offload-arch=gfx90a -ffp-contract=off -Xarch_host -O0)
hone_hip_program(sim-operations PLAIN SOURCES Operations.hip FLAGS ${flags})
hone_hip_program(sim-instructions PLAIN SOURCES Instructions.hip FLAGS ${flags})
hone_hip_program(sim-kernels PLAIN SOURCES Kernels.hip FLAGS ${flags})
hone_hip_program(sim-host PLAIN SOURCES HostApi.hip FLAGS ${flags} -pthread)
hone_hip_program(sim-probes PLAIN SOURCES Probes.hip FLAGS ${flags})
hone_hip_program(sim-residency PLAIN SOURCES Residency.hip FLAGS ${flags} -pthread)
hone_hip_program(sim-timed PLAIN SOURCES Timed.hip FLAGS ${flags})

hone_test(sim-test
  SOURCES DispatchTest.cpp OpcodeCoverageTest.cpp SimulatorTest.cpp TimeModelTest.cpp
  LIBRARIES hone-sim-chip
  PROGRAMS sim-operations sim-instructions sim-kernels sim-host sim-probes sim-residency sim-timed)
