#include "runtime/hip/code/Registry.h"
#include "jit/model/Support.h"
#include "runtime/hip/Runtime.h"

using namespace llvm;

namespace hone {

void Registry::addHandle(Binary &Owner, const void *Key, const void *Stub,
                         const char *Symbol, unsigned Device) {
  // As in HIP, the first file that registers a template's stub owns it.
  if (Key && !Handles.find(Key))
    Handles.set(
        Key, &Owner.Handles.emplace_front(Key, Stub, &Owner, Symbol, Device));
}

void Registry::addFatBinary(const void *Key, const void *Bundle) {
  std::lock_guard Held(Lock);
  Binaries[Key].Bundle = Bundle;
}

void Registry::addStub(const void *Key, const void *Stub, const char *Symbol) {
  std::lock_guard Held(Lock);
  addHandle(Binaries[Key], Stub, Stub, Symbol);
}

void Registry::addVariable(const void *Key, const void *Shadow,
                           const char *Constant) {
  std::lock_guard Held(Lock);
  // One that several files define, such as a template's, belongs to the first.
  auto [Entry, IsNew] = Variables.try_emplace(Shadow);
  if (!IsNew)
    return;
  Binaries[Key].Variables.push_back(Shadow);
  if (!Constant)
    return;
  // Under -fgpu-rdc, several shadows may name one variable.
  auto &Named = Binaries[Key].Constants[Constant];
  Entry->second = Named = Named ? Named : std::make_shared<ConstantVariable>();
}

std::shared_ptr<ConstantVariable>
Registry::constantOf(const void *Shadow) const {
  std::lock_guard Held(Lock);
  return Variables.lookup(Shadow);
}

void Registry::loseConstant(const void *Shadow) const {
  if (auto Variable = constantOf(Shadow))
    Variable->lose();
}

KernelConstants Registry::constantsOf(const DeviceCode &Code,
                                      const KernelInfo &Info) const {
  KernelConstants Found{&Info, {}};
  if (Info.Constants.empty())
    return Found;
  std::lock_guard Held(Lock);
  auto Owner = find_if(Binaries, [&](const auto &Entry) {
    auto Place = Entry.second.Devices.find(Code.device());
    return Place != Entry.second.Devices.end() &&
           Place->second.Code.get() == &Code;
  });
  for (const ConstantSlot &Constant : Info.Constants) {
    auto Variable = Owner == Binaries.end()
                        ? nullptr
                        : Owner->second.Constants.lookup(Constant.Symbol);
    Found.Mirrors.push_back(Variable ? Variable->on(Code.device()) : nullptr);
  }
  return Found;
}

void Registry::addModule(const void *Key, std::shared_ptr<DeviceCode> Code) {
  std::lock_guard Held(Lock);
  Claimed.insert(Code->loaded().Executable);
  unsigned Device = Code->device();
  Binaries[Key].Devices[Device].Code = std::move(Code);
}

void Registry::addModuleFunction(const void *Key, hipFunction_t Function,
                                 StringRef Symbol) {
  std::lock_guard Held(Lock);
  auto Found = Binaries.find(Key);
  if (Found == Binaries.end() || Found->second.Devices.empty() ||
      Handles.find(Function))
    return;
  Binary &Owner = Found->second;
  addHandle(Owner, Function, nullptr,
            Owner.Symbols.emplace_front(Symbol).c_str(),
            Owner.Devices.begin()->first);
}

void Registry::addStubFunction(const void *Stub, hipFunction_t Function,
                               unsigned Device) {
  std::lock_guard Held(Lock);
  if (const Handle *Named = Handles.find(Stub))
    addHandle(*Named->Owner, Function, Stub, Named->Symbol, Device);
}

std::vector<std::shared_ptr<Kernel>> Registry::remove(const void *Key) {
  std::unique_lock Held(Lock);
  auto Node = Binaries.extract(Key);
  if (!Node)
    return {};
  for (const Handle &Named : Node.mapped().Handles)
    Handles.set(Named.Key, nullptr);
  for (const void *Shadow : Node.mapped().Variables)
    Variables.erase(Shadow);
  for (const auto &[Device, Place] : Node.mapped().Devices)
    Claimed.erase(Place.Code->loaded().Executable);
  Held.unlock();

  std::vector<std::shared_ptr<Kernel>> Removed;
  for (const auto &[Device, Place] : Node.mapped().Devices) {
    Place.Code->detach();
    for (const auto &Entry : Place.Kernels)
      Removed.push_back(Entry.second);
  }
  return Removed;
}

uint64_t Registry::agentOf(unsigned Device) {
  std::unique_lock Held(Lock);
  if (uint64_t Known = Agents[Device])
    return Known;
  Held.unlock();
  uint64_t Agent = agentOfDevice(Device);
  Held.lock();
  return Agents[Device] = Agent;
}

/// The code object is certainly loaded, so it is the one that is left when all
/// that it cannot be are ruled out. HIP loads a file at its first use, which
/// has just been made, unless that was through a variable or a graph.
Expected<LoadedObject> Registry::locate(const Handle &Named, unsigned Device,
                                        const DenseSet<uint64_t> &Older) {
  std::vector<LoadedObject> Candidates = loadedObjects(Named.Symbol);
  auto Prefer = [&](function_ref<bool(const LoadedObject &)> Fits) {
    if (Candidates.size() > 1 && any_of(Candidates, Fits))
      erase_if(Candidates, std::not_fn(Fits));
  };
  Prefer([&](auto &One) { return One.isPartOf(Named.Owner->Bundle); });
  if (areOnSeveralAgents(Candidates)) {
    uint64_t Agent = agentOf(Device);
    erase_if(Candidates, [&](auto &One) { return One.Agent != Agent; });
  }
  if (Candidates.size() > 1 && !Named.Owner->Variables.empty()) {
    uint64_t Home = executableOfVariable(Named.Owner->Variables.back(), Device);
    Prefer([&](auto &One) { return One.Executable == Home; });
  }
  Prefer([&](auto &One) { return !Older.contains(One.Executable); });
  std::lock_guard Held(Lock);
  Prefer([&](auto &One) { return !Claimed.contains(One.Executable); });
  if (Candidates.empty())
    return failure("HSA's loader does not list its code object");
  if (Candidates.size() > 1)
    return failure("several compressed code objects have a kernel of its name");
  return Candidates[0];
}

Kernel *Registry::bind(Handle &Named, unsigned Device) {
  if (Named.isFunction() && Named.Device != Device)
    return nullptr;
  std::unique_lock Held(Lock);
  bool IsLocated = Named.Owner->Devices.count(Device);
  Held.unlock();

  DenseSet<uint64_t> Older;
  if (!IsLocated)
    Older = loadedExecutables();
  auto *Function = static_cast<hipFunction_t>(const_cast<void *>(Named.Key));
  if (!Named.isFunction())
    if (DeviceScope Scope(Device);
        !succeeded(hip().hipGetFuncBySymbol(&Function, Named.Stub)))
      return nullptr;
  Hone.start();
  std::shared_ptr<DeviceCode> Code;
  if (!IsLocated)
    Code = std::make_shared<DeviceCode>(Device, locate(Named, Device, Older));

  Held.lock();
  if (Kernel *Bound = Named.on(Device))
    return Bound;
  Residence &Place = Named.Owner->Devices[Device];
  if (!Place.Code) {
    Place.Code = std::move(Code);
    Claimed.insert(Place.Code->loaded().Executable);
  }
  std::shared_ptr<Kernel> &Target = Place.Kernels[Named.Symbol];
  if (!Target)
    Target = std::make_shared<Kernel>(Hone, Place.Code, Named.Symbol, Function);
  if (!Named.IsEnabled)
    Target->setEnabled(false);
  Named.Bindings = new Handle::Binding{
      Device, Target.get(),
      std::unique_ptr<const Handle::Binding>(Named.Bindings)};
  return Target.get();
}

void Registry::setEnabled(Handle &Named, bool Enabled) {
  std::lock_guard Held(Lock);
  Named.IsEnabled = Enabled;
  for (const auto &[Device, Place] : Named.Owner->Devices)
    if (auto Target = Place.Kernels.lookup(Named.Symbol))
      Target->setEnabled(Enabled);
}

std::vector<std::shared_ptr<Kernel>> Registry::kernels() const {
  std::lock_guard Held(Lock);
  std::vector<std::shared_ptr<Kernel>> All;
  for (const auto &[Key, Owner] : Binaries)
    for (const auto &[Device, Place] : Owner.Devices)
      for (const auto &Entry : Place.Kernels)
        All.push_back(Entry.second);
  return All;
}

} // namespace hone
