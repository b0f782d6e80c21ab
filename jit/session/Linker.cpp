#include "jit/session/Linker.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/Layer.h"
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

using Responsibility = std::unique_ptr<MaterializationResponsibility>;

void giveUp(MaterializationResponsibility &R, Error Cause) {
  R.getExecutionSession().reportError(std::move(Cause));
  R.failMaterialization();
}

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

/// Loads linked code objects, each named after its kernel, onto the GPU.
class GpuLayer : public ObjectLayer, private ResourceManager {
public:
  GpuLayer(ExecutionSession &Session, DeviceLoader &Loader)
      : ObjectLayer(Session), Loader(Loader) {
    Session.registerResourceManager(*this);
  }
  ~GpuLayer() override {
    getExecutionSession().deregisterResourceManager(*this);
  }

  void emit(Responsibility R, std::unique_ptr<MemoryBuffer> Object) override {
    if (Error Problem = load(*R, *Object))
      giveUp(*R, std::move(Problem));
  }

  DenseMap<JITDylib *, unsigned> Devices;

private:
  Error load(MaterializationResponsibility &R, const MemoryBuffer &Object) {
    auto Code = Loader.load(Devices.lookup(&R.getTargetJITDylib()),
                            Object.getBuffer(), Object.getBufferIdentifier());
    if (!Code)
      return inContext("the variant did not load", Code.takeError());
    auto [Name, Flags] = *R.getSymbols().begin();
    ExecutorAddr Handle((*Code)->handle());
    HONE_TRY(R.withResourceKeyDo(
        [&](ResourceKey Key) { Resident[Key].push_back(std::move(*Code)); }));
    HONE_TRY(R.notifyResolved({{Name, {Handle, Flags}}}));
    return R.notifyEmitted({});
  }

  Error handleRemoveResources(JITDylib &, ResourceKey Key) override {
    Resident.erase(Key);
    return Error::success();
  }

  void handleTransferResources(JITDylib &, ResourceKey To,
                               ResourceKey From) override {
    auto Moved = std::move(Resident[From]);
    Resident.erase(From);
    llvm::move(Moved, std::back_inserter(Resident[To]));
  }

  DeviceLoader &Loader;
  DenseMap<ResourceKey, std::vector<std::unique_ptr<DeviceLoader::Loaded>>>
      Resident;
};

Expected<std::string> bindGlobals(JITDylib &Owner, const Variant &Code) {
  std::vector<uint64_t> Addresses;
  for (const std::string &Name : Code.Globals) {
    auto Symbol = Owner.getExecutionSession().lookup({&Owner}, Name);
    if (!Symbol)
      return Symbol.takeError();
    Addresses.push_back(Symbol->getAddress().getValue());
  }
  return Code.bind(Addresses);
}

class VariantUnit : public MaterializationUnit {
public:
  VariantUnit(const SymbolStringPtr &Name, StringRef Kernel,
              Linker::Producer Produce, ObjectLayer &Layer)
      : MaterializationUnit({{{Name, JITSymbolFlags::Exported}}, nullptr}),
        Kernel(Kernel), Produce(std::move(Produce)), Layer(Layer) {}

  StringRef getName() const override { return Kernel; }

  void materialize(Responsibility R) override {
    Produce([R = std::move(R), Kernel = Kernel,
             &Layer = Layer](Expected<Variant> Code) mutable {
      if (!Code)
        return giveUp(*R, Code.takeError());
      auto Bound = bindGlobals(R->getTargetJITDylib(), *Code);
      if (!Bound)
        return giveUp(*R, Bound.takeError());
      Layer.emit(std::move(R), MemoryBuffer::getMemBuffer(*Bound, Kernel));
    });
  }

private:
  void discard(const JITDylib &, const SymbolStringPtr &) override {}

  std::string Kernel;
  Linker::Producer Produce;
  ObjectLayer &Layer;
};

} // namespace

// Nothing runs in the executor. This one needs no target for the host's code,
// and every LLVM that Hone supports has it.
struct Linker::State {
  explicit State(DeviceLoader &Loader)
      : Session(cantFail(SelfExecutorProcessControl::Create(
            nullptr, std::make_unique<InPlaceTaskDispatcher>()))),
        Layer(Session, Loader) {
    Session.setErrorReporter(
        [this](Error Cause) { LastFailure = toString(std::move(Cause)); });
  }

  ExecutionSession Session;
  GpuLayer Layer;
  uint64_t Serial = 0;
  /// ORC tells a failed lookup which symbols failed, but not why.
  std::string LastFailure;
};

Linker::Linker(DeviceLoader &Loader) : Self(std::make_unique<State>(Loader)) {}

Linker::~Linker() { consumeError(Self->Session.endSession()); }

Linker::Library &Linker::open(LoadSite Site) {
  JITDylib &Owner = Self->Session.createBareJITDylib(utostr(++Self->Serial));
  Self->Layer.Devices[&Owner] = Site.Device;
  Owner.addGenerator(std::make_unique<GlobalsGenerator>(std::move(Site)));
  return Owner;
}

void Linker::close(Library &Owner) {
  Self->Layer.Devices.erase(&Owner);
  consumeError(Self->Session.removeJITDylib(Owner));
  Self->Session.getSymbolStringPool()->clearDeadEntries();
}

void Linker::link(Library &Owner, StringRef Kernel, Producer Produce,
                  unique_function<void(Expected<uint64_t>)> Done) {
  SymbolStringPtr Name =
      Self->Session.intern(formatv("{0} {1}", Kernel, ++Self->Serial).str());
  if (Error Problem = Owner.define(std::make_unique<VariantUnit>(
          Name, Kernel, std::move(Produce), Self->Layer)))
    return Done(std::move(Problem));
  Self->Session.lookup(
      LookupKind::Static, makeJITDylibSearchOrder(&Owner),
      SymbolLookupSet(Name), SymbolState::Ready,
      [this, Done = std::move(Done)](Expected<SymbolMap> Found) mutable {
        if (errorToBool(Found.takeError()))
          return Done(createStringError(Self->LastFailure));
        Done(Found->begin()->second.getAddress().getValue());
      },
      NoDependenciesToRegister);
}

} // namespace hone
