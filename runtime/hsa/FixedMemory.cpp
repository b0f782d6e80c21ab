#include "runtime/hsa/FixedMemory.h"
#include <sys/mman.h>

using namespace llvm;

namespace hone::hsa {

std::unique_ptr<FixedMemory> FixedMemory::claim(std::optional<uint64_t> Address,
                                                uint64_t Size) {
  void *Start = mmap(toPointer(Address.value_or(0)), Size, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE |
                         (Address ? MAP_FIXED_NOREPLACE : 0),
                     -1, 0);
  if (Start == MAP_FAILED)
    return nullptr;
  std::unique_ptr<FixedMemory> Self(new FixedMemory(Start, Size));
  Self->Undo.emplace_back([=] { munmap(Start, Size); });
  // Linux before 4.17 takes the address as a hint.
  return !Address || toAddress(Start) == Address ? std::move(Self) : nullptr;
}

FixedMemory::~FixedMemory() {
  for (auto &Step : reverse(Undo))
    Step();
}

Error FixedMemory::back(const Device &Gpu, MemoryKind Kind) {
  if (isOnHost(Kind))
    return backOnHost(Gpu, Kind);
  auto Pool = Gpu.pool(Kind);
  return Pool ? backOnDevice(Gpu, *Pool) : Pool.takeError();
}

Error FixedMemory::backOnDevice(const Device &Gpu, hsa_amd_memory_pool_t Pool) {
  hsa_amd_vmem_alloc_handle_t Pages;
  HONE_HSA_TRY(hsa_amd_vmem_handle_create, Pool, Size, MEMORY_TYPE_PINNED, 0,
               &Pages);
  // HSA must make the reservation itself, so ours gives way to it.
  Undo.pop_back_val()();
  Undo.emplace_back([=] { hsa_amd_vmem_handle_release(Pages); });
  void *Reserved;
  HONE_HSA_TRY(hsa_amd_vmem_address_reserve_align, &Reserved, Size,
               toAddress(Start), 0, 0);
  Undo.emplace_back([=, this] { hsa_amd_vmem_address_free(Reserved, Size); });
  if (Reserved != Start)
    return failure("HSA cannot place memory at {0}", Start);
  HONE_HSA_TRY(hsa_amd_vmem_map, Start, Size, 0, Pages, 0);
  Undo.emplace_back([this] { hsa_amd_vmem_unmap(Start, Size); });
  hsa_amd_memory_access_desc_t Access{HSA_ACCESS_PERMISSION_RW, Gpu.agent()};
  HONE_HSA_TRY(hsa_amd_vmem_set_access, Start, Size, &Access, 1);
  return Error::success();
}

Error FixedMemory::backOnHost(const Device &Gpu, MemoryKind Kind) {
  if (mprotect(Start, Size, PROT_READ | PROT_WRITE))
    return errorCodeToError(errnoAsErrorCode());
  hsa_agent_t Agent = Gpu.agent();
  if (Kind == MemoryKind::Managed) {
    bool CanMigrate = false;
    HONE_HSA_TRY(hsa_system_get_info, HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED,
                 &CanMigrate);
    hsa_amd_svm_attribute_pair_t Access{HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE,
                                        Agent.handle};
    if (CanMigrate)
      return check(hsa_amd_svm_attributes_set(Start, Size, &Access, 1),
                   "hsa_amd_svm_attributes_set");
    Kind = MemoryKind::Host; // As hipMallocManaged does.
  }
  hsa_amd_memory_pool_t Pool;
  HONE_TRY(Gpu.pool(Kind).moveInto(Pool));
  HONE_HSA_TRY(hsa_amd_memory_lock_to_pool, Start, Size, &Agent, 1, Pool, 0,
               &Alias);
  Undo.emplace_back([this] { hsa_amd_memory_unlock(Start); });
  return Error::success();
}

} // namespace hone::hsa
