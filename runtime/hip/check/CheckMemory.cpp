#include "runtime/hip/check/CheckMemory.h"
#include "jit/model/Support.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

/// More than the timer lets be in flight.
static constexpr size_t FlagCount = 1024;

void CheckMemory::want(unsigned Device, uint64_t Bytes) {
  Pool &Own = Pools[Device];
  if (Bytes <= Own.Bytes || std::chrono::steady_clock::now() < PausedUntil)
    return;
  if (!Own.Wanted)
    Thread.post([this, Device] { grow(Device); });
  Own.Wanted = std::max(Own.Wanted, Bytes);
}

void CheckMemory::reserve(unsigned Device) {
  std::lock_guard Held(Lock);
  want(Device, 1);
}

Expected<bool> CheckMemory::use(unsigned Device, hipStream_t Stream,
                                uint64_t Bytes,
                                function_ref<void(Lease)> Submit) {
  std::lock_guard Held(Lock);
  Pool &Own = Pools[Device];
  if (Bytes > std::max(Own.Bytes, Own.Limit))
    return failure("two copies of its output would take over an eighth of the "
                   "free memory");
  want(Device, Bytes);
  std::pair User(plainStream(Stream), std::this_thread::get_id());
  std::shared_ptr<char> Token = Own.Token.lock();
  if (Bytes > Own.Bytes || (Token && User != Own.User))
    return false;
  Own.User = User;
  Own.Token = Token = Token ? Token : std::make_shared<char>();
  uint32_t *Flag = &Own.Flags[Own.Uses++ % FlagCount];
  std::atomic_ref(*Flag).store(0);
  Submit({uintptr_t(Own.Block), Flag, std::move(Token)});
  return true;
}

uint64_t CheckMemory::heldBytes(unsigned Device) {
  std::lock_guard Held(Lock);
  return Pools[Device].Bytes;
}

void CheckMemory::replace(unsigned Device, void *Block, uint64_t Bytes) {
  std::unique_lock Held(Lock);
  Pool &Own = Pools[Device];
  std::swap(Own.Block, Block);
  Own.Bytes = Bytes;
  Own.Token.reset();
  Held.unlock();
  if (Block)
    std::ignore = hip().hipFree(Block);
}

void CheckMemory::grow(unsigned Device) {
  constexpr uint64_t UsualBytes = 64 << 20, Share = 8;
  std::unique_lock Held(Lock);
  Pool &Own = Pools[Device];
  uint64_t Wanted = Own.Wanted, Old = Own.Bytes;
  void *Flags = Own.Flags, *Block = nullptr;
  Held.unlock();
  if (!Wanted)
    return;

  DeviceScope Scope(Device);
  size_t Free = 0, Total = 0;
  std::ignore = hip().hipMemGetInfo(&Free, &Total);
  uint64_t Limit = (Free + Old) / Share;
  uint64_t Bytes = std::max(Wanted, std::min(UsualBytes, Limit / 2));
  // To free first would mean waiting for the device, so that is the exception.
  if (Bytes <= Limit && Bytes + Old > Limit)
    replace(Device, nullptr, 0);
  if (!Flags && hip().hipHostMalloc(&Flags, FlagCount * sizeof(uint32_t),
                                    hipHostMallocCoherent) != hipSuccess)
    Limit = 0;
  if (Bytes <= Limit && hip().hipMalloc(&Block, Bytes) != hipSuccess)
    Limit = Wanted - 1;

  Held.lock();
  Own.Flags = static_cast<uint32_t *>(Flags);
  Own.Limit = Limit;
  Held.unlock();
  if (Block)
    replace(Device, Block, Bytes);
  Held.lock();
  Own.Wanted = 0;
  Held.unlock();
  freeOnceIdle(Device);
}

void CheckMemory::freeOnceIdle(unsigned Device) {
  std::lock_guard Held(Lock);
  Pool &Own = Pools[Device];
  Thread.post(
      [this, Device, &Own, Uses = Own.Uses, Block = Own.Block] {
        std::unique_lock Held(Lock);
        // A newer block has a task of its own.
        if (Own.Block != Block)
          return;
        bool IsIdle = Own.Uses == Uses && Own.Token.expired();
        Own.Limit = UINT64_MAX;
        Held.unlock();
        IsIdle ? replace(Device, nullptr, 0) : freeOnceIdle(Device);
      },
      1s);
}

void CheckMemory::freeAll(bool WithFlags) {
  std::unique_lock Held(Lock);
  for (auto &[Device, Own] : Pools) {
    Own.Wanted = 0;
    Held.unlock();
    replace(Device, nullptr, 0);
    // Only this thread changes the pointer, and nobody uses it without a block.
    if (WithFlags && Own.Flags)
      std::ignore = hip().hipHostFree(std::exchange(Own.Flags, nullptr));
    Held.lock();
  }
}

void CheckMemory::pauseFor(std::chrono::seconds Time) {
  std::lock_guard Held(Lock);
  PausedUntil = std::chrono::steady_clock::now() + Time;
}

// The device may be waiting for the thread that calls these, so they give up.
bool CheckMemory::yield() {
  if (!Thread.hasStarted())
    return false;
  pauseFor(11s);
  bool HasFreed = Thread.await([this] { freeAll(/*WithFlags=*/false); }, 10s);
  pauseFor(1s);
  return HasFreed;
}

hipError_t CheckMemory::reset(function_ref<hipError_t()> Reset) {
  pauseFor(1h);
  if (Thread.hasStarted())
    Thread.await([this] { freeAll(/*WithFlags=*/true); }, 60s);
  hipError_t Status = Reset();
  pauseFor(0s);
  return Status;
}

} // namespace hone
