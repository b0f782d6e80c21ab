#include "runtime/hip/Devices.h"

namespace hone {

/// A bit for each device that this thread has asked about.
static thread_local uint64_t DevicesOfThread = 0;

int Devices::askDevice(hipStream_t Stream) {
  if (int Found = 0; !Count) {
    if (hip().hipGetDeviceCount(&Found) != hipSuccess || !Found)
      return -1;
    Count = Found;
  }
  int Device = hip().hipGetStreamDeviceId(plainStream(Stream));
  DevicesOfThread |= 1ULL << (Device & 63);
  return Device;
}

bool Devices::doesThreadFeedSeveral() {
  return llvm::popcount(DevicesOfThread) > 1;
}

bool Devices::askCapturing(hipStream_t Stream) {
  hipStreamCaptureStatus Status = hipStreamCaptureStatusNone;
  return plainStream(Stream) &&
         (hip().hipStreamIsCapturing(Stream, &Status) != hipSuccess ||
          Status != hipStreamCaptureStatusNone);
}

Devices::Gpu Devices::describe(unsigned Device) {
  std::lock_guard Held(Lock);
  auto [Entry, IsNew] = Described.try_emplace(Device);
  if (!IsNew)
    return Entry->second;
  auto Attribute = [&](hipDeviceAttribute_t Which) {
    int Value = 0;
    std::ignore = hip().hipDeviceGetAttribute(&Value, Which, Device);
    return uint32_t(Value);
  };
  char Name[256] = "";
  std::ignore = hip().hipDeviceGetName(Name, sizeof(Name) - 1, Device);
  return Entry->second = {Name,
                          Attribute(hipDeviceAttributeMultiprocessorCount),
                          Attribute(hipDeviceAttributeMaxSharedMemoryPerBlock)};
}

std::vector<std::string> Devices::names() {
  std::lock_guard Held(Lock);
  std::vector<std::string> Names;
  for (const auto &[Device, One] : Described) {
    Names.resize(Device + 1);
    Names[Device] = One.Name;
  }
  return Names;
}

} // namespace hone
