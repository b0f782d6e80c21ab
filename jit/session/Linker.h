// The ORC session that owns every loaded variant: a JITDylib for each code
// object on each device, and in it a materialization unit for each variant.

#ifndef HONE_JIT_SESSION_LINKER_H
#define HONE_JIT_SESSION_LINKER_H

#include "jit/model/Variant.h"
#include "jit/session/Image.h"
#include "llvm/ADT/FunctionExtras.h"

namespace llvm::orc {
class JITDylib;
} // namespace llvm::orc

namespace hone {

/// Puts code on a GPU.
class DeviceLoader {
public:
  class Loaded {
  public:
    /// Unloads the code.
    virtual ~Loaded() = default;
    /// What the kernel is launched by.
    virtual uint64_t handle() const = 0;
  };

  virtual ~DeviceLoader() = default;
  virtual llvm::Expected<std::unique_ptr<Loaded>>
  load(unsigned Device, llvm::StringRef Object, llvm::StringRef Kernel) = 0;
};

/// Where the application has loaded a code object.
struct LoadSite {
  std::shared_ptr<const Image> Original;
  unsigned Device = 0;
  uint64_t LoadDelta = 0;
};

/// For one thread only, on which all callbacks run too.
class Linker {
public:
  using Library = llvm::orc::JITDylib;
  /// Takes a variant or the reason why there is none; must be called once.
  using Delivery = llvm::unique_function<void(llvm::Expected<Variant>)>;
  using Producer = llvm::unique_function<void(Delivery)>;

  explicit Linker(DeviceLoader &Loader);
  ~Linker();

  Library &open(LoadSite Site);
  /// Unloads its variants. No lookup in it may be pending.
  void close(Library &Owner);

  /// Gets a variant of \p Kernel from \p Produce, binds it to the original's
  /// device variables, loads it, and gives \p Done its handle.
  void link(Library &Owner, llvm::StringRef Kernel, Producer Produce,
            llvm::unique_function<void(llvm::Expected<uint64_t>)> Done);

private:
  struct State;
  std::unique_ptr<State> Self;
};

} // namespace hone

#endif
