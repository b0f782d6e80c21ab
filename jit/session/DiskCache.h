// Derived data that outlives a process: variants, and what was hot. Any number
// of processes may share the folder.

#ifndef HONE_JIT_SESSION_DISKCACHE_H
#define HONE_JIT_SESSION_DISKCACHE_H

#include "jit/worker/Protocol.h"
#include "llvm/Support/Chrono.h"
#include <mutex>

namespace hone {

enum class EntryKind : uint8_t { Variant, Profile, Temporary };
inline auto enumNames(EntryKind) {
  return std::array{"variant", "profile", "temporary"};
}

/// Thread-safe.
class DiskCache {
public:
  struct File {
    std::string Name;
    EntryKind Kind;
    uint64_t Bytes;
    llvm::sys::TimePoint<> LastUse;
  };
  struct Pruned {
    std::vector<File> Removed;
    uint64_t BytesLeft = 0;
  };

  /// With an empty \p Folder nothing is ever found or stored.
  DiskCache(std::string Folder, uint64_t MaxBytes, bool IsReadOnly = false)
      : Folder(std::move(Folder)), MaxBytes(MaxBytes),
        IsWritable(!IsReadOnly && !this->Folder.empty()) {}
  ~DiskCache();

  /// The file name for \p Key under this build of Hone and LLVM.
  static std::string nameFor(EntryKind Kind, const llvm::Twine &Key);

  /// The bytes of a file. Its checksum covers its name, so that one entry
  /// cannot pass for another.
  static std::string pack(llvm::StringRef Name, const Message &Entry);
  static llvm::Expected<Message> unpack(llvm::StringRef Name,
                                        llvm::StringRef Bytes);

  /// Fails if the entry is missing or damaged, or if anyone but this user and
  /// root could have written it.
  llvm::Expected<Message> read(llvm::StringRef Name) const;
  /// Makes the folder if need be, and keeps it within its size.
  llvm::Error write(llvm::StringRef Name, const Message &Entry);

  /// Takes the right to make an entry; false while another process has it. The
  /// system drops the claims of a process that dies. Where there are no locks,
  /// every claim succeeds.
  bool tryClaim(llvm::StringRef Name);
  void release(llvm::StringRef Name);

  /// Hone's own files in the folder, the least recently used first.
  llvm::Expected<std::vector<File>> list() const;
  llvm::Error remove(const File &Entry) const;
  /// Removes entries until \p Bytes are left at most, and what dead writers
  /// left behind.
  llvm::Expected<Pruned> prune(uint64_t Bytes) const;

private:
  std::string pathOf(llvm::StringRef Name) const;
  llvm::Error prepareFolder();
  void keepWithinSize(uint64_t Added);
  bool lockByte(llvm::StringRef Name, short Type);

  const std::string Folder;
  const uint64_t MaxBytes;
  const bool IsWritable;

  std::mutex Lock;
  bool HasFolder = false;
  int Claims = -1; ///< The file in which each claim locks one byte.
};

} // namespace hone

#endif
