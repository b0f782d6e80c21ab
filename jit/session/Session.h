// Gets variants onto the GPU in the background: from the disk cache if they are
// there, and otherwise from the worker.

#ifndef HONE_JIT_SESSION_SESSION_H
#define HONE_JIT_SESSION_SESSION_H

#include "jit/session/DiskCache.h"
#include "jit/session/Linker.h"
#include "jit/session/TaskThread.h"
#include "jit/session/Worker.h"

namespace hone {

/// What became of a request.
struct Answer {
  uint64_t Handle = 0;             ///< The loader's; 0 if there is no variant.
  std::string Reason;              ///< Why not.
  std::optional<Variant> Compiled; ///< Without its code.
  bool FromCache = false;
  bool WorkerFailed = false;
};

/// Loads, cache reads and callbacks run on the thread that it is given, and so
/// must its own calls, apart from stop and abandon. Compiles wait on a second
/// thread, so that a cached variant never queues behind one.
class Session {
public:
  /// The variants of one code object on one device. They are unloaded when the
  /// last reference goes, on any thread.
  class Library;

  struct Request {
    CompileRequest What;
    /// Called if the answer will take a compile.
    llvm::unique_function<void()> OnMiss;
    llvm::unique_function<void(Answer)> OnAnswer;
  };

  Session(TaskThread &Home, DeviceLoader &Loader, DiskCache &Cache,
          WorkerLimits Limits, std::function<void(llvm::Error)> OnCacheError);

  std::shared_ptr<Library> open(LoadSite Site);
  void request(std::shared_ptr<Library> Owner, Request Wanted);

  /// Ends the worker and its thread. Pending requests get no answer.
  void stop();
  /// For a forked child.
  void abandon() { Compiler.abandon(); }

  uint64_t compiles() const { return Compiles; }
  uint64_t cacheHits() const { return CacheHits; }

  /// The name of the cache entry for a request.
  static std::string entryName(const Image &Original,
                               const CompileRequest &What);

private:
  struct Job;

  void produce(const std::shared_ptr<Job> &Work, Linker::Delivery Deliver);
  bool readCache(Job &Work);
  void compile(Job &Work);
  void awaitClaim(const Job &Work);
  void stopWorkerIfIdle();

  TaskThread &Home;
  DeviceLoader &Loader;
  DiskCache &Cache;
  WorkerLimits Limits;
  std::function<void(llvm::Error)> OnCacheError;
  std::optional<Linker> Orc; ///< Made on first use.
  std::atomic<uint64_t> Compiles = 0, CacheHits = 0;

  Worker Compiler;
  unsigned FailuresInARow = 0;
  TaskThread CompileThread{"hone-compile"};
};

} // namespace hone

#endif
