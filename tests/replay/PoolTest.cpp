// A recording holds only the part of a pool that a kernel is proven to reach.

#include "runtime/record/ReachedPages.h"
#include "tests/replay/Recorded.h"

using namespace hone;
using namespace hone::test;
using namespace llvm;

namespace {

constexpr uint64_t PoolBytes = 8 << 20;

uint64_t savedOfPool(const Recorded &Source, size_t Launch) {
  for (auto Opened = Source.launch(Launch);
       auto &Buffer : Opened->Launch.Buffers)
    if (Buffer.size() == PoolBytes)
      return Buffer.savedBytes();
  return 0;
}

TEST(Pool, OnlyTheProvenPartIsSaved) {
  Recorded Slices;
  Slices.recordExplained({"pool"}, {"--kernel", "addRows"});
  // Two pages of sums, and the seven that hold 100 rows.
  EXPECT_EQ(savedOfPool(Slices, 0), 9 * 4096U);
  EXPECT_LT(sizeOfFile(Slices.file(".data")), 100'000U);
  EXPECT_THAT(Slices.hone("replay", {"--bisect"}),
              SucceedsSaying("variant 'default' matches too"));

  Recorded Whole;
  Whole.recordExplained({"pool"}, {"--kernel", "addRows", "--whole"});
  EXPECT_EQ(savedOfPool(Whole, 0), PoolBytes);
}

TEST(Pool, IsSavedWholeIfDataSaysWhereTheKernelGoes) {
  Recorded Slices;
  Slices.recordExplained({"pool"}, {"--kernel", "addP*"});
  EXPECT_EQ(savedOfPool(Slices, 0), PoolBytes);
  EXPECT_EQ(savedOfPool(Slices, 1), PoolBytes);
  EXPECT_THAT(Slices.hone("replay"), SucceedsSaying("2 of 2"));
}

TEST(Pool, PartsAreWholePagesWithinTheBuffer) {
  const Allocation Pool{0x100100, 0x100000};
  const uint64_t Pointers[] = {Pool.Begin, 0x150000, 0x151000, Pool.end()};
  StringRef Arguments(reinterpret_cast<const char *>(Pointers),
                      sizeof(Pointers));
  Effects Does;
  for (uint32_t Offset : {24, 16, 8, 0})
    Does.Pointers.push_back(
        {.Offset = Offset, .IsRead = true, .Accessed = ByteSpan{-4, 8}});
  auto Parts = [&] {
    return toJsonText(ReachedPages::of(Does, Arguments).value().partsOf(Pool));
  };
  EXPECT_EQ(Parts(), toJsonText(std::vector<ByteSpan>{
                         {0, 0xf00}, {0x4ef00, 0x51f00}, {0xfff00, 0x100000}}));
  // The pointer to its end may go anywhere in it.
  Does.Pointers[0].Accessed.reset();
  EXPECT_EQ(Parts(), "null");
  Does.ReadsElsewhere = true;
  EXPECT_FALSE(ReachedPages::of(Does, Arguments));
}

} // namespace
