// What was hot in a program's earlier runs, so that the next one starts with
// its variants. One file in the cache holds it all, and is read once.

#ifndef HONE_RUNTIME_CORE_PROFILE_H
#define HONE_RUNTIME_CORE_PROFILE_H

#include "jit/session/DiskCache.h"
#include "runtime/core/Report.h"

namespace hone {

struct Remembered {
  std::string Code; ///< The snapshot's digest and the target.
  Specialization Spec;
  bool IsWide = false;
  VariantState State = VariantState::Pending;
  /// The choices that its race began with, which a later tuning may replace.
  Tuning Tried{};
  /// The candidate that the state is about, and those that are left to try.
  Tuning Best{};
  std::optional<double> Speedup{};
  std::vector<Tuning> Untried{};

  bool operator==(const Remembered &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("code", Self.Code);
    Visit("specialization", Self.Spec);
    Visit("wide", Self.IsWide);
    Visit("state", Self.State);
    Visit("tried", Self.Tried);
    Visit("best", Self.Best);
    Visit("speedup", Self.Speedup);
    Visit("untried", Self.Untried);
  }
};

/// Thread-safe.
class Profile {
public:
  static constexpr size_t MaxEntries = 2048, MaxForKernel = 64;

  /// \p Program is a file name without its folder, since jobs copy binaries.
  Profile(DiskCache &Cache, llvm::StringRef Program);

  /// What earlier runs left for the kernels named \p Symbol, newest first.
  llvm::ArrayRef<Remembered> recall(llvm::StringRef Symbol) const;

  /// Adds or updates an entry; one that has failed is forgotten. Returns
  /// whether it is the first change since the last save.
  bool note(Remembered Entry);
  /// Merges the changes with what other processes have saved meanwhile.
  llvm::Error save();

private:
  std::vector<Remembered> load() const;

  DiskCache &Cache;
  const std::string FileName;
  llvm::StringMap<std::vector<Remembered>> Earlier;
  std::mutex Lock, SaveLock;
  std::vector<Remembered> Changes; ///< Oldest first.
};

} // namespace hone

#endif
