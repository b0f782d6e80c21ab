// Laying out and comparing recorded memory.

#include "runtime/replay/Compare.h"
#include "runtime/replay/Layout.h"
#include <gmock/gmock.h>
#include <rapidcheck.h>

using namespace hone;
using namespace llvm;

namespace {

template <typename T> ArrayRef<uint8_t> rawBytes(const std::vector<T> &Values) {
  return {reinterpret_cast<const uint8_t *>(Values.data()),
          Values.size() * sizeof(T)};
}

template <typename T>
Comparison compared(const std::vector<T> &Recorded,
                    const std::vector<T> &Replayed, Tolerance Allowed = {}) {
  Comparison Result(Allowed);
  Result.add(64, rawBytes(Recorded), rawBytes(Replayed));
  return Result;
}

TEST(Layout, SpansAreDisjointPagesThatHoldEachBufferInItsKind) {
  EXPECT_TRUE(rc::check([] {
    std::vector<RecordedBuffer> Buffers(*rc::gen::inRange(1, 12));
    auto Length = [] {
      return *rc::gen::resize(
          100, rc::gen::inRange<uint64_t>(1, *rc::gen::element(9000, 5000000)));
    };
    uint64_t End = 0x7f0000000000;
    MemoryKind Last = MemoryKind::Device;
    for (RecordedBuffer &Buffer : Buffers) {
      Buffer.Kind = *rc::gen::element(MemoryKind::Device, MemoryKind::Host);
      Buffer.Address =
          (Buffer.Kind == Last ? End : alignTo(End, 4096)) + Length() - 1;
      Buffer.Before.Size = Length();
      End = Buffer.Address + Buffer.size();
      Last = Buffer.Kind;
    }
    std::vector<Span> Spans = planSpans(Buffers);
    End = 0;
    for (auto [Range, Kind] : Spans) {
      RC_ASSERT(Range.Begin >= End && (Range.Begin | Range.Size) % 4096 == 0U);
      End = Range.Begin + Range.Size;
    }
    for (const RecordedBuffer &Buffer : Buffers)
      RC_ASSERT(any_of(Spans, [&](const Span &S) {
        return S.Kind == Buffer.Kind && S.Range.contains(Buffer.Address) &&
               S.Range.contains(Buffer.Address + Buffer.size() - 1);
      }));
  }));
}

TEST(Layout, RelocationMovesOnlyPointersIntoItsRange) {
  Relocation Moved;
  Moved.add({0x1000, 0x101}, 0x9000);
  std::vector<uint64_t> Words = {0xfff, 0x1000, 0x1100, 0x1101};
  MutableArrayRef Bytes(reinterpret_cast<uint8_t *>(Words.data()), 32);
  Moved.apply(Bytes, 0, 8);
  EXPECT_THAT(Words, testing::ElementsAre(0xfff, 0x9000, 0x9100, 0x1101));
}

TEST(Compare, NamesTheFirstDifferenceAndCountsAll) {
  Comparison Result = compared<float>({1, 2, 3}, {1, 2.5, 4});
  EXPECT_EQ(Result.firstOffset(), 68U);
  EXPECT_EQ(Result.describe(), "recorded 0x40000000 (2), replayed 0x40200000 "
                               "(2.5); 2 elements differ");
  EXPECT_FALSE(compared<float>({0.0F}, {-0.0F}).matches());
  EXPECT_FALSE(compared<char>({1, 2, 3, 4, 5}, {1, 2, 3, 4, 6}).matches());
}

TEST(Compare, ToleranceAppliesToTheGivenType) {
  EXPECT_TRUE(compared<float>({1000}, {1000.5}, {.Relative = 1e-3}).matches());
  EXPECT_FALSE(compared<float>({1000}, {1002}, {.Relative = 1e-3}).matches());
  EXPECT_TRUE(compared<float>({0}, {1e-7}, {.Absolute = 1e-6}).matches());
  EXPECT_TRUE(
      compared<double>({1}, {1 + 1e-13}, {1e-12, 0, FloatType::F64}).matches());
  EXPECT_TRUE(compared<uint16_t>({0x3c00}, {0x3c01}, {1e-3, 0, FloatType::F16})
                  .matches());
}

TEST(Compare, ToleranceHidesNoIntegerAndNoNaN) {
  Tolerance Loose{1, 1};
  EXPECT_EQ(compared<int>({5}, {-6}, Loose).describe(),
            "recorded 0x00000005 (5 as integer), replayed 0xfffffffa (-6 as "
            "integer)");
  EXPECT_FALSE(compared<int>({0}, {1}, Loose).matches());
  EXPECT_FALSE(compared<float>({INFINITY}, {1}, Loose).matches());
}

} // namespace
