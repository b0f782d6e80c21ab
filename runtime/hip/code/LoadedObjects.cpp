#include "runtime/hip/code/LoadedObjects.h"
#include "runtime/hip/Hip.h"
#include <dlfcn.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ven_amd_loader.h>

using namespace llvm;

namespace hone {
namespace {

struct HsaFunctions {
  hsa_ven_amd_loader_1_03_pfn_t Loader{};
  decltype(&hsa_executable_get_symbol_by_name) FindSymbol = nullptr;
  decltype(&hsa_amd_pointer_info) DescribePointer = nullptr;
  decltype(&hsa_memory_copy) Copy = nullptr;
};

#define HONE_HSA_FUNCTION(Name)                                                \
  reinterpret_cast<decltype(&(Name))>(dlsym(Library, #Name))

HsaFunctions findHsa() {
  HsaFunctions Found;
  void *Library = dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (!Library)
    return Found;
  HONE_HSA_FUNCTION(hsa_system_get_major_extension_table)
  (HSA_EXTENSION_AMD_LOADER, 1, sizeof(Found.Loader), &Found.Loader);
  Found.FindSymbol = HONE_HSA_FUNCTION(hsa_executable_get_symbol_by_name);
  Found.DescribePointer = HONE_HSA_FUNCTION(hsa_amd_pointer_info);
  Found.Copy = HONE_HSA_FUNCTION(hsa_memory_copy);
  return Found;
}

const HsaFunctions &hsaFunctions() {
  static const HsaFunctions Found = findHsa();
  return Found;
}

/// The loader's lock keeps each executable alive during its visit.
void forEachExecutable(function_ref<void(hsa_executable_t)> Visit) {
  if (auto Iterate =
          hsaFunctions().Loader.hsa_ven_amd_loader_iterate_executables)
    Iterate(
        [](hsa_executable_t Executable, void *Data) {
          (*static_cast<decltype(Visit) *>(Data))(Executable);
          return HSA_STATUS_SUCCESS;
        },
        &Visit);
}

hsa_status_t describeObject(hsa_executable_t Executable,
                            hsa_loaded_code_object_t Object, void *Out) {
  auto Get = [&](hsa_ven_amd_loader_loaded_code_object_info_t Attribute) {
    uint64_t Value = 0;
    hsaFunctions().Loader.hsa_ven_amd_loader_loaded_code_object_get_info(
        Object, Attribute, &Value);
    return Value;
  };
#define HONE_INFO(Name) Get(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##Name)
  *static_cast<LoadedObject *>(Out) = {
      Executable.handle, HONE_INFO(AGENT), HONE_INFO(LOAD_DELTA),
      StringRef(
          reinterpret_cast<char *>(HONE_INFO(CODE_OBJECT_STORAGE_MEMORY_BASE)),
          HONE_INFO(CODE_OBJECT_STORAGE_MEMORY_SIZE))};
#undef HONE_INFO
  return HSA_STATUS_SUCCESS;
}

} // namespace

bool LoadedObject::isPartOf(const void *Bundle) const {
  constexpr StringLiteral Magic = "__CLANG_OFFLOAD_BUNDLE__";
  // The header lists the offset and size of each part, and parts start a page.
  constexpr uint64_t HeaderBytes = 4096;
  const auto *Start = static_cast<const char *>(Bundle);
  const uint64_t Part[] = {uintptr_t(Storage.data()) - uintptr_t(Start),
                           Storage.size()};
  return Start && strncmp(Start, Magic.data(), Magic.size()) == 0 &&
         memmem(Start, std::min(Part[0], HeaderBytes), Part, sizeof(Part));
}

DenseSet<uint64_t> loadedExecutables() {
  DenseSet<uint64_t> All;
  forEachExecutable([&](hsa_executable_t One) { All.insert(One.handle); });
  return All;
}

std::vector<LoadedObject> loadedObjects(StringRef Kernel,
                                        const DenseSet<uint64_t> &Except) {
  const HsaFunctions &Hsa = hsaFunctions();
  std::string Descriptor = (Kernel + ".kd").str();
  std::vector<LoadedObject> Found;
  forEachExecutable([&](hsa_executable_t Executable) {
    if (Except.contains(Executable.handle))
      return;
    // HIP puts one code object into an executable.
    LoadedObject Object;
    Hsa.Loader.hsa_ven_amd_loader_executable_iterate_loaded_code_objects(
        Executable, describeObject, &Object);
    hsa_agent_t Agent{Object.Agent};
    hsa_executable_symbol_t Symbol;
    if (Object.Agent && (Kernel.empty() ||
                         Hsa.FindSymbol(Executable, Descriptor.c_str(), &Agent,
                                        &Symbol) == HSA_STATUS_SUCCESS))
      Found.push_back(Object);
  });
  return Found;
}

bool areOnSeveralAgents(ArrayRef<LoadedObject> Objects) {
  return any_of(Objects,
                [&](auto &One) { return One.Agent != Objects[0].Agent; });
}

uint64_t executableOfVariable(const void *Shadow, int Device) {
  DeviceScope Scope(Device);
  void *Address = nullptr;
  hsa_executable_t Executable{};
  if (succeeded(hip().hipGetSymbolAddress(&Address, Shadow)))
    hsaFunctions().Loader.hsa_ven_amd_loader_query_executable(Address,
                                                              &Executable);
  return Executable.handle;
}

// HIP reorders and hides agents, and partitions of a GPU share its PCI address,
// so only memory tells. The page is kept: freeing it would wait for the device.
uint64_t agentOfDevice(int Device) {
  DeviceScope Scope(Device);
  hipStreamCaptureMode Capture = hipStreamCaptureModeRelaxed;
  std::ignore = hip().hipThreadExchangeStreamCaptureMode(&Capture);
  void *Page = nullptr;
  hsa_amd_pointer_info_t Info{};
  Info.size = sizeof(Info);
  if (succeeded(hip().hipMalloc(&Page, 1)))
    hsaFunctions().DescribePointer(Page, &Info, nullptr, nullptr, nullptr);
  std::ignore = hip().hipThreadExchangeStreamCaptureMode(&Capture);
  return Info.agentOwner.handle;
}

Error readLoadedMemory(uint64_t Address, MutableArrayRef<uint8_t> Out) {
  if (hsaFunctions().Copy(Out.data(), reinterpret_cast<void *>(Address),
                          Out.size()) != HSA_STATUS_SUCCESS)
    return createStringError("hsa_memory_copy failed");
  return Error::success();
}

} // namespace hone
