// Packets that HIP never writes, but a tool that rewrites them might.

#include "sim/gpu/Dispatch.h"
#include <gtest/gtest.h>

using namespace sim;

namespace {

class SimulatorDispatch : public testing::Test {
protected:
  SimulatorDispatch() {
    Memory.Descriptor.group_segment_fixed_size = 128;
    Memory.Descriptor.private_segment_fixed_size = 16;
    Memory.Descriptor.kernarg_size = 32;
    Pages.set(0, reinterpret_cast<uint64_t>(&Memory), PageTable::PageSize,
              /*Read=*/true, /*Write=*/false);
    Packet.workgroup_size_x = Packet.workgroup_size_y = 1;
    Packet.workgroup_size_z = 1;
    Packet.group_segment_size = 128;
    Packet.private_segment_size = 16;
    Packet.kernel_object = reinterpret_cast<uint64_t>(&Memory.Descriptor);
    Packet.kernarg_address = Memory.Arguments;
  }

  bool dispatch() { return Dispatch(Device, Packet, nullptr, 0).advance(); }

  /// One page, which starts as a code object with no symbols does.
  struct alignas(PageTable::PageSize) {
    char Header[64] = "\177ELF";
    llvm::amdhsa::kernel_descriptor_t Descriptor = {};
    char Arguments[PageTable::PageSize - 128] = {};
  } Memory;
  Options Settings;
  PageTable Pages;
  Surroundings Outside;
  Gpu Device{.Index = 0,
             .Settings = Settings,
             .Pages = Pages,
             .Outside = Outside,
             .CallHost = {},
             .Clock = 0};
  hsa_kernel_dispatch_packet_t Packet = {};
};

TEST_F(SimulatorDispatch, AcceptsWhatTheKernelNeeds) {
  EXPECT_TRUE(dispatch());
}

TEST_F(SimulatorDispatch, ResidencyFollowsTheScarcestResource) {
  auto Groups = [&](unsigned Vgprs, unsigned Sgprs, uint32_t LdsBytes) {
    Memory.Descriptor.compute_pgm_rsrc1 = (Vgprs / 8 - 1) | (Sgprs / 8 - 1)
                                                                << 6;
    Device.Kernels.clear();
    Packet.workgroup_size_x = 256;
    Packet.group_segment_size = LdsBytes;
    return Dispatch(Device, Packet, nullptr, 0).footprint().groupsPerUnit();
  };
  EXPECT_EQ(Groups(8, 16, 128), 8U);
  EXPECT_EQ(Groups(64, 96, 8192), 8U);
  EXPECT_EQ(Groups(72, 96, 8192), 7U);
  EXPECT_EQ(Groups(64, 104, 8192), 7U);
  EXPECT_EQ(Groups(64, 96, 8196), 7U);
  EXPECT_EQ(Groups(512, 16, 128), 1U);
}

TEST_F(SimulatorDispatch, RefusesTooLittleLds) {
  Packet.group_segment_size = 124;
  EXPECT_DEATH(dispatch(), "needs 128 bytes of LDS, but the packet gives 124");
}

TEST_F(SimulatorDispatch, RefusesTooLittleScratch) {
  Packet.private_segment_size = 0;
  EXPECT_DEATH(dispatch(), "needs 16 bytes of scratch, but the packet gives 0");
}

TEST_F(SimulatorDispatch, RefusesMisalignedArguments) {
  Packet.kernarg_address = Memory.Arguments + 8;
  EXPECT_DEATH(dispatch(), "arguments at 0x.* are not aligned to 16 bytes");
}

TEST_F(SimulatorDispatch, RefusesArgumentsThatEndUnmapped) {
  Packet.kernarg_address = std::end(Memory.Arguments) - 16;
  EXPECT_DEATH(dispatch(), "arguments at 0x.* are not mapped");
}

} // namespace
