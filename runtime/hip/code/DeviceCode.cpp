#include "runtime/hip/code/DeviceCode.h"

using namespace llvm;

namespace hone {

DeviceCode::DeviceCode(unsigned Device, Expected<LoadedObject> Found,
                       StringRef WhyPlain)
    : Device(Device) {
  constexpr size_t QuickBytes = 256 << 10;
  if (Error Missing = std::move(Found).moveInto(Loaded))
    Problem = toString(std::move(Missing));
  else if (!WhyPlain.empty())
    Problem = WhyPlain;
  else
    Problem = toString(Image::checkForSnapshot(Loaded.Storage));
  IsQuick = !Problem.empty() || Loaded.Storage.size() <= QuickBytes;
}

Expected<std::shared_ptr<const Image>> DeviceCode::read() {
  std::lock_guard Guard(Lock);
  if (!Parsed && Problem.empty())
    Problem = toString(Image::copyOf(Loaded.Storage).moveInto(Parsed));
  IsQuick = true;
  if (!Parsed)
    return createStringError(Problem);
  return Parsed;
}

void DeviceCode::detach() {
  std::lock_guard Guard(Lock);
  if (!Parsed && Problem.empty())
    Problem = "its code was unloaded";
}

std::shared_ptr<Session::Library> DeviceCode::library(Session &Jit) {
  if (!Variants)
    Variants = Jit.open({Parsed, Device, Loaded.LoadDelta});
  return Variants;
}

} // namespace hone
