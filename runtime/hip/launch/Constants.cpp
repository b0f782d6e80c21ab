#include "runtime/hip/launch/Constants.h"

using namespace llvm;

namespace hone {

void Mirror::beginWrite() {
  std::lock_guard Held(Lock);
  HaveWritersMet = Writers++ != 0;
}

void Mirror::endWrite(size_t Offset, size_t Size, const void *Source) {
  std::lock_guard Held(Lock);
  --Writers;
  if (Offset > Known.size())
    return;
  if (!Source || HaveWritersMet)
    return Known.resize(Offset);
  Size = std::min(Size, ConstantSlot::MaxBytes - Offset);
  Known.resize(std::max(Known.size(), Offset + Size));
  std::copy_n(static_cast<const char *>(Source), Size, Known.data() + Offset);
}

void Mirror::lose() {
  std::lock_guard Held(Lock);
  IsLost = true;
}

std::shared_ptr<Mirror> ConstantVariable::on(unsigned Device) {
  std::lock_guard Held(Lock);
  std::shared_ptr<Mirror> &Own = Mirrors[Device];
  if (!Own && !IsLost)
    Own = std::make_shared<Mirror>();
  return Own;
}

void ConstantVariable::lose() {
  std::unique_lock Held(Lock);
  IsLost = true;
  auto Made = Mirrors;
  Held.unlock();
  for (const auto &[Device, Own] : Made)
    if (Own)
      Own->lose();
}

LaunchWithConstants::LaunchWithConstants(const Launch &Call,
                                         const KernelConstants *Constants)
    : Whole(Call) {
  if (!Constants || Call.Extra)
    return;
  const KernelInfo &Info = *Constants->Info;
  if (!Call.Pointers && !Info.Arguments.empty())
    return;
  Pointers.assign(Call.Pointers, Call.Pointers + Info.Arguments.size());
  for (auto [Index, Slot, Copy] :
       enumerate(Info.Constants, Constants->Mirrors)) {
    bool IsSeen = Copy && Held.emplace_back(Copy->Lock, std::try_to_lock) &&
                  Copy->knows(Slot.Place.Size);
    Pointers.push_back(IsSeen ? Copy->Known.data() : nullptr);
    Whole.SeenConstants |= uint32_t(IsSeen) << Index;
  }
  if (Whole.SeenConstants)
    Whole.Pointers = Pointers.data();
}

} // namespace hone
