#include "jit/model/Support.h"
#include "jit/session/Layers.h"
#include "llvm/ADT/StringExtras.h"
#if __has_include("llvm/ExecutionEngine/Orc/AbsoluteSymbols.h")
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#endif
#if __has_include("llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h")
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#endif

using namespace llvm;
using namespace llvm::orc;

namespace hone {
namespace {

/// Runs ORC's tasks on the home thread. LLVM's own dispatchers start threads
/// that would take the application's signals.
class HomeDispatcher : public TaskDispatcher {
public:
  explicit HomeDispatcher(TaskThread &Home) : Home(Home) {}

  void dispatch(std::unique_ptr<Task> Work) override {
    Home.post([Work = std::move(Work)] { Work->run(); });
  }
  void shutdown() override {}

private:
  TaskThread &Home;
};

/// Defines the original's device variables, at their addresses on the device.
class GlobalsGenerator : public DefinitionGenerator {
public:
  explicit GlobalsGenerator(LoadSite Site) : Site(std::move(Site)) {}

  Error tryToGenerate(LookupState &, LookupKind, JITDylib &Owner,
                      JITDylibLookupFlags,
                      const SymbolLookupSet &Wanted) override {
    const auto &Defined = Site.Original->Object.symbols();
    SymbolMap Found;
    for (const auto &[Name, Flags] : Wanted) {
      auto Symbol = Defined.find(*Name);
      if (Symbol == Defined.end())
        return failure("the code object has no symbol for '{0}'", *Name);
      Found[Name] = {ExecutorAddr(Symbol->second.Address + Site.LoadDelta),
                     JITSymbolFlags::Exported};
    }
    return Owner.define(absoluteSymbols(std::move(Found)));
  }

private:
  LoadSite Site;
};

class VariantUnit : public MaterializationUnit {
public:
  VariantUnit(const SymbolStringPtr &Name, VariantJob Job, CacheLayer &First)
      : MaterializationUnit({{{Name, JITSymbolFlags::Exported}}, nullptr}),
        Job(std::move(Job)), First(First) {}

  StringRef getName() const override { return Job.Wanted.What.Spec.Kernel; }

  void materialize(std::unique_ptr<MaterializationResponsibility> R) override {
    Job.Promise = std::move(R);
    First.emit(std::make_unique<VariantJob>(std::move(Job)));
  }

private:
  void discard(const JITDylib &, const SymbolStringPtr &) override {}

  VariantJob Job;
  CacheLayer &First;
};

std::optional<CompileReply> readReply(const DiskCache &Cache, StringRef Key) {
  auto Entry = expectedToOptional(Cache.read(Key));
  if (!Entry)
    return std::nullopt;
  return expectedToOptional(CompileReply::fromMessage(std::move(*Entry)));
}

} // namespace

void VariantJob::fail(VariantError::Kind Cause, std::string Text) {
  Owner->Failures.try_emplace(*Promise->getSymbols().begin()->first, Cause,
                              std::move(Text), Result.FromCache);
  Promise->failMaterialization();
}

bool VariantJob::readFrom(Session::Context &Shared) {
  std::optional<CompileReply> Stored = readReply(Shared.Cache, Result.Key);
  if (!Stored)
    return false;
  Result.Reply = std::move(*Stored);
  Shared.CacheHits += Wanted.What.isForVariant();
  return Result.FromCache = true;
}

// Nothing runs in the executor. This one needs no target for the host's code,
// and every LLVM that Hone supports has it.
struct Session::Stack {
  explicit Stack(Context &Shared)
      : Core(cantFail(SelfExecutorProcessControl::Create(
            nullptr, std::make_unique<HomeDispatcher>(Shared.Home)))),
        Load(Core, Shared.Loader), Compile(Shared, Load),
        Cache(Shared, Load, Compile) {}
  ~Stack() { consumeError(Core.endSession()); }

  ExecutionSession Core;
  LoadLayer Load;
  CompileLayer Compile;
  CacheLayer Cache;
  uint64_t Libraries = 0;
};

Session::Session(TaskThread &Home, DeviceLoader &Loader, DiskCache &Cache,
                 WorkerLimits Limits, std::function<void(Error)> OnCacheError)
    : Shared{Home, Loader, Cache, Limits, std::move(OnCacheError)} {}

Session::~Session() {
  stop();
  delete Orc.load();
}

std::string Session::entryName(const Image &Original,
                               const CompileRequest &What) {
  const CodeObject &Object = Original.Object;
  if (What.WantsCheckKernel)
    return DiskCache::nameFor(EntryKind::Variant,
                              What.Spec.Kernel + Object.targetId());
  const KernelMetadata *Kernel = Object.kernel(What.Spec.Kernel);
  return DiskCache::nameFor(
      EntryKind::Variant,
      formatv("{0} {1} {2} {3} {4}", Original.identity(), Object.version(),
              Object.symbols().size(),
              toJsonText(Kernel ? Kernel->Used : Resources()),
              toJsonText(What)));
}

std::shared_ptr<Session::Library> Session::open(LoadSite Site) {
  if (!Orc)
    Orc = new Stack(Shared);
  ExecutionSession &Core = Orc.load()->Core;
  JITDylib &Dylib = Core.createBareJITDylib(utostr(++Orc.load()->Libraries));
  Dylib.addGenerator(std::make_unique<GlobalsGenerator>(Site));
  auto Close = [&Core, &Home = Shared.Home](Library *Closed) {
    Home.post([&Core, Closed = std::unique_ptr<Library>(Closed)] {
      consumeError(Core.removeJITDylib(Closed->Dylib));
      Core.getSymbolStringPool()->clearDeadEntries();
    });
  };
  return {new Library{std::move(Site), Dylib}, Close};
}

void Session::request(std::shared_ptr<Library> Owner, Request Wanted,
                      OnAnswer Done) {
  Stack &Layers = *Orc.load();
  std::string Key = entryName(*Owner->Site.Original, Wanted.What);
  SymbolStringPtr Name = Layers.Core.intern(Key);
  // If the symbol is there already, the lookup joins the earlier request.
  consumeError(Owner->Dylib.define(std::make_unique<VariantUnit>(
      Name, VariantJob{Owner, std::move(Wanted), {Key, nullptr, {}}},
      Layers.Cache)));
  auto Order = makeJITDylibSearchOrder(&Owner->Dylib);
  Layers.Core.lookup(
      LookupKind::Static, Order, SymbolLookupSet(Name), SymbolState::Ready,
      [Owner = std::move(Owner), Key,
       Done = std::move(Done)](Expected<SymbolMap> Found) mutable {
        if (Found)
          return Done(
              *Found->begin()->second.getAddress().toPtr<ResidentVariant *>());
        auto Known = Owner->Failures.try_emplace(
            Key, VariantError::Kind::NotLoaded, toString(Found.takeError()));
        Done(make_error<VariantError>(Known.first->second));
      },
      NoDependenciesToRegister);
}

void Session::amend(std::string Key,
                    unique_function<void(CompileReply &)> Change) {
  Shared.Home.post(
      [this, Key = std::move(Key), Change = std::move(Change)]() mutable {
        std::optional<CompileReply> Stored = readReply(Shared.Cache, Key);
        // A difference that any process has found stands.
        if (!Stored || Stored->HasSameBits == false)
          return;
        Change(*Stored);
        Shared.OnCacheError(Shared.Cache.write(Key, Stored->toMessage()));
      });
}

void Session::stop() {
  if (Stack *Layers = Orc)
    Layers->Compile.stop();
}

void Session::abandon() {
  if (Stack *Layers = Orc)
    Layers->Compile.abandon();
}

} // namespace hone
