// Whole files, read and replaced.

#ifndef HONE_JIT_SESSION_FILES_H
#define HONE_JIT_SESSION_FILES_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace hone {

/// The error names the file.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
loadFile(const llvm::Twine &Path);

enum class FileKind : uint8_t {
  UserData, ///< Flushed to the disk.
  Cache     ///< Private to the user.
};

/// Writes a file atomically, by way of Path.*.tmp; after an error the old one
/// is intact. llvm::writeToOutput is no substitute: it installs signal
/// handlers, and on a full disk it publishes what fitted and then aborts.
llvm::Error replaceFile(const llvm::Twine &Path, llvm::StringRef Contents,
                        FileKind Kind = FileKind::UserData);

/// Random digits. LLVM's would reseed and advance the application's rand().
std::string uniqueName();

/// Fails with std::errc::file_exists if another was first.
std::error_code createEmptyFile(const llvm::Twine &Path);

/// Writes all of \p Bytes to an open file. A failure raises no signal.
std::error_code writeAll(int Descriptor, llvm::StringRef Bytes);

/// The sorted names of the files in \p Folder that end in \p Suffix.
std::vector<std::string> listFiles(const llvm::Twine &Folder,
                                   llvm::StringRef Suffix);

} // namespace hone

#endif
