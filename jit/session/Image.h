// A code object with its snapshot, in memory of its own.

#ifndef HONE_JIT_SESSION_IMAGE_H
#define HONE_JIT_SESSION_IMAGE_H

#include "jit/model/CodeObject.h"

namespace hone {

/// Shared by all who need it, since the library that the code came from may be
/// closed in the middle of a compile.
class Image {
public:
  static llvm::Expected<std::shared_ptr<const Image>>
  copyOf(llvm::StringRef Bytes);

  /// Fails as copyOf would for want of a snapshot, but reads only the section
  /// headers.
  static llvm::Error checkForSnapshot(llvm::StringRef Bytes);

  /// The same for all code objects that may share variants.
  std::string identity() const {
    return (Digest + " " + Object.targetId()).str();
  }

  CodeObject Object;
  Snapshot Source;
  std::string Digest; ///< The snapshot's, in hexadecimal.

private:
  std::string Bytes;
};

} // namespace hone

#endif
