// A quick, seeded sample of what the fuzzer does at length.

#include "tests/runtime/Parsers.h"
#include <gtest/gtest.h>
#include <random>

namespace hone::test {
namespace {

TEST(Parsers, TakeTheirExamplesAndSurviveDamageToThem) {
  std::mt19937 Random(1);
  for (const Parser &One : parsers()) {
    const std::string Example = One.Example();
    EXPECT_TRUE(One.Feed(Example)) << One.Name;
    unsigned Refused = 0;
    for (int Round = 0; Round < 1000; ++Round) {
      std::string Bytes = Example;
      Bytes[Random() % Bytes.size()] = "0189-\"[{,\xff"[Random() % 10];
      Bytes.erase(Random() % Bytes.size(), Random() % 2 * (Random() % 50));
      Refused += !One.Feed(Bytes);
    }
    EXPECT_GT(Refused, 500U) << One.Name;
  }
}

TEST(Parsers, RefuseDeepNestingWithoutRunningOutOfStack) {
  for (const Parser &One : parsers())
    EXPECT_FALSE(One.Feed(std::string(1 << 20, '['))) << One.Name;
}

} // namespace
} // namespace hone::test
