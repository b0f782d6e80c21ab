// What the host knows of the bytes in `__constant__` variables, so that they
// can be treated like arguments. Kokkos passes its larger functors that way.
// ConstantEntries.cpp watches the copies.

#ifndef HONE_RUNTIME_HIP_LAUNCH_CONSTANTS_H
#define HONE_RUNTIME_HIP_LAUNCH_CONSTANTS_H

#include "runtime/hip/launch/Launch.h"
#include <map>
#include <shared_mutex>

namespace hone {

/// The first bytes of one variable on one device, as a kernel that is launched
/// now will find them. Thread-safe.
class Mirror {
public:
  /// These two go around each copy to the variable. \p Source is null if the
  /// bytes that arrive are not known.
  void beginWrite();
  void endWrite(size_t Offset, size_t Size, const void *Source);
  /// The variable may change unseen from now on.
  void lose();
  /// So may every variable.
  static void loseAll() { AreAllLost = true; }
  /// That is so, above all, once a stream has been made to wait for the host.
  static bool areAllLost() { return AreAllLost; }

private:
  friend class LaunchWithConstants;

  bool knows(size_t Size) const {
    return Size <= Known.size() && !Writers && !IsLost && !AreAllLost;
  }

  static inline std::atomic<bool> AreAllLost = false;
  std::shared_mutex Lock;
  std::vector<char> Known;
  unsigned Writers = 0;
  bool HaveWritersMet = false; ///< Then their order on the device is open.
  bool IsLost = false;
};

/// One variable, on all devices. Thread-safe.
class ConstantVariable {
public:
  std::shared_ptr<Mirror> on(unsigned Device);
  void lose();

private:
  std::mutex Lock;
  std::map<unsigned, std::shared_ptr<Mirror>> Mirrors;
  bool IsLost = false;
};

struct KernelConstants {
  const KernelInfo *Info = nullptr;
  /// In step with its constants; null for one that the host cannot name.
  std::vector<std::shared_ptr<Mirror>> Mirrors;
};

/// A launch whose arguments go on with the constants that are known. While it
/// lives, no other thread's copy can get ahead of the launch.
class LaunchWithConstants {
public:
  LaunchWithConstants(const Launch &Call, const KernelConstants *Constants);

  const Launch &call() const { return Whole; }

private:
  Launch Whole;
  llvm::SmallVector<void *, 16> Pointers;
  llvm::SmallVector<std::shared_lock<std::shared_mutex>, 4> Held;
};

} // namespace hone

#endif
