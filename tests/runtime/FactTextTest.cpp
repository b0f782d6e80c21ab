// Facts survive being written as text and read again, and have words too.

#include "jit/model/FactText.h"
#include "jit/model/FactWords.h"
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

using namespace hone;

namespace {

const KernelInfo Described{"kernel",
                           {{0, 8}, {8, 24}},
                           {{0, 0, 8, FieldKind::Pointer, false},
                            {1, 8, 1, FieldKind::Integer, true},
                            {1, 10, 2, FieldKind::Float, true},
                            {1, 12, 4, FieldKind::Float, true},
                            {1, 16, 8, FieldKind::Float, true},
                            {1, 24, 8, FieldKind::Integer, true}},
                           ""};

template <typename T> T anyBelow(T Low, T End) {
  return *rc::gen::resize(100, rc::gen::inRange(Low, End));
}

FieldFact arbitraryFact(const Field &F) {
  FieldFact Fact{F.Offset, F.Size};
  if (F.Kind == FieldKind::Pointer) {
    Fact.Mask = (1U << anyBelow(0, 9)) - 1;
    Fact.NonZero = true;
    Fact.Allocation = anyBelow(0, 4);
    Fact.Room = Fact.Allocation ? anyBelow(0, 4096) : 0;
    Fact.Readable = anyBelow(0, 1 << 30);
    Fact.Strays = anyBelow(0, 16);
  } else if (F.Kind == FieldKind::Float || anyBelow(0, 2)) {
    Fact.Mask = Fact.fullMask();
    Fact.Bits =
        *rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()) & Fact.Mask;
  } else {
    // A multiple of a power of two, with a bound.
    Fact.Mask = (Fact.fullMask() ^ (Fact.fullMask() >> anyBelow(1, 4))) |
                ((1U << anyBelow(0, 4)) - 1);
  }
  return Fact;
}

Bounds arbitraryBounds() {
  uint32_t Min = anyBelow(1, 1024);
  return *rc::gen::element(Bounds(), Bounds::exactly(Min), Bounds{Min, 2048});
}

RC_GTEST_PROP(FactText, ReadsBackWhatItWrote, ()) {
  Specialization Spec;
  Spec.Kernel = Described.Name;
  for (const Field &F : Described.Fields)
    if (anyBelow(0, 3))
      Spec.Fields.push_back(arbitraryFact(F));
  for (unsigned D = 0; D < 3; ++D) {
    Spec.Grid[D] = arbitraryBounds();
    Spec.Block[D] = arbitraryBounds();
  }
  Spec.DynamicLds = arbitraryBounds();
  auto Read = parseFacts(describeFacts(Spec, Described), Described);
  RC_ASSERT((Read ? toJsonText(*Read) : toString(Read.takeError())) ==
            toJsonText(Spec));
}

TEST(FactText, KeepsTheBitsOfSpecialFloats) {
  for (uint64_t Bits : {0U, 1U, 0x80000000U, 0x7f800000U, 0x7fc00001U}) {
    Specialization Spec;
    Spec.Fields = {{12, 4, UINT32_MAX, Bits}};
    auto Read = parseFacts(describeFacts(Spec, Described), Described);
    EXPECT_EQ(llvm::cantFail(std::move(Read)).Fields.at(0).Bits, Bits);
  }
}

KernelInfo kernelWithNames() {
  KernelInfo Kernel;
  for (const char *Name : {"x", "y", "a", "b", "bias", "n", "N", "eps"}) {
    uint32_t Number = Kernel.Fields.size();
    Kernel.Arguments.push_back({8 * Number, 8});
    Kernel.Fields.push_back({Number, 8 * Number, 8,
                             Number < 5   ? FieldKind::Pointer
                             : Number < 7 ? FieldKind::Integer
                                          : FieldKind::Float,
                             Number < 7, Name});
  }
  return Kernel;
}

std::vector<std::string> inWords(llvm::ArrayRef<std::string> Facts) {
  KernelInfo Kernel = kernelWithNames();
  return explainFacts(llvm::cantFail(parseFacts(Facts, Kernel)), Kernel);
}

TEST(FactWords, SayWhatPointersHaveInCommon) {
  EXPECT_THAT(inWords({"x%16=0", "y%16=0", "a%4=0", "x@1", "y@2", "x[4096]",
                       "x!=0", "a@3:512", "b@3:140737488355328", "bias=null"}),
              testing::ElementsAre(
                  "bias is null", "x and y are 16-byte aligned",
                  "a is 4-byte aligned", "x and y don't overlap",
                  "a and b share an allocation, at least 512 bytes apart"));
  EXPECT_THAT(inWords({"x@1", "y@2", "y^1"}),
              testing::ElementsAre("x and y point into different allocations"));
}

TEST(FactWords, GiveValuesAndRangesWithWhatMattersFirst) {
  EXPECT_THAT(inWords({"EPS=0.3", "N = 2048", "n%4=0", "n<1024", "grid<=64",
                       "block=16x16", "lds=0"}),
              testing::ElementsAre("n is a multiple of 4", "0 <= n < 1024",
                                   "N = 2048", "grid up to 64x1x1",
                                   "block 16x16x1", "eps = 0.3"));
}

} // namespace
