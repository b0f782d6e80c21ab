#include "runtime/hip/graphs/FusedKernels.h"
#include "jit/model/FactText.h"
#include "jit/model/FactWords.h"
#include "runtime/core/KernelName.h"
#include "runtime/hip/Runtime.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {
namespace {

/// The facts that a part is compiled for. Those of its pointers are left to the
/// fused kernel.
Specialization foldedFactsOf(const NodeWork &Work, const BitVector &Varying,
                             Kernel &Target) {
  Geometry Shape = Work.Original.Shape;
  if (Work.Transfer)
    Shape = {
        {uint32_t(divideCeil(Work.Transfer->Units, TransferKernel::BlockSize)),
         1, 1},
        {TransferKernel::BlockSize, 1, 1}};
  const KernelInfo None;
  const KernelInfo &Info = Work.Transfer ? None : *Target.info();
  static const Allocations Unknown;
  Specialization Spec =
      observe(Info, ArgumentView::ofSegment(Work.Arguments.data()), Shape,
              Unknown, Target.computeUnits());
  Spec.Kernel = Target.symbol();
  for (auto [Index, F, Fact] : enumerate(Info.Fields, Spec.Fields))
    if (F.Kind == FieldKind::Pointer
            ? Fact.NonZero
            : !F.Matters || (Index < Varying.size() && Varying[Index]))
      Fact.Mask = Fact.Bits = 0;
  erase_if(Spec.Fields,
           [](const FieldFact &Fact) { return !Fact.Mask && !Fact.NonZero; });
  return Spec;
}

void addTo(std::vector<uint64_t> &Key, const Geometry &Shape) {
  append_range(Key, Shape.Grid);
  append_range(Key, Shape.Block);
  Key.push_back(Shape.DynamicLds);
}

/// The arguments of a group's launches, one after the other.
struct JoinedArguments {
  void add(const FusedKernels::Part &One) {
    uint32_t Start = alignTo(Bytes.size(), Fusion::ArgumentAlignment);
    Starts.push_back(Start);
    Bytes.resize(Start);
    append_range(Bytes, One.Work->Arguments);
    if (One.Work->Transfer) {
      addPointer(Start);
      if (One.Work->Transfer->IsCopy)
        addPointer(Start + 8);
      return;
    }
    const KernelInfo &Info = *One.Work->Target->info();
    for (const Field &F : Info.Fields)
      if (F.Kind == FieldKind::Pointer && F.Size == 8 && !Info.constantBitOf(F))
        addPointer(Start + F.Offset);
  }

  void addPointer(uint32_t Offset) {
    auto ValueAt = [&](uint32_t At) {
      return support::endian::read64le(&Bytes[At]);
    };
    auto Same = find_if(Pointers, [&](const Field &F) {
      return ValueAt(F.Offset) == ValueAt(Offset);
    });
    if (Same != Pointers.end())
      Repeats.push_back({Offset, Same->Offset});
    else if (ValueAt(Offset) && Pointers.size() < KernelInfo::MaxFields)
      Pointers.push_back({0, Offset, 8, FieldKind::Pointer});
  }

  std::vector<char> Bytes;
  SmallVector<uint32_t> Starts;
  std::vector<Field> Pointers;
  std::vector<std::array<uint32_t, 2>> Repeats;
};

StringRef symbolOf(const FusedSequence::Part &One) {
  if (One.Target)
    return One.Target->symbol();
  return One.Transfer.IsCopy ? "hipMemcpy" : "hipMemset";
}

FusedSequence sequenceOf(const PlannedGroup &Group,
                         ArrayRef<FusedKernels::Part> Launches,
                         const JoinedArguments &Joined) {
  // Profilers show the symbol, which need not be unique.
  constexpr size_t MaxSymbol = 64;
  FusedSequence New;
  SmallVector<unsigned> Members = Group.members();
  SmallVector<StringRef> Symbols;
  for (auto [Number, Start] : zip(Members, Joined.Starts)) {
    const auto &[Work, Does] = Launches[Number];
    New.Parts.push_back({Work->Target,
                         Work->Transfer.value_or(TransferKernel()), Does->Spec,
                         Start});
    Symbols.push_back(symbolOf(New.Parts.back()).take_front(MaxSymbol));
  }
  for (const PlannedChain &Chain : Group.Chains) {
    FusedChain &Made =
        New.Layout.Chains.emplace_back(FusedChain{Chain.Shape, {}});
    for (const auto &[Number, Place] : Chain.Members)
      Made.Parts.push_back(
          {Launches[Number].Does->Found->Code, Place,
           Joined.Starts[find(Members, Number) - Members.begin()]});
  }
  KernelInfo &Info = New.Layout.Info;
  Info.Name = join(Symbols, "+");
  Info.Arguments = {{0, uint32_t(Joined.Bytes.size())}};
  Info.Fields = Joined.Pointers;
  Info.MayPoll = false;
  New.Layout.Repeats = Joined.Repeats;
  New.Digest =
      toHex(BLAKE3::hash<16>(arrayRefFromStringRef(toJsonText(New.Layout))));
  return New;
}

void addReportsOf(const Kernel &Whole, std::vector<KernelReport> &Out) {
  const KernelReport Own = Whole.report();
  ArrayRef<FusedSequence::Part> Parts = Whole.sequence()->Parts;
  std::vector<std::string> Names;
  for (const FusedSequence::Part &One : Parts)
    Names.push_back(readableName(json::fixUTF8(symbolOf(One))));
  // Only its checks have taken time of their own.
  std::optional<DeviceTime> Time = Own.Time;
  for (const FusedSequence::Part &One : Parts) {
    if (!One.Target)
      continue;
    KernelReport &New = Out.emplace_back(One.Target->blankReport());
    New.Launches = New.SpecializedLaunches = Own.SpecializedLaunches;
    New.Time = std::exchange(Time, std::nullopt);
    New.Variants = Own.Variants;
    for (VariantReport &Variant : New.Variants) {
      Variant.Facts = describeFacts(One.Spec, *One.Target->info());
      Variant.FactsInWords = explainFacts(One.Spec, *One.Target->info());
      Variant.Fused = Names;
    }
  }
}

} // namespace

FusedKernels::Request
FusedKernels::footprintOf(const NodeWork &Work, const BitVector &Varying,
                          const std::shared_ptr<Kernel> &Example) {
  constexpr size_t MaxForKernel = 128;
  const std::shared_ptr<Kernel> &Target = Work.Transfer ? Example : Work.Target;
  Specialization Spec = foldedFactsOf(Work, Varying, *Target);
  Key Name;
  addTo(Name, smallestLaunchOf(Spec));
  if (const std::optional<TransferKernel> &What = Work.Transfer)
    Name.insert(Name.end(), {What->IsCopy, What->UnitBytes, What->Units});
  else
    for (const FieldFact &Fact : Spec.Fields)
      Name.insert(Name.end(), {Make_64(Fact.NonZero, Fact.Offset), Fact.Bits});

  std::lock_guard Held(Lock);
  std::map<Key, Request> &Known = Footprints[Target];
  if (auto Found = Known.find(Name); Found != Known.end())
    return Found->second;
  if (Known.size() == MaxForKernel || !Hone.Variants.begin())
    return nullptr;
  Hone.Variants.forget(1); // It is no variant.
  auto New = std::make_shared<FootprintRequest>();
  New->Target = Target;
  New->Transfer = Work.Transfer;
  New->Spec = std::move(Spec);
  Hone.Home.post([this, New] { fetch(New); });
  return Known[Name] = New;
}

void FusedKernels::fetch(const std::shared_ptr<FootprintRequest> &Asked) {
  using Progress = FootprintRequest::Progress;
  Session::Request Wanted{{Asked->Spec, {}}};
  Wanted.What.WantsFootprint = true;
  Wanted.What.Transfer = Asked->Transfer;
  Wanted.OnMiss = [this, Asked] { advance(*Asked, Progress::Compiling); };
  Hone.Variants.Jit.request(
      Asked->Target->code().library(Hone.Variants.Jit), std::move(Wanted),
      [this, Asked](Expected<const ResidentVariant &> Got) {
        if (Got)
          Asked->Found = &*Got->Reply.Launch;
        else
          Hone.Log(LogLevel::Info, Asked->Spec.Kernel,
                   "not fused: " + toString(Got.takeError()));
        advance(*Asked, Progress::Answered);
        Hone.beginGeneration();
        Hone.Variants.end();
      });
}

void FusedKernels::advance(FootprintRequest &Asked,
                           FootprintRequest::Progress To) {
  std::lock_guard Held(Lock);
  Asked.State = To;
  Changed.notify_all();
}

void FusedKernels::await(const FootprintRequest &Asked, bool EvenForCompile) {
  auto IsOver = [&] {
    return Asked.State >= (EvenForCompile
                               ? FootprintRequest::Progress::Answered
                               : FootprintRequest::Progress::Compiling);
  };
  if (IsOver() || !Hone.Variants.canBeAnswered())
    return;
  std::unique_lock Held(Lock);
  Changed.wait_for(Held, Hone.Variants.longestWait(EvenForCompile), IsOver);
}

NodeWork::Shared FusedKernels::fuse(const PlannedGroup &Group,
                                    ArrayRef<Part> Sequence) {
  SmallVector<unsigned> Members = Group.members();
  JoinedArguments Joined;
  Key Name;
  for (unsigned Number : Members) {
    Joined.add(Sequence[Number]);
    Name.push_back(uintptr_t(Sequence[Number].Does.get()));
  }
  Joined.Bytes.resize(alignTo(std::max<size_t>(Joined.Bytes.size(), 1), 8));
  for (const PlannedChain &Chain : Group.Chains) {
    Name.push_back(Chain.Members.size());
    addTo(Name, Chain.Shape);
    for (const auto &[Number, Place] : Chain.Members)
      Name.insert(Name.end(),
                  {uint64_t(find(Members, Number) - Members.begin()),
                   Place.Chunk, Place.FollowsBarrier});
  }
  for (auto [Repeat, First] : Joined.Repeats)
    Name.push_back(Make_64(Repeat, First));
  for (const Field &F : Joined.Pointers)
    Name.push_back(F.Offset);

  std::unique_lock Held(Lock);
  constexpr size_t MaxKernels = 1024;
  if (Kernels.size() == MaxKernels && !Kernels.contains(Name))
    return nullptr;
  Fused &Entry = Kernels[Name];
  if (!Entry.Whole) {
    // It is loaded beside the code whose variables it uses.
    Kernel *Home = nullptr;
    for (unsigned Number : Members) {
      const Request &Does =
          Entry.Footprints.emplace_back(Sequence[Number].Does);
      Home = !Home || Does->Found->UsesVariables ? Does->Target.get() : Home;
    }
    Entry.Whole =
        std::make_shared<Kernel>(*Home, sequenceOf(Group, Sequence, Joined));
  }
  std::shared_ptr<Kernel> Whole = Entry.Whole;
  Held.unlock();
  return Whole->info() ? NodeWork::ofFusion(Whole, std::move(Joined.Bytes))
                       : nullptr;
}

std::vector<KernelReport>
FusedKernels::forget(ArrayRef<std::shared_ptr<Kernel>> Gone) {
  std::vector<KernelReport> Last;
  std::lock_guard Held(Lock);
  for (const std::shared_ptr<Kernel> &Target : Gone)
    Footprints.erase(Target);
  std::erase_if(Kernels, [&](const auto &Entry) {
    bool IsGone = any_of(Entry.second.Footprints, [&](const Request &Does) {
      return !Footprints.contains(Does->Target);
    });
    if (IsGone)
      addReportsOf(*Entry.second.Whole, Last);
    return IsGone;
  });
  return Last;
}

std::vector<KernelReport> FusedKernels::reports() const {
  std::vector<KernelReport> All;
  std::lock_guard Held(Lock);
  for (const auto &[Name, Entry] : Kernels)
    addReportsOf(*Entry.Whole, All);
  return All;
}

} // namespace hone
