#include "jit/model/Support.h"
#include "jit/session/Layers.h"

using namespace llvm;
using namespace llvm::orc;

namespace hone {

LoadLayer::LoadLayer(ExecutionSession &Orc, DeviceLoader &Loader)
    : Orc(Orc), Loader(Loader) {
  Orc.registerResourceManager(*this);
}

LoadLayer::~LoadLayer() { Orc.deregisterResourceManager(*this); }

void LoadLayer::emit(std::unique_ptr<VariantJob> Job) {
  const CompileReply &Reply = Job->Result.Reply;
  if (!Reply.Result && !Reply.Launch)
    return Job->fail(VariantError::Kind::Refused, Reply.Refusal);
  SymbolLookupSet Wanted;
  if (Reply.Result)
    for (const std::string &Name : Reply.Result->Globals)
      Wanted.add(Orc.intern(Name));
  auto Order = makeJITDylibSearchOrder(&Job->Owner->Dylib);
  Orc.lookup(
      LookupKind::Static, Order, std::move(Wanted), SymbolState::Ready,
      [this, Job = std::move(Job)](Expected<SymbolMap> Globals) {
        if (Error Problem = load(*Job, std::move(Globals)))
          Job->fail(VariantError::Kind::NotLoaded,
                    "the variant did not load: " +
                        toString(std::move(Problem)));
      },
      NoDependenciesToRegister);
}

Error LoadLayer::load(VariantJob &Job, Expected<SymbolMap> Globals) {
  if (!Globals)
    return Globals.takeError();
  // A footprint has nothing to load.
  if (std::optional<Variant> &Code = Job.Result.Reply.Result) {
    SmallVector<uint64_t> Addresses;
    for (const std::string &Name : Code->Globals)
      Addresses.push_back((*Globals)[Orc.intern(Name)].getAddress().getValue());
    std::string Bound;
    HONE_TRY(Code->bind(Addresses).moveInto(Bound));
    std::string().swap(Code->Object);
    HONE_TRY(
        Loader.load(Job.Owner->Site.Device, Bound, Job.Wanted.What.Spec.Kernel)
            .moveInto(Job.Result.Code));
  }

  ExecutorAddr Address;
  HONE_TRY(Job.Promise->withResourceKeyDo([&](ResourceKey Key) {
    Address = ExecutorAddr::fromPtr(
        &Resident[Key].emplace_back(std::move(Job.Result)));
  }));
  auto [Name, Flags] = *Job.Promise->getSymbols().begin();
  HONE_TRY(Job.Promise->notifyResolved({{Name, {Address, Flags}}}));
  return Job.Promise->notifyEmitted({});
}

Error LoadLayer::handleRemoveResources(JITDylib &, ResourceKey Key) {
  Resident.erase(Key);
  return Error::success();
}

void LoadLayer::handleTransferResources(JITDylib &, ResourceKey To,
                                        ResourceKey From) {
  if (auto Moved = Resident.extract(From))
    Resident[To].splice(Resident[To].end(), Moved.mapped());
}

} // namespace hone
