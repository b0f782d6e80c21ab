#include "jit/model/Support.h"
#include "runtime/core/CheckPlan.h"
#include "runtime/hip/Runtime.h"

using namespace llvm;

namespace hone {
namespace {

/// The launches of one check.
struct CheckRun {
  /// Copies the application's pages to both buffers if \p Differs is null, and
  /// otherwise compares the buffers.
  hipError_t sweep(uint32_t *Differs) const {
    constexpr uint64_t MaxBlocks = 4096;
    for (auto [Pages, Offset] : Plan.windows()) {
      uint64_t Units = Pages.Size / CheckKernel::UnitBytes;
      uint32_t Blocks =
          std::min(divideCeil(Units, CheckKernel::BlockSize), MaxBlocks);
      CheckKernel Its{Differs ? 0 : Pages.Begin,
                      Base + Offset,
                      Base + Plan.bytes() + Offset,
                      Units,
                      uint64_t(Blocks) * CheckKernel::BlockSize,
                      uintptr_t(Differs)};
      void *Pointers[] = {&Its.Source, &Its.First,   &Its.Second,
                          &Its.Units,  &Its.Threads, &Its.Differs};
      if (hipError_t Status = submitKernel(
              Helper, {{Blocks, 1, 1}, {CheckKernel::BlockSize, 1, 1}},
              {.Stream = Call.Stream, .Pointers = Pointers}))
        return Status;
    }
    return hipSuccess;
  }

  /// Runs \p Code, or the original if that is null, on buffer 0 or 1.
  hipError_t run(const LoadedVariant *Code, unsigned Buffer) const {
    std::vector<char> Segment = Plan.argumentsFor(Base + Buffer * Plan.bytes());
    Launch Bare{.Stream = Call.Stream, .IsCooperative = Call.IsCooperative};
    return Code ? Target.submit(Code->Function, Segment.data(),
                                Code->shapeFor(Call.Shape), Bare)
                : Target.submitAsBuilt(Segment.data(), Call.Shape, Bare);
  }

  bool submit(const LoadedVariant *Second, uint32_t *Differs) const {
    return succeeded(sweep(nullptr)) && succeeded(run(nullptr, 0)) &&
           succeeded(run(Second, 1)) && succeeded(sweep(Differs));
  }

  const Kernel &Target;
  const Launch &Call;
  const CheckPlan &Plan;
  hipFunction_t Helper;
  uint64_t Base;
};

} // namespace

void Checker::prepare(const Kernel &Target) {
  unsigned Device = Target.device();
  Memory.reserve(Device);
  std::unique_lock Held(Lock);
  auto [Entry, IsNew] = Helpers.try_emplace(Device);
  Helper &Own = Entry->second;
  if (!IsNew)
    return;
  if (!Hone.Variants.begin()) {
    Own.Problem = "the process has as many variants as Hone allows";
    return;
  }
  Held.unlock();
  // A library of its own outlives the application's code.
  Own.Library = Hone.Variants.Jit.open({Target.image(), Device});
  Session::Request Wanted{.What = {}, .Priority = INFINITY};
  Wanted.What.Spec.Kernel = CheckKernel::Name;
  Wanted.What.WantsCheckKernel = true;
  Hone.Variants.Jit.request(
      Own.Library, std::move(Wanted),
      [this, &Own](Expected<const ResidentVariant &> Got) {
        std::lock_guard Held(Lock);
        if (Got)
          Own.Function = reinterpret_cast<hipFunction_t>(Got->Code->handle());
        else
          Own.Problem = toString(Got.takeError());
        Hone.Variants.end();
      });
}

Expected<hipFunction_t> Checker::helperOn(unsigned Device) {
  std::lock_guard Held(Lock);
  auto Found = Helpers.find(Device);
  assert(Found != Helpers.end() && "the check was not prepared");
  if (!Found->second.Problem.empty())
    return failure("the kernel that compares results is missing: {0}",
                   Found->second.Problem);
  return Found->second.Function;
}

/// A kernel need not touch every pointer that it is given, but a copy does, and
/// another GPU's memory may be out of its reach.
Error Checker::checkOwnership(const CheckPlan &Plan, unsigned Device) const {
  for (auto [Pages, Offset] : Plan.windows()) {
    hipPointerAttribute_t About{};
    auto *LastPage = reinterpret_cast<void *>(Pages.end() - 4096);
    if (!succeeded(hip().hipPointerGetAttributes(&About, LastPage)) ||
        (About.device != int(Device) && !About.isManaged))
      return failure("it writes to another GPU's memory");
  }
  return Error::success();
}

Expected<bool> Checker::begin(const LoadedVariant &Code, const Launch &Call,
                              bool AgainstItself, Callback Done) {
  const Kernel &Target = Code.Slot.kernel();
  unsigned Device = Target.device();
  std::optional<ArgumentView> Arguments =
      Call.arguments(Target.argumentBytes());
  assert(Arguments && "a guard has admitted the launch");
  CheckPlan Plan;
  HONE_TRY(CheckPlan::create(Code.Resident.Reply.Does,
                             Arguments->pack(Target.arguments()), Hone.Memory)
               .moveInto(Plan));
  hipFunction_t Function = nullptr;
  HONE_TRY(helperOn(Device).moveInto(Function));
  // A capture in any thread forbids the question of ownership.
  if (!Function || (Hone.Gpus.areSeveral() && Hone.Gpus.Captures))
    return false;
  if (Hone.Gpus.areSeveral())
    HONE_TRY(checkOwnership(Plan, Device));

  auto Pair = Hone.Times.acquire(Device, Timer::Fence::System);
  if (!Pair)
    return false;
  bool HasBegun = false;
  auto Result = Memory.use(
      Device, Call.Stream, 2 * Plan.bytes(), [&](CheckMemory::Lease Room) {
        HasBegun = true;
        ++Queued;
        CheckRun Run{Target, Call, Plan, Function, Room.Base};
        std::ignore = Hone.Times.watchAround(
            *Pair, Call.Stream,
            [&] {
              return Run.submit(AgainstItself ? nullptr : &Code, Room.Flag)
                         ? hipSuccess
                         : hipErrorLaunchFailure;
            },
            [this, Room,
             Done = std::move(Done)](std::optional<double> Us) mutable {
              Room.Token.reset();
              if (Us)
                Done(!std::atomic_ref(*Room.Flag).load(), *Us);
              else
                Done(std::nullopt, 0);
              --Queued;
            });
      });
  if (!HasBegun)
    Hone.Times.release(*Pair);
  return Result;
}

void Checker::await() const {
  using namespace std::chrono_literals;
  for (auto Limit = std::chrono::steady_clock::now() + 1min;
       Queued && Runtime::active() && std::chrono::steady_clock::now() < Limit;)
    std::this_thread::sleep_for(200us);
}

} // namespace hone
