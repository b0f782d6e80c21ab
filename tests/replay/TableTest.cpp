// The layout of tables, and their units.

#include "tools/report/Findings.h"
#include "llvm/ADT/StringExtras.h"
#include <gmock/gmock.h>

using namespace hone;
using namespace llvm;
using testing::ContainsRegex;
using testing::HasSubstr;

namespace {

std::string printed(const Table &Source) {
  std::string Text;
  raw_string_ostream OS(Text);
  Source.print(OS);
  return Text;
}

TEST(Tables, StayAlignedWhateverTheNames) {
  Table Names{"", {"kernel", "unused", ">launches"}};
  std::string Long = "scale<" + std::string(300, 'x') + ">";
  std::string Fused = Long + " + c + " + Long + "#2";
  for (const std::string &Name :
       {std::string("a"), std::string(70, 'b'), Long, Fused})
    Names.Rows.push_back({Name, "", "7"});
  std::string Text = printed(Names);
  std::vector<size_t> Widths;
  for (StringRef Line : split(StringRef(Text).trim('\n'), '\n'))
    Widths.push_back(Line.size());
  EXPECT_THAT(Widths,
              testing::AllOf(testing::SizeIs(5), testing::Each(Widths[0])));
  EXPECT_LT(Widths[0], 110U);
  EXPECT_THAT(Text, testing::Not(HasSubstr("unused")));
}

TEST(Tables, HaveOneUnitInAColumn) {
  Report Run;
  for (double Us : {3e6, 4e3, 50.0, 2.0})
    Run.Kernels.emplace_back().Time = {Us, Us};
  std::vector<std::string> Times;
  for (const Table::Row &Row : kernelTable(Run).Rows)
    Times.push_back(Row[3]);
  EXPECT_THAT(Times, testing::ElementsAre("3000.00 ms", "4.00 ms", "0.05 ms",
                                          "<0.01 ms"));
  EXPECT_EQ(describeGain({1200, 600}), "1200.0 us -> 600.0 us (2.00x)");
}

TEST(Tables, OfTuningGiveSpeedupsOverTheOriginal) {
  TuningResult Result;
  Result.Name = "k";
  Result.OriginalUs.Median = 80;
  Result.DefaultUs.Median = 20;
  Result.Candidates.resize(30);
  for (Candidate &Next : Result.Candidates)
    Next.Outcome = CandidateOutcome::SameCode;
  Result.Candidates[4] = {{}, "merge 4", CandidateOutcome::Best, "", "", 1.25};
  EXPECT_THAT(printed(tuningTables(Result).at(0)),
              ContainsRegex("80.00 us +20.00 us +4.00x +16.00 us +5.00x"));
  std::string History = printed(historyTable(Result));
  EXPECT_THAT(
      History,
      ContainsRegex(
          "5 +merge 4 +5.00x +best\n +29 candidates gave the same code"));
  EXPECT_EQ(count(History, '\n'), 4);
}

} // namespace
