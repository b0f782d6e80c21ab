// One of the application's code objects, as loaded on one device.

#ifndef HONE_RUNTIME_HIP_CODE_DEVICECODE_H
#define HONE_RUNTIME_HIP_CODE_DEVICECODE_H

#include "jit/session/Session.h"
#include "runtime/hip/code/LoadedObjects.h"

namespace hone {

/// Thread-safe, apart from library.
class DeviceCode {
public:
  /// An error in \p Found is the reason why its kernels are left alone.
  /// \p WhyPlain, if any, says why it has no snapshot.
  DeviceCode(unsigned Device, llvm::Expected<LoadedObject> Found,
             llvm::StringRef WhyPlain = "");

  unsigned device() const { return Device; }
  /// Its storage is valid only while the application keeps it.
  const LoadedObject &loaded() const { return Loaded; }

  /// Whether read returns within a fraction of a millisecond.
  bool isQuickToRead() const { return IsQuick; }
  /// Copies and parses the code object on the first call.
  llvm::Expected<std::shared_ptr<const Image>> read();
  /// Ends all use of the application's memory.
  void detach();

  /// For the session's thread, after a successful read.
  std::shared_ptr<Session::Library> library(Session &Jit);

private:
  const unsigned Device;
  LoadedObject Loaded;
  std::atomic<bool> IsQuick;
  std::mutex Lock;
  std::shared_ptr<const Image> Parsed;
  std::string Problem;
  std::shared_ptr<Session::Library> Variants;
};

} // namespace hone

#endif
