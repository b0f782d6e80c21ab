// The ORC session that gets variants onto the GPU in the background. It has a
// JITDylib for each code object on each device. A variant's symbol there is the
// name of its cache entry, so ORC joins requests that are equal. Layers.h has
// the way from a lookup to loaded code.

#ifndef HONE_JIT_SESSION_SESSION_H
#define HONE_JIT_SESSION_SESSION_H

#include "jit/session/DiskCache.h"
#include "jit/session/Image.h"
#include "jit/session/TaskThread.h"
#include "jit/session/Worker.h"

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

/// A variant on a GPU: what its symbol resolves to. It lives as long as its
/// library.
struct ResidentVariant {
  std::string Key;
  std::unique_ptr<DeviceLoader::Loaded> Code;
  CompileReply Reply; ///< Has a result, but not its code object.
  bool FromCache = false;
};

/// Why a request gave no variant.
class VariantError : public llvm::ErrorInfo<VariantError> {
public:
  enum class Kind : uint8_t {
    Refused,      ///< By the compiler, in this run or an earlier one.
    WorkerFailed, ///< The compiler's process crashed, hung or did not start.
    NotLoaded
  };

  VariantError(Kind Cause, std::string Text, bool FromCache = false)
      : Cause(Cause), Text(std::move(Text)), FromCache(FromCache) {}

  void log(llvm::raw_ostream &OS) const override { OS << Text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  static inline char ID;
  Kind Cause;
  std::string Text;
  bool FromCache;
};

/// Cache reads, loads and callbacks run on the home thread, and open and
/// request must be called there. Compiles wait on threads of their own, so that
/// a cached variant never queues behind one.
class Session {
public:
  /// The variants of one code object on one device. They are unloaded when the
  /// last reference goes, on any thread.
  struct Library;

  struct Request {
    CompileRequest What;
    /// Of the compiles that are waiting, the one with the highest goes first.
    double Priority = 0;
    /// Called if the answer will take a compile.
    llvm::unique_function<void()> OnMiss = [] {};
  };
  /// An error is a VariantError.
  using OnAnswer =
      llvm::unique_function<void(llvm::Expected<const ResidentVariant &>)>;

  /// What the layers share.
  struct Context {
    TaskThread &Home;
    DeviceLoader &Loader;
    DiskCache &Cache;
    WorkerLimits Limits;
    std::function<void(llvm::Error)> OnCacheError;
    /// The requests for variants that a worker, or the cache, has answered.
    std::atomic<uint64_t> Compiles = 0, CacheHits = 0;
  };

  Session(TaskThread &Home, DeviceLoader &Loader, DiskCache &Cache,
          WorkerLimits Limits, std::function<void(llvm::Error)> OnCacheError);
  /// The home thread must have stopped.
  ~Session();

  std::shared_ptr<Library> open(LoadSite Site);
  void request(std::shared_ptr<Library> Owner, Request Wanted, OnAnswer Done);
  /// Lets \p Change add to a variant's cache entry what its check has shown.
  /// Any thread may call this.
  void amend(std::string Key,
             llvm::unique_function<void(CompileReply &)> Change);

  /// Ends the workers and their threads. Pending requests get no answer.
  void stop();
  /// For a forked child: lets go of the parent's workers.
  void abandon();

  uint64_t compiles() const { return Shared.Compiles; }
  uint64_t cacheHits() const { return Shared.CacheHits; }

  /// The name of the cache entry for a request.
  static std::string entryName(const Image &Original,
                               const CompileRequest &What);

private:
  struct Stack;

  Context Shared;
  std::atomic<Stack *> Orc = nullptr; ///< Owned, and made by the first open.
};

} // namespace hone

#endif
