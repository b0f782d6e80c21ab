// `hone report`, its page and its spreadsheet, and the trace.

#include "runtime/record/Document.h"
#include "tests/replay/Recorded.h"
#include "tools/report/Findings.h"
#include "llvm/Support/Program.h"
#include <unistd.h>

using namespace hone;
using namespace hone::test;
using namespace llvm;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

namespace {

const std::string HostileName =
    "=k<\"a\",'b'></td><img src=x onerror=alert(1)>&lt;\x1b[2J";

Report reportOfRank(uint32_t Rank) {
  VariantReport Fast;
  Fast.Facts = {"arg2=5", HostileName};
  Fast.State = VariantState::Active;
  Fast.Launches = 90;
  Fast.OriginalUs = 100;
  Fast.VariantUs = 20;
  Fast.Compiled.emplace().Arrays = {
      {"[100 x double]", 800, 200, Placement::Registers, "constant indices"}};
  Report Run;
  Run.Processes.emplace_back().Rank = Rank;
  Run.Kernels.resize(2);
  Run.Kernels[0].Symbol = Run.Kernels[0].Name = "solve";
  Run.Kernels[0].Launches = 100;
  Run.Kernels[0].SpecializedLaunches = 90;
  Run.Kernels[0].Variants = {Fast};
  Run.Kernels[1].Symbol = Run.Kernels[1].Name = HostileName;
  Run.Kernels[1].Launches = 1;
  Run.Kernels[1].Reason = "it did not get hot";
  return Run;
}

BenchResults hostileBenchmark() {
  BenchResults Results;
  LaunchTimings &Launch = Results.Launches.emplace_back();
  Launch.Name = Launch.Symbol = Launch.Device.Name = HostileName;
  Launch.Notes = Launch.Facts = {HostileName};
  Launch.Values = {{"arg0", HostileName, "1"}};
  Launch.Work = {4000, 4000, 1000, 0};
  Launch.Peak = {10, 20, 5};
  Launch.Timings.resize(2);
  Launch.Timings[1].Which = Contender::Default;
  for (auto [Index, T] : enumerate(Launch.Timings)) {
    T.Us = T.Ratio = {8.0 - 6 * Index, 1, 9};
    T.Isa = "00000  v_add_f32 v0, v1, v2 ; </pre>" + HostileName;
  }
  return Results;
}

class Reported : public testing::Test {
protected:
  void SetUp() override {
    for (uint32_t Rank : {0, 1})
      writeFile(Inputs / ("run." + Twine(Rank) + ".json"),
                documentText(reportOfRank(Rank)));
    writeFile(Inputs / "bench.json", documentText(hostileBenchmark()));
    TuningResult Tuned;
    Tuned.Name = HostileName;
    Tuned.Candidates = {
        {{}, HostileName, CandidateOutcome::Rejected, HostileName, "", {}},
        {{}, "merge 4", CandidateOutcome::Best, "", "", 1.25}};
    writeFile(Inputs / "tuned.json", documentText(Tuned));
  }

  static Outcome report(Words Arguments) {
    Arguments.insert(Arguments.begin(), {tool("hone"), "report"});
    return run(Arguments);
  }

  Folder Inputs, Outputs;
};

TEST_F(Reported, RanksAreAddedUpOnce) {
  Outcome Shown = report({Inputs / "", Inputs / "run.0.json"});
  EXPECT_THAT(Shown, SucceedsSaying("2 processes"));
  // 200 launches of 100 us; then 180 of 20 us and 20 of 100 us.
  EXPECT_THAT(Shown.Out, ContainsRegex("solve +200 +180 +20.00 ms +5.60 ms"));
  EXPECT_THAT(Shown.Out,
              ContainsRegex("800 +200 +registers +constant indices"));
  EXPECT_THAT(Shown.Out, HasSubstr("it did not get hot"));
  EXPECT_THAT(Shown.Out, Not(HasSubstr("\x1b")));

  ASSERT_EQ(report({Inputs / "", "--merged", Outputs / "all.json"}).Status, 0);
  Report Merged = cantFail(readDocument<Report>(Outputs / "all.json"));
  EXPECT_EQ(Merged.Kernels.at(0).Variants.at(0).Launches, 180U);
}

TEST_F(Reported, WrongFilesAreNamedAndNoneIsLost) {
  writeFile(Outputs / "other.json", "{}");
  writeFile(Outputs / "newer.json", R"({"hone_bench": 7})");
  EXPECT_THAT(report({Outputs / "other.json"}),
              FailsSaying("other.json is no run report"));
  EXPECT_THAT(report({Outputs / "newer.json"}), FailsSaying("newer format 7"));
  EXPECT_THAT(report({Outputs / "none.json"}), FailsSaying("none.json"));
  for (const char *Option : {"--html", "--merged"})
    EXPECT_THAT(report({Option, Inputs / "run.0.json", Inputs / "run.1.json"}),
                FailsSaying("run.0.json"));
  EXPECT_EQ(readFile(Inputs / "run.0.json"), documentText(reportOfRank(0)));
}

TEST_F(Reported, PageIsWrittenThroughALink) {
  writeFile(Outputs / "page.html", "");
  ASSERT_FALSE(sys::fs::create_link("page.html", Outputs / "link.html"));
  ASSERT_EQ(report({Inputs / "", "--html", Outputs / "link.html"}).Status, 0);
  EXPECT_TRUE(sys::fs::is_symlink_file(Outputs / "link.html"));
  EXPECT_THAT(readFile(Outputs / "page.html"), HasSubstr("Hone report"));
}

TEST(Spreadsheet, NamesStayText) {
  std::string Csv;
  raw_string_ostream OS(Csv);
  Table{"", {"a", ">b"}, {{"=1+1", "k<\"x\", 2>"}, {" @sum", "plain"}}}
      .printCsv(OS);
  EXPECT_EQ(Csv, "a,b\n\"'=1+1\",\"k<\"\"x\"\", 2>\"\n\"' @sum\",plain\n");
  Csv.clear();
  benchSpreadsheet(hostileBenchmark().Launches).printCsv(OS);
  EXPECT_THAT(Csv, Not(ContainsRegex("(\n|,)\"?=")));
}

/// Loads the page in a frame, and prints what the browser made of it.
constexpr char PageProbe[] =
    R"(<iframe src="page.html" width="400"></iframe><pre></pre>
<script>
onload = () => {
  const page = frames[0].document, all = s => [...page.querySelectorAll(s)];
  all('details').forEach(d => d.open = true);
  const widths = all('.bar i').map(e => e.getBoundingClientRect().width);
  const root = page.documentElement;
  document.querySelector('pre').textContent = [
    'sections ' + all('h2').map(e => e.textContent),
    'active ' + all('img, script, link, iframe, [src], [onerror]').length,
    'named ' + all('summary').filter(e => e.textContent.startsWith('=k<"a"')).length,
    'bars ' + (widths[1] / widths[0]).toFixed(2) + ' ' + (widths[3] / widths[2]).toFixed(2),
    'listings ' + all('pre').filter(e => e.innerText.includes('; </pre>')).length,
    'dots ' + all('circle.tuned').length + ' ' + all('.roofline circle').length,
    'overflow ' + (root.scrollWidth - root.clientWidth)].join('; ');
};
</script>)";

TEST_F(Reported, PageRendersInChromiumAndNamesStayText) {
  auto Browser = sys::findProgramByName("chromium");
  if (!Browser)
    GTEST_SKIP() << "chromium is not on PATH";
  ASSERT_EQ(report({Inputs / "", "--html", Outputs / "page.html"}).Status, 0);
  writeFile(Outputs / "probe.html", PageProbe);
  Words Line = {*Browser,
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--allow-file-access-from-files",
                "--user-data-dir=" + Outputs / "profile",
                "--dump-dom",
                "file://" + Outputs / "probe.html"};
  if (geteuid() == 0)
    Line.emplace_back("--no-sandbox");
  EXPECT_THAT(run(Line).Out,
              HasSubstr("sections Run,Benchmarks,Arrays,Tuning,ISA; active 0; "
                        "named 2; bars 0.28 0.25; listings 2; dots 1 2; "
                        "overflow 0"));
}

TEST(Trace, HoldsTheLaunchesAndCompilesOfEveryProcess) {
  Folder Scratch;
  std::string Path = Scratch / "trace.json";
  Words Line = {tool("hone"),
                "run",
                "--mode",
                "eager",
                "--trace",
                Path,
                "--",
                "sh",
                "-c",
                "$0 gather; $0 gather",
                program("subjects")};
  writeFile(Path, "notes");
  EXPECT_THAT(run(Line), FailsSaying("is no trace"));
  writeFile(Path, "");
  ASSERT_EQ(runSimulated(Line).Status, 0);

  std::vector<std::string> Events;
  int64_t Launched = 0;
  json::Value Root = cantFail(json::parse(readFile(Path)));
  for (const json::Value &Next : *Root.getAsObject()->getArray("traceEvents")) {
    const json::Object &Event = *Next.getAsObject();
    StringRef Phase = *Event.getString("ph");
    if (Phase == "M")
      continue;
    Events.push_back((Phase + " " + *Event.getString("name")).str());
    if (Phase == "i") {
      EXPECT_EQ(Event.getObject("args")->getString("ran"), "variant");
      Launched = *Event.getInteger("ts");
    }
    // In this mode a launch waits for its variant.
    EXPECT_LE(*Event.getInteger("ts"), Launched);
  }
  EXPECT_THAT(Events, testing::ElementsAre("i gather", "b compile gather",
                                           "e compile gather", "i gather",
                                           "b load gather", "e load gather"));
}

} // namespace
