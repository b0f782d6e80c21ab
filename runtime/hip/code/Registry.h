// Ties the handles that launches name to kernels in loaded code objects. Names
// are not enough: static kernels of two files can share one.

#ifndef HONE_RUNTIME_HIP_CODE_REGISTRY_H
#define HONE_RUNTIME_HIP_CODE_REGISTRY_H

#include "runtime/core/HandleTable.h"
#include "runtime/hip/launch/Kernel.h"
#include <forward_list>

namespace hone {

/// Thread-safe. Registration runs under the dynamic loader's lock, so this
/// one's is never held across a call into HIP or the loader.
class Registry {
  struct Binary;

public:
  /// A host stub or a hipFunction_t.
  struct Handle {
    struct Binding {
      unsigned Device;
      Kernel *Target;
      std::unique_ptr<const Binding> Next;
    };

    Kernel *on(unsigned Device) const {
      for (const Binding *B = Bindings.load(std::memory_order_acquire); B;
           B = B->Next.get())
        if (B->Device == Device)
          return B->Target;
      return nullptr;
    }
    bool isFunction() const { return Key != Stub; }
    ~Handle() { delete Bindings.load(); }

    const void *Key;
    const void *Stub; ///< Null for a function from a module.
    Binary *Owner;
    const char *Symbol;
    unsigned Device = 0; ///< A function's.
    std::atomic<bool> IsEnabled = true;
    std::atomic<const Binding *> Bindings = nullptr;
  };

  explicit Registry(Runtime &Hone) : Hone(Hone) {}

  /// \p Key is HIP's handle for the fat binary, or the module.
  void addFatBinary(const void *Key, const void *Bundle);
  void addStub(const void *Key, const void *Stub, const char *Symbol);
  /// \p Constant is its symbol if it is a `__constant__` one, and else null.
  void addVariable(const void *Key, const void *Shadow, const char *Constant);
  void addModule(const void *Key, std::shared_ptr<DeviceCode> Code);
  void addModuleFunction(const void *Key, hipFunction_t Function,
                         llvm::StringRef Symbol);
  void addStubFunction(const void *Stub, hipFunction_t Function,
                       unsigned Device);
  /// Returns the kernels that were launched from it.
  std::vector<std::shared_ptr<Kernel>> remove(const void *Key);

  /// Takes no lock.
  Handle *find(const void *Key) const { return Handles.find(Key); }
  /// Makes HIP load the kernel on \p Device. Null if it cannot run there.
  Kernel *bind(Handle &Named, unsigned Device);
  void setEnabled(Handle &Named, bool Enabled);
  std::vector<std::shared_ptr<Kernel>> kernels() const;
  /// Null for what is no registered `__constant__` variable.
  std::shared_ptr<ConstantVariable> constantOf(const void *Shadow) const;
  /// Such a variable may change unseen from now on.
  void loseConstant(const void *Shadow) const;
  /// \p Info describes a kernel of \p Code, and must outlive the result.
  KernelConstants constantsOf(const DeviceCode &Code,
                              const KernelInfo &Info) const;

private:
  struct Residence {
    std::shared_ptr<DeviceCode> Code;
    llvm::StringMap<std::shared_ptr<Kernel>> Kernels;
  };
  struct Binary {
    const void *Bundle = nullptr;
    std::vector<const void *> Variables; ///< By their shadows on the host.
    llvm::StringMap<std::shared_ptr<ConstantVariable>> Constants;
    std::forward_list<Handle> Handles;
    std::forward_list<std::string> Symbols; ///< Of a module's functions.
    std::map<unsigned, Residence> Devices;
  };

  void addHandle(Binary &Owner, const void *Key, const void *Stub,
                 const char *Symbol, unsigned Device = 0);
  llvm::Expected<LoadedObject> locate(const Handle &Named, unsigned Device,
                                      const llvm::DenseSet<uint64_t> &Older);
  uint64_t agentOf(unsigned Device);

  Runtime &Hone;
  HandleTable<Handle> Handles;
  mutable std::mutex Lock;
  std::map<const void *, Binary> Binaries;
  llvm::DenseSet<uint64_t> Claimed; ///< Executables whose binary is known.
  llvm::DenseMap<const void *, std::shared_ptr<ConstantVariable>> Variables;
  std::map<unsigned, uint64_t> Agents;
};

} // namespace hone

#endif
