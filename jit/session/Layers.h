// The layers that materialize a variant's symbol. Each does one thing, and
// hands the job on:
//
//   CacheLayer --- hit ----------------------> LoadLayer
//        `-------- miss --> CompileLayer ------^

#ifndef HONE_JIT_SESSION_LAYERS_H
#define HONE_JIT_SESSION_LAYERS_H

#include "jit/session/Session.h"
#include "llvm/ExecutionEngine/Orc/Core.h"
#include <deque>
#include <list>

namespace hone {

struct Session::Library {
  const LoadSite Site;
  llvm::orc::JITDylib &Dylib;
  /// ORC tells a failed lookup which symbols failed, but not why.
  llvm::StringMap<VariantError> Failures{};
};

/// One variant on its way through the layers.
struct VariantJob {
  /// Makes every lookup of the variant fail. For the home thread.
  void fail(VariantError::Kind Cause, std::string Text);
  /// Takes the reply from \p Shared's cache, if a usable one is there.
  bool readFrom(Session::Context &Shared);

  std::shared_ptr<Session::Library> Owner;
  Session::Request Wanted;
  ResidentVariant Result;
  std::unique_ptr<llvm::orc::MaterializationResponsibility> Promise{};
};

/// Binds a variant to the original's device variables, and loads it. It stays
/// on the GPU until its resource tracker is removed. For the home thread.
class LoadLayer : private llvm::orc::ResourceManager {
public:
  LoadLayer(llvm::orc::ExecutionSession &Orc, DeviceLoader &Loader);
  ~LoadLayer() override;

  /// A job whose reply is a refusal fails here.
  void emit(std::unique_ptr<VariantJob> Job);

private:
  llvm::Error load(VariantJob &Job,
                   llvm::Expected<llvm::orc::SymbolMap> Globals);
  llvm::Error handleRemoveResources(llvm::orc::JITDylib &,
                                    llvm::orc::ResourceKey Key) override;
  void handleTransferResources(llvm::orc::JITDylib &, llvm::orc::ResourceKey To,
                               llvm::orc::ResourceKey From) override;

  llvm::orc::ExecutionSession &Orc;
  DeviceLoader &Loader;
  std::map<llvm::orc::ResourceKey, std::list<ResidentVariant>> Resident;
};

/// Has worker processes compile the jobs, by priority, and stores their replies
/// in the cache. A further worker starts only while a core is idle.
class CompileLayer {
public:
  CompileLayer(Session::Context &Shared, LoadLayer &Next);

  void emit(std::unique_ptr<VariantJob> Job);
  /// As those of Session.
  void stop();
  void abandon();

private:
  /// A worker, and the thread that waits for it.
  struct Client {
    explicit Client(WorkerLimits Limits) : Compiler(Limits) {}

    Worker Compiler;
    uint64_t Served = 0;
    bool IsBusy = false; ///< Under the lock, like Key.
    std::string Key;     ///< Of the job that it has.
    TaskThread Thread{"hone-compile"};
  };

  std::unique_ptr<VariantJob> takeJob(Client &For);
  void serve(Client &Own);
  llvm::Error compile(Client &Own, VariantJob &Job);

  Session::Context &Shared;
  LoadLayer &Next;
  std::atomic<unsigned> FailuresInARow = 0;
  std::mutex Lock;
  std::vector<std::unique_ptr<VariantJob>> Waiting; ///< By priority.
  std::deque<Client> Clients;
};

/// Answers from the disk cache where it can. For the home thread.
class CacheLayer {
public:
  CacheLayer(Session::Context &Shared, LoadLayer &OnHit, CompileLayer &OnMiss)
      : Shared(Shared), OnHit(OnHit), OnMiss(OnMiss) {}

  void emit(std::unique_ptr<VariantJob> Job) {
    if (Job->readFrom(Shared))
      return OnHit.emit(std::move(Job));
    Job->Wanted.OnMiss();
    OnMiss.emit(std::move(Job));
  }

private:
  Session::Context &Shared;
  LoadLayer &OnHit;
  CompileLayer &OnMiss;
};

} // namespace hone

#endif
