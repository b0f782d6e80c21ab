#include "runtime/hip/graphs/NodeWork.h"
#include "runtime/hip/Runtime.h"
#include "runtime/hip/graphs/GraphQueries.h"
#include "llvm/ADT/APInt.h"

using namespace llvm;

namespace hone {

/// Whether a kernel on the current device can reach all of these bytes.
static bool isOnThisDevice(Runtime &Hone, uint64_t Address, uint64_t Bytes) {
  Allocation Home = Hone.Memory.find(Address);
  if (!Home || Bytes > Home.end() - Address)
    return false;
  hipPointerAttribute_t About{};
  // A capture in any thread forbids the question.
  return !Hone.Gpus.areSeveral() ||
         (!Hone.Gpus.Captures &&
          succeeded(hip().hipPointerGetAttributes(
              &About, reinterpret_cast<void *>(Address))) &&
          About.device == Hone.Gpus.deviceOf(nullptr));
}

void NodeWork::ownArguments(std::vector<char> Bytes) {
  Arguments = std::move(Bytes);
  for (ArgumentSlot Slot : Target->arguments())
    Pointers.push_back(Arguments.data() + Slot.Offset);
  Original.Pointers = Pointers.data();
  Original.Extra = nullptr;
  IsEligible = true;
}

NodeWork::Shared NodeWork::ofKernel(Runtime &Hone, hipGraphNode_t Node,
                                    const NodeWork *Before) {
  hipKernelNodeParams Params{};
  hipKernelNodeAttrValue Attribute{};
  if (!succeeded(hip().hipGraphKernelNodeGetParams(Node, &Params)))
    return nullptr;
  succeeded(hip().hipGraphKernelNodeGetAttribute(
      Node, hipKernelNodeAttributeCooperative, &Attribute));
  auto New = std::make_shared<NodeWork>();
  Launch &Call = New->Original;
  Call = {Params.func,
          HandleKind::Either,
          geometryOf(Params.gridDim, Params.blockDim, Params.sharedMemBytes),
          nullptr,
          Params.kernelParams,
          Params.extra,
          Attribute.cooperative != 0};
  Kernel *Target = Hone.kernelOf(Call);
  if (!Target)
    return New;
  New->Target = Target->shared_from_this();
  // From HIP 6.4 on, a captured cooperative launch does not show in the
  // attribute. HIP then checks no limit, so only a kernel that waits for other
  // blocks can tell, and the compiler keeps as many of those resident as the
  // original.
  std::optional<const char *> Secret = Hone.Executables.Notes.secretOf(*Target);
  New->HasSecret = Secret || Call.IsCooperative;
  Call.Obstacle = Secret.value_or(nullptr);
  if (Before && Before->Target == New->Target && !Call.Obstacle)
    Call.Obstacle = Before->Original.Obstacle;
  else if (mayBelongToAnotherGpu(Target->symbol()))
    Call.Obstacle = "it is used on several GPUs, and HIP 7 does not tell which "
                    "one a graph node is for";
  if (!Target->info())
    return New;
  auto Given = Call.arguments(Target->argumentBytes());
  if (Given && !Call.Obstacle)
    New->ownArguments(Given->pack(Target->arguments()));
  else
    Target->noteObstacle(Given ? Call.Obstacle
                               : "its arguments were malformed");
  return New;
}

NodeWork::Shared NodeWork::ofFusion(std::shared_ptr<Kernel> Target,
                                    std::vector<char> Arguments) {
  auto New = std::make_shared<NodeWork>();
  New->Original = {Target.get(), HandleKind::Function,
                   Target->sequence()->Layout.geometry()};
  New->Target = std::move(Target);
  New->ownArguments(std::move(Arguments));
  return New;
}

void NodeWork::setTransfer(Runtime &Hone, TransferKernel What, uint64_t To,
                           uint64_t From, uint64_t Bytes) {
  if (!Bytes || !isUInt<30>(Bytes) || To % What.UnitBytes ||
      !isOnThisDevice(Hone, To, Bytes))
    return;
  What.Units = Bytes / What.UnitBytes;
  Transfer = What;
  Arguments.resize(16);
  support::endian::write64le(Arguments.data(), To);
  support::endian::write64le(&Arguments[8], From);
}

NodeWork::Shared NodeWork::ofFill(Runtime &Hone, hipGraphNode_t Node) {
  hipMemsetParams Params{};
  // A fill in three dimensions hides its depth, but has a pitch.
  if (!succeeded(hip().hipGraphMemsetNodeGetParams(Node, &Params)) ||
      Params.height != 1 || Params.pitch ||
      !is_contained({1U, 2U, 4U}, Params.elementSize))
    return nullptr;
  auto New = std::make_shared<NodeWork>();
  New->Fill = Params;
  uint64_t To = uintptr_t(Params.dst),
           Bytes = Params.width * Params.elementSize;
  APInt Word = APInt::getSplat(
      32, APInt(32, Params.value).trunc(8 * Params.elementSize));
  New->setTransfer(Hone, {false, (To | Bytes) % 4 ? Params.elementSize : 4}, To,
                   Word.getZExtValue(), Bytes);
  return New;
}

NodeWork::Shared NodeWork::ofCopy(Runtime &Hone,
                                  std::optional<LinearCopy> Copy) {
  if (!Copy)
    return nullptr;
  auto New = std::make_shared<NodeWork>();
  New->Copy = Copy;
  uint64_t To = uintptr_t(Copy->To), From = uintptr_t(Copy->From);
  if (is_contained({hipMemcpyDeviceToDevice, hipMemcpyDefault}, Copy->Kind) &&
      std::max(To, From) - std::min(To, From) >= Copy->Bytes &&
      isOnThisDevice(Hone, From, Copy->Bytes))
    New->setTransfer(Hone,
                     {true, uint32_t(MinAlign(To | From | Copy->Bytes, 4))}, To,
                     From, Copy->Bytes);
  return New;
}

bool NodeWork::isSameAs(const NodeWork &Other) const {
  if (this == &Other)
    return true;
  if (Fill && Other.Fill) {
    auto Members = [](const hipMemsetParams &P) {
      return std::tuple(P.dst, P.value, P.elementSize, P.width);
    };
    return Members(*Fill) == Members(*Other.Fill);
  }
  if (Copy)
    return Copy == Other.Copy;
  return IsEligible && Other.IsEligible && Target == Other.Target &&
         Original.Shape == Other.Original.Shape && Arguments == Other.Arguments;
}

double NodeWork::weight() const {
  // A launch costs about as much as this many light threads.
  constexpr double ThreadsOfLaunch = 1 << 18;
  return Target ? ThreadsOfLaunch + double(volumeOf(Original.Shape.Grid)) *
                                        double(volumeOf(Original.Shape.Block))
                : 0;
}

} // namespace hone
