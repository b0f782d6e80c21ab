// Guards, and what the policy proposes, without a GPU.

#include "runtime/core/Guard.h"
#include "jit/model/FactText.h"
#include "runtime/core/Policy.h"
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

using namespace llvm;
using testing::ElementsAre;
using testing::IsSupersetOf;

namespace hone {
namespace {

constexpr uint64_t BufferA = 0x10000, BufferB = 0x20000, BufferBytes = 0x10000;

/// A launch of kernel(A, B, C, int Count, long Stride, float Scale, char Step).
struct Call {
  uint64_t A = BufferA, B = BufferB, C = 0;
  int64_t Count = 100, Stride = 8, Scale = 0x3f800000, Step = 0;
  Geometry Shape{{40, 1, 1}, {64, 1, 1}, 0};

  ArgumentView arguments() const { return ArgumentView::ofSegment(this); }
};

KernelInfo describeCall() {
  using enum FieldKind;
  KernelInfo Kernel{"kernel", {}, {}, ""};
  for (auto [Size, Kind, Matters] : {std::tuple(8, Pointer, false),
                                     {8, Pointer, false},
                                     {8, Pointer, false},
                                     {4, Integer, true},
                                     {8, Integer, true},
                                     {4, Float, true},
                                     {1, Integer, false}}) {
    uint32_t Index = Kernel.Arguments.size();
    Kernel.Arguments.push_back({8 * Index, uint32_t(Size)});
    Kernel.Fields.push_back({Index, 8 * Index, uint8_t(Size), Kind, Matters});
  }
  return Kernel;
}

/// Asks for a variant after every \p Patience launches that have none.
class Model {
public:
  explicit Model(unsigned Patience = 1) : Patience(Patience) {
    Memory.add({BufferA, BufferBytes});
    Memory.add({BufferB, BufferBytes});
  }

  bool admits(const Guard &Check, const Call &One) const {
    return Check.admits(One.arguments(), One.Shape, Memory);
  }

  /// Returns whether a variant serves the launch now.
  bool launch(const Call &One) {
    auto Admits = [&](const Guard &Check) { return admits(Check, One); };
    if (any_of(Variants, Admits))
      return true;
    if (Choices.addMiss(describe(One)) >= Patience)
      Variants.push_back(
          cantFail(Guard::create(Kernel, Choices.propose().Spec)));
    return any_of(Variants, Admits);
  }

  void repeat(int Times, function_ref<void(Call &, int)> Change) {
    Call One;
    for (int I = 0; I < Times; ++I) {
      Change(One, I);
      launch(One);
    }
  }

  std::vector<std::string> newestFacts() const {
    return describeFacts(Variants.back().specialization(), Kernel);
  }

  const KernelInfo Kernel = describeCall();
  Allocations Memory;
  std::vector<Guard> Variants;

  bool promotes(const Call &One) {
    return Choices.promote(describe(One)).has_value();
  }

private:
  Specialization describe(const Call &One) const {
    return observe(Kernel, One.arguments(), One.Shape, Memory, 8);
  }
  unsigned Patience;
  Policy Choices{Kernel, 3, Patience == 1};
};

Call arbitraryCall() {
  auto Pointer =
      rc::gen::element<uint64_t>(0, BufferA, BufferA + 4, BufferA + 256,
                                 BufferB - 16, BufferB, BufferB + 64, 0x90000);
  auto Number = rc::gen::element<int64_t>(0, 1, 8, 64, 96, 128, -1, -64,
                                          1LL << 31, 1LL << 40);
  auto Size = rc::gen::element<uint32_t>(1, 2, 64, 100, 1024);
  return {*Pointer,
          *Pointer,
          *Pointer,
          *Number,
          *Number,
          *Number,
          *Number,
          {{*Size << *rc::gen::element(0, 15), *Size, 1},
           {*Size, 1, 1},
           *Size - 1}};
}

/// What the compiler may take the facts to mean, written down directly.
bool factsHold(const Model &Setting, const Specialization &Spec,
               const Call &One) {
  auto ValueOf = [&](const FieldFact &Fact) {
    return One.arguments().read(Setting.Kernel,
                                *Setting.Kernel.fieldAt(Fact.Offset));
  };
  for (const FieldFact &Fact : Spec.Fields) {
    uint64_t Value = ValueOf(Fact);
    if ((Value & Fact.Mask) != Fact.Bits || (Fact.NonZero && !Value) ||
        Fact.Readable > BufferBytes - Value % BufferBytes ||
        (Fact.Allocation &&
         (Value < BufferA || Value >= BufferB + BufferBytes ||
          // BufferB is also the end of BufferA.
          (!Fact.Strays && Value != BufferA))))
      return false;
    for (const FieldFact &Other : Spec.Fields) {
      uint64_t Second = ValueOf(Other);
      if (&Other == &Fact || !Fact.Allocation || !Other.Allocation ||
          Value / BufferBytes != Second / BufferBytes)
        continue;
      if (Fact.Allocation != Other.Allocation ||
          (Second >= Value && Second < Value + Fact.Room))
        return false;
    }
  }
  return Spec.admits(One.Shape);
}

RC_GTEST_PROP(Guard, AdmitsExactlyTheLaunchesOfWhichItsFactsHold, ()) {
  Model Setting;
  Call One = arbitraryCall();
  for (int I = 0; I < 60; ++I) {
    // A near miss: one word of the last launch changes.
    Call Other = arbitraryCall();
    size_t Word = *rc::gen::inRange<size_t>(0, 8);
    if (Word < 7)
      std::memcpy(&One.A + Word, &Other.A + Word, sizeof(uint64_t));
    else
      One.Shape = Other.Shape;
    for (const Guard &Check : Setting.Variants)
      RC_ASSERT(Setting.admits(Check, One) ==
                factsHold(Setting, Check.specialization(), One));
    size_t Before = Setting.Variants.size();
    RC_ASSERT(Setting.launch(One) || Setting.Variants.size() == Before);
  }
}

TEST(Guard, SeesThatBuffersHaveBecomeOneAllocation) {
  Model Setting;
  Setting.launch({});
  Setting.Memory.remove(BufferA);
  EXPECT_FALSE(Setting.admits(Setting.Variants[0], {}));
  Setting.Memory.add({BufferA, 2 * BufferBytes});
  EXPECT_FALSE(Setting.admits(Setting.Variants[0], {}));
}

TEST(History, FirstVariantHasEveryFact) {
  Model Setting;
  Setting.launch({.B = BufferA + 260});
  EXPECT_THAT(Setting.newestFacts(),
              ElementsAre("arg0%16=0", "arg0!=0", "arg0@1:260", "arg0[65536]",
                          "arg1%4=0", "arg1!=0", "arg1@1:140737488355328",
                          "arg1[65276]", "arg1^1", "arg2=0", "arg3=100",
                          "arg4=8", "arg5=1", "arg6=0", "grid=40,1,1",
                          "block=64,1,1", "lds=0"));
}

TEST(History, WhatChangesOnEveryLaunchTakesFourVariantsAtMost) {
  const std::function<void(Call &, int)> Changes[] = {
      [](Call &C, int I) { C.Count = I; },
      [](Call &C, int I) { C.Count = 100'000 - I; },
      [](Call &C, int I) { C.Count = I % 8; },
      [](Call &C, int I) { C.Count = I / 1000; },
      [](Call &C, int I) { C.Scale = I; },
      [](Call &C, int I) { C.Step = I; },
      [](Call &C, int I) { C.Shape.Grid[0] = I + 1; },
      [](Call &C, int I) { C.Shape.Grid[0] = 100'000 - I; },
      [](Call &C, int I) { C.Shape.DynamicLds = I % 5000; },
      [](Call &C, int I) { C.A = BufferA + I % 1000 * 4; },
      [](Call &C, int I) { C.B = BufferA + 4000 - I % 1000 * 4; },
      [](Call &C, int) { std::swap(C.A, C.B); }};
  for (unsigned Patience : {1, 32})
    for (auto [Index, Change] : enumerate(Changes)) {
      Model Setting(Patience);
      Setting.repeat(100'000, Change);
      EXPECT_LE(Setting.Variants.size(), 4U) << Index << " " << Patience;
      EXPECT_THAT(Setting.newestFacts(),
                  IsSupersetOf({"arg4=8", "block=64,1,1"}));
    }
}

TEST(History, WidensToAClassAndThenToNothing) {
  Model Setting;
  Setting.repeat(9, [](Call &C, int I) { C.Stride = 16 * I; });
  EXPECT_THAT(Setting.newestFacts(),
              IsSupersetOf({"arg4%16=0", "arg4<2147483648"}));
  Setting.launch({.Stride = 3});
  EXPECT_THAT(Setting.newestFacts(),
              IsSupersetOf({"arg3=100", "arg4<2147483648"}));
  Setting.launch({.Stride = -3});
  EXPECT_THAT(Setting.newestFacts(),
              Not(Contains(testing::StartsWith("arg4"))));
  EXPECT_EQ(Setting.Variants.size(), 6U);
}

TEST(History, UsualBlockSizesAreNeverWidenedButACountingOneIs) {
  Model Sweep, Counter;
  Sweep.repeat(5, [](Call &C, int I) {
    C.Shape = {{64U >> I, 1, 1}, {64U << I, 1, 1}, 256U << I};
  });
  EXPECT_THAT(Sweep.newestFacts(),
              IsSupersetOf({"grid=4,1,1", "block=1024,1,1", "lds=4096"}));
  Counter.repeat(1024, [](Call &C, int I) { C.Shape.Block[0] = I + 1; });
  EXPECT_EQ(Counter.Variants.size(), 4U);
}

TEST(History, SteadyShapeIsPromotedUnlessItIsCounting) {
  Model Sweep, Counter;
  for (int Count : {3, 5, 7, 9, 3, 64, 128, 256, 512, 1024})
    EXPECT_TRUE(Sweep.promotes({.Count = Count})) << Count;
  for (int Count = 0; Count < 100; ++Count)
    EXPECT_EQ(Counter.promotes({.Count = Count}), Count < 3) << Count;
}

TEST(History, WideGridKeepsPowerOfTwoBounds) {
  Model Setting(32);
  Setting.repeat(32, [](Call &C, int I) { C.Shape.Grid[0] = 600 + I; });
  EXPECT_THAT(Setting.newestFacts(),
              IsSupersetOf({"grid>=512,1,1", "grid<=4194304,1,1"}));
}

} // namespace
} // namespace hone
