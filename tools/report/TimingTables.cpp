// The tables of `hone bench` and `hone tune`.

#include "tools/report/Findings.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using namespace llvm;

namespace hone {
namespace {

constexpr char SpeedupNote[] =
    "A speedup is the original's time over that of another version.";

std::string describeInterval(const Estimate &Value) {
  return "±" + withDecimals(100 * Value.spread(), 1) + "%";
}

std::string describeShare(double Share) {
  return withDecimals(100 * Share, 1) + "%";
}

/// Groups \p Items by the title of the table that they belong in.
template <typename T> auto byTitle(ArrayRef<T> Items, auto TitleOf) {
  MapVector<std::string, std::vector<T>, std::map<std::string, unsigned>>
      Groups;
  for (const T &Item : Items)
    Groups[TitleOf(Item)].push_back(Item);
  return Groups;
}

struct KernelShape {
  StringRef Name, Symbol;
  std::vector<std::string> Phrases;
};

/// Leaves out what all shapes of a kernel have in common. A launch that is
/// alone needs no label, unless its name has a number.
std::vector<std::string> labelsOf(ArrayRef<KernelShape> Shapes) {
  constexpr size_t Room = 36;
  StringMap<size_t> Totals;
  std::map<std::pair<StringRef, StringRef>, size_t> Counts;
  for (const KernelShape &Shape : Shapes) {
    ++Totals[Shape.Symbol];
    for (StringRef Phrase : Shape.Phrases)
      ++Counts[{Shape.Symbol, Phrase}];
  }
  std::vector<std::string> Labels;
  for (const auto &[Name, Symbol, Phrases] : Shapes) {
    std::vector<std::string> Own;
    for (const std::string &Phrase : Phrases)
      if (Counts[{Symbol, Phrase}] < Totals[Symbol])
        Own.push_back(Phrase);
    Labels.push_back(listSome(Own.empty() && Name.contains('#') ? Phrases : Own,
                              ", ", Room));
  }
  return Labels;
}

Table timeTable(std::string Title, ArrayRef<LaunchTimings> Launches) {
  Table Out{std::move(Title),
            {"kernel", "shape", "version", ">median", ">99% CI", ">speedup",
             ">99% CI", "verdict", ">VGPRs", ">SGPRs", ">scratch", ">LDS",
             ">waves"}};
  std::vector<double> Times;
  for (const LaunchTimings &Launch : Launches)
    for (const Timing &T : Launch.Timings)
      Times.push_back(T.Us.Median);
  Scale Time = Scale::forTimes(Times);
  std::vector<std::string> Noisy;
  for (auto [Launch, Shape] : zip(Launches, shapeLabels(Launches))) {
    for (const Timing &T : Launch.Timings) {
      bool IsVariant = T.Which != Contender::Original;
      Out.Rows.push_back({IsVariant ? "" : Launch.Name, IsVariant ? "" : Shape,
                          nameOf(T.Which).str(), Time(T.Us.Median),
                          describeInterval(T.Us),
                          IsVariant ? describeSpeedup(T.Ratio.Median) : "",
                          IsVariant ? describeInterval(T.Ratio) : "",
                          IsVariant ? nameOf(T.AgainstOriginal).str() : "",
                          utostr(T.Used.Vgprs), utostr(T.Used.Sgprs),
                          utostr(T.Used.ScratchBytes), utostr(T.Used.LdsBytes),
                          withDecimals(T.Occupancy, 1)});
    }
    for (const std::string &Note : Launch.Notes)
      Out.Notes.push_back(briefName(Launch.Name) + ": " + Note);
    if (!Launch.IsTight)
      Noisy.push_back(briefName(Launch.Name));
  }
  if (!Noisy.empty())
    Out.Notes.push_back("Still noisy, and --seconds allows more rounds: " +
                        listSome(Noisy));
  return Out;
}

/// How fast one version does its launch's work. All are 0 if that is unknown.
struct Throughput {
  double Gbs = 0, Gflops = 0;
  double MemoryShare = 0, ArithmeticShare = 0; ///< Of the peaks.

  Throughput(const LaunchTimings &Launch, const Timing &T) {
    double Ns = 1000 * T.Us.Median;
    if (!Launch.Work || Ns <= 0)
      return;
    Gbs = Launch.Work->bytes() / Ns;
    Gflops = Launch.Work->operations() / Ns;
    if (!Launch.Peak || !Launch.Peak->isMeasured())
      return;
    MemoryShare = Launch.Peak->memoryNs(*Launch.Work) / Ns;
    ArithmeticShare = Launch.Peak->arithmeticNs(*Launch.Work) / Ns;
  }
};

Table throughputTable(ArrayRef<LaunchTimings> Launches) {
  Table Out{"Throughput",
            {"kernel", ">read", ">written", ">FLOP/byte", "version", ">GB/s",
             ">of peak", ">GFLOP/s", ">of peak"}};
  auto Counted = make_filter_range(
      Launches, [](const LaunchTimings &One) { return One.Work.has_value(); });
  std::vector<double> Sizes;
  for (const LaunchTimings &Launch : Counted)
    Sizes.insert(Sizes.end(), {double(Launch.Work->ReadBytes),
                               double(Launch.Work->WrittenBytes)});
  Scale Size = Scale::forBytes(Sizes);
  std::optional<PeakRates> Peak;
  bool IsAbovePeak = false;
  for (const LaunchTimings &Launch : Counted) {
    const LaunchWork &Work = *Launch.Work;
    Peak = Launch.Peak ? Launch.Peak : Peak;
    Table::Row First = {Launch.Name, Size(Work.ReadBytes),
                        Size(Work.WrittenBytes),
                        Work.operations() && Work.bytes()
                            ? withDecimals(Work.operations() / Work.bytes(), 2)
                            : ""};
    for (const Timing &T : Launch.Timings) {
      Throughput Rate(Launch, T);
      IsAbovePeak |= Rate.MemoryShare > 1 && !Launch.IsCold;
      Table::Row &Row =
          Out.Rows.emplace_back(std::exchange(First, Table::Row(First.size())));
      Row.insert(
          Row.end(),
          {nameOf(T.Which).str(), withDecimals(Rate.Gbs, 2),
           Rate.MemoryShare ? describeShare(Rate.MemoryShare) : "",
           Rate.Gflops ? withDecimals(Rate.Gflops, 2) : "",
           Rate.ArithmeticShare ? describeShare(Rate.ArithmeticShare) : ""});
    }
  }
  if (Peak)
    Out.Notes.push_back(formatv("Measured peaks: {0:F1} GB/s, {1:F1} GFLOP/s "
                                "in float and {2:F1} in double.",
                                Peak->Memory, Peak->Floats, Peak->Doubles));
  if (IsAbovePeak)
    Out.Notes.emplace_back(
        "Above 100%, the data came from the caches; --cold empties them.");
  return Out;
}

Table tuningTable(std::string Title, ArrayRef<TuningResult> Results) {
  Table Out{std::move(Title),
            {"kernel", "shape", ">original", ">default", ">speedup", ">tuned",
             ">speedup", ">tried", "search", "winner"}};
  auto BestRatio = [](const TuningResult &Result) {
    const Candidate *Winner = Result.winner();
    return Winner ? Winner->Ratio.value_or(1) : 1;
  };
  std::vector<double> Times;
  std::vector<KernelShape> Shapes;
  for (const TuningResult &Result : Results) {
    Times.insert(Times.end(), {Result.OriginalUs.Median,
                               Result.DefaultUs.Median / BestRatio(Result)});
    Shapes.emplace_back(Result.Name, Result.Shape.Kernel,
                        Result.FactsInWords.empty() ? Result.Facts
                                                    : Result.FactsInWords);
  }
  Scale Time = Scale::forTimes(Times);
  for (auto [Result, Shape] : zip(Results, labelsOf(Shapes)))
    Out.Rows.push_back(
        {Result.Name, Shape, Time(Result.OriginalUs.Median),
         Time(Result.DefaultUs.Median), describeSpeedup(Result.speedupAt(1)),
         Time(Result.DefaultUs.Median / BestRatio(Result)),
         describeSpeedup(Result.speedupAt(BestRatio(Result))),
         utostr(Result.Candidates.size()),
         Result.IsFinished ? "finished" : "unfinished",
         Result.winner() ? Result.winner()->Summary : "default"});
  Out.Notes.emplace_back(SpeedupNote);
  if (!all_of(Results, std::mem_fn(&TuningResult::IsFinished)))
    Out.Notes.emplace_back(
        "An unfinished search goes on when `hone tune` is run again.");
  return Out;
}

} // namespace

std::vector<std::string> shapeLabels(ArrayRef<LaunchTimings> Launches) {
  std::vector<KernelShape> Shapes;
  for (const LaunchTimings &Launch : Launches)
    Shapes.emplace_back(Launch.Name, Launch.Symbol,
                        explainShape(Launch.Shape, Launch.Values));
  return labelsOf(Shapes);
}

std::vector<Table> benchTables(ArrayRef<LaunchTimings> Launches) {
  auto TitleOf = [](const LaunchTimings &Launch) {
    return "Benchmark on " + Launch.Device.describe() +
           (Launch.IsCold ? ", cold cache" : ", warm cache");
  };
  std::vector<Table> Tables;
  for (const auto &[Title, Group] : byTitle(Launches, TitleOf))
    Tables.insert(Tables.end(),
                  {timeTable(Title, Group), throughputTable(Group)});
  std::erase_if(Tables, [](const Table &One) { return One.Rows.empty(); });
  return Tables;
}

Table benchSpreadsheet(ArrayRef<LaunchTimings> Launches) {
  Table Out{"", {"kernel",      "symbol",          "version",   "device",
                 "cache",       "rounds",          "median_us", "low_us",
                 "high_us",     "ratio",           "ratio_low", "ratio_high",
                 "verdict",     "vgprs",           "sgprs",     "scratch_bytes",
                 "lds_bytes",   "occupancy",       "notes",     "shape",
                 "read_bytes",  "written_bytes",   "gb_per_s",  "memory_share",
                 "gflop_per_s", "arithmetic_share"}};
  for (const LaunchTimings &Launch : Launches)
    for (const Timing &T : Launch.Timings) {
      Table::Row &Row = Out.Rows.emplace_back(
          Table::Row{Launch.Name,
                     Launch.Symbol,
                     nameOf(T.Which).str(),
                     Launch.Device.describe(),
                     Launch.IsCold ? "cold" : "warm",
                     utostr(Launch.Rounds),
                     withDecimals(T.Us.Median, 3),
                     withDecimals(T.Us.Low, 3),
                     withDecimals(T.Us.High, 3),
                     withDecimals(T.Ratio.Median, 4),
                     withDecimals(T.Ratio.Low, 4),
                     withDecimals(T.Ratio.High, 4),
                     nameOf(T.AgainstOriginal).str(),
                     utostr(T.Used.Vgprs),
                     utostr(T.Used.Sgprs),
                     utostr(T.Used.ScratchBytes),
                     utostr(T.Used.LdsBytes),
                     withDecimals(T.Occupancy, 2),
                     join(Launch.Notes, "; "),
                     join(explainShape(Launch.Shape, Launch.Values), ", ")});
      if (Throughput Rate(Launch, T); Launch.Work)
        Row.insert(Row.end(),
                   {utostr(Launch.Work->ReadBytes),
                    utostr(Launch.Work->WrittenBytes),
                    withDecimals(Rate.Gbs, 3),
                    Launch.Peak ? withDecimals(Rate.MemoryShare, 4) : "",
                    withDecimals(Rate.Gflops, 3),
                    Launch.Peak ? withDecimals(Rate.ArithmeticShare, 4) : ""});
      Row.resize(Out.Header.size());
    }
  return Out;
}

std::vector<Table> tuningTables(ArrayRef<TuningResult> Results) {
  auto TitleOf = [](const TuningResult &Result) {
    return "Tuning on " + Result.Device.describe();
  };
  std::vector<Table> Tables;
  for (const auto &[Title, Group] : byTitle(Results, TitleOf))
    Tables.push_back(tuningTable(Title, Group));
  return Tables;
}

Table historyTable(const TuningResult &Result) {
  Table Out{"Candidates for " + briefName(Result.Name),
            {">#", "choices", ">speedup", "outcome", "why"}};
  for (auto [Index, C] : enumerate(Result.Candidates))
    if (C.Outcome != CandidateOutcome::SameCode)
      Out.Rows.push_back(
          {utostr(Index + 1), C.Summary,
           C.Ratio ? describeSpeedup(Result.speedupAt(*C.Ratio)) : "",
           nameOf(C.Outcome).str(), C.Reason});
  if (size_t Same = Result.Candidates.size() - Out.Rows.size())
    Out.Notes.push_back(
        countOf(Same, "candidate", "candidates") +
        " gave the same code as the default or an earlier one.");
  return Out;
}

} // namespace hone
