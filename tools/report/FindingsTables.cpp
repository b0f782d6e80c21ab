#include "runtime/tune/Search.h"
#include "tools/report/BriefName.h"
#include "tools/report/Findings.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

using namespace llvm;

namespace hone {
namespace {

std::string fixed(double Value, int Digits) {
  std::string Text;
  raw_string_ostream(Text) << format("%.*f", Digits, Value);
  return Text;
}

std::string describeInterval(const Estimate &Value) {
  return "±" + fixed(100 * Value.spread(), 1) + "%";
}

std::string describeChange(const std::optional<Variant> &Code,
                           uint32_t Resources::*Which) {
  if (!Code)
    return "";
  return formatv("{0} → {1}", Code->Before.*Which, Code->After.*Which);
}

std::string describeRun(const Report &Run) {
  std::set<std::string> Gpus;
  for (const ProcessReport &Process : Run.Processes)
    Gpus.insert(Process.Gpus.begin(), Process.Gpus.end());
  return formatv("mode {0}, {1}{2}{3}", nameOf(Run.Use),
                 countOf(Run.Processes.size(), "process", "processes"),
                 Gpus.empty() ? "" : " on ", join(Gpus, ", "));
}

/// Keeps tables with the same columns apart by their titles.
class TableSet {
public:
  explicit TableSet(Table::Row Header) : Header(std::move(Header)) {}

  Table &operator[](const std::string &Title) {
    auto Found = find_if(All, [&](Table &T) { return T.Title == Title; });
    return Found != All.end() ? *Found : All.emplace_back(Title, Header);
  }

  std::vector<Table> All;

private:
  Table::Row Header;
};

} // namespace

std::string describeTime(double Microseconds) {
  unsigned Scale = (Microseconds >= 1e3) + (Microseconds >= 1e6);
  double Value = Microseconds / std::array{1.0, 1e3, 1e6}[Scale];
  return fixed(Value, Value < 100 ? 2 : 1) +
         std::array{" us", " ms", " s"}[Scale];
}

std::string describeRatio(double Ratio) { return fixed(Ratio, 2) + "x"; }

std::string describeGain(DeviceTime Time) {
  return describeTime(Time.OriginalUs) + " -> " + describeTime(Time.ActualUs) +
         " (" + describeRatio(Time.OriginalUs / Time.ActualUs) + ")";
}

std::vector<std::string> headlinesOf(const Report &Run) {
  constexpr size_t MaxReasons = 3;
  std::vector<std::string> Lines;
  MapVector<StringRef, double> LeftAlone;
  size_t Untimed = 0;
  for (const KernelReport &Kernel : Run.Kernels) {
    Untimed += !Kernel.Time;
    if (Kernel.Time && !Kernel.SpecializedLaunches)
      LeftAlone[StringRef(Kernel.Reason).split('\n').first] +=
          Kernel.Time->OriginalUs;
  }
  if (Run.Time) {
    Lines.push_back("device time " + describeGain(*Run.Time));
    if (Untimed)
      Lines.back() += ", without " +
                      countOf(Untimed, "kernel that was", "kernels that were") +
                      " not timed";
  }
  auto Reasons = LeftAlone.takeVector();
  stable_sort(Reasons, [](auto &A, auto &B) { return A.second > B.second; });
  for (auto [Reason, Us] : ArrayRef(Reasons).take_front(MaxReasons))
    if (double Percent = 100 * Us / Run.Time->OriginalUs; Percent >= 1)
      Lines.push_back(
          formatv("{0:F0}% of that was left alone: {1}", Percent, Reason));

  for (const KernelReport &Kernel : Run.Kernels)
    if (any_of(Kernel.Variants,
               [](auto &V) { return V.State == VariantState::Differs; }))
      Lines.push_back(
          "a variant of " + briefName(Kernel.Name) +
          " gave other results than the original, and was not used");
  if (!all_of(Run.Processes, std::mem_fn(&ProcessReport::IsFinished)))
    Lines.emplace_back("a process was killed or is still running, so its "
                       "figures are from its last interim report");
  return Lines;
}

Table kernelTable(const Report &Run) {
  Table Out{"Kernels (" + describeRun(Run) + ")",
            {"kernel", ">launches", ">specialized", ">time before",
             ">time after", "left alone because"}};
  for (const KernelReport &Kernel : Run.Kernels)
    Out.Rows.push_back(
        {Kernel.Name, utostr(Kernel.Launches),
         utostr(Kernel.SpecializedLaunches),
         Kernel.Time ? describeTime(Kernel.Time->OriginalUs) : "",
         Kernel.Time ? describeTime(Kernel.Time->ActualUs) : "",
         Kernel.Reason});
  Out.Notes.emplace_back("Times are estimated from the launches that were "
                         "timed, which only mode auto does.");
  return Out;
}

Table variantTable(const Report &Run) {
  Table Out{"Variants",
            {"kernel", "state", "checked", ">launches", ">speedup", "bound by",
             ">VGPRs", ">scratch", ">LDS", ">compile", "tuning", "folded"}};
  MapVector<StringRef, std::vector<StringRef>> Unchecked;
  for (const KernelReport &Kernel : Run.Kernels)
    for (const VariantReport &V : Kernel.Variants) {
      std::string Compile =
          V.Compiled ? describeTime(1e3 * V.Compiled->CompileMs) : "";
      Out.Rows.push_back({Kernel.Name, nameOf(V.State).str(),
                          V.IsChecked ? "yes" : "no", utostr(V.Launches),
                          V.Speedup ? describeRatio(*V.Speedup) : "",
                          V.Compiled ? V.Compiled->Bound : "",
                          describeChange(V.Compiled, &Resources::Vgprs),
                          describeChange(V.Compiled, &Resources::ScratchBytes),
                          describeChange(V.Compiled, &Resources::LdsBytes),
                          V.FromCache ? "cached" : Compile,
                          describeChoices(V.Choices), join(V.Facts, " ")});
      if (!V.Reason.empty() && V.Reason != Kernel.Reason)
        Out.Notes.push_back(Kernel.Name + ": " + V.Reason);
      if (!V.UncheckedBecause.empty())
        Unchecked[V.UncheckedBecause].push_back(Kernel.Name);
    }
  for (const auto &[Why, Kernels] : Unchecked)
    Out.Notes.push_back(formatv("Not checked, since {0}: {1}", Why,
                                listSome(Kernels, briefName)));
  return Out;
}

Table remarkTable(const Report &Run) {
  Table Out{"What the optimizer did",
            {"kernel", ">variant", "pass", "applied", "remark"}};
  for (const KernelReport &Kernel : Run.Kernels)
    for (auto [Index, V] : enumerate(Kernel.Variants))
      if (V.Compiled)
        for (const Remark &One : V.Compiled->Remarks)
          Out.Rows.push_back({Kernel.Name, utostr(Index + 1), One.Pass,
                              One.IsApplied ? "yes" : "no", One.Text});
  return Out;
}

Table arrayTable(const Findings &All) {
  Table Out{"Private arrays",
            {"kernel", "variant", "array", ">bytes", ">used", "place", "why"}};
  auto Add = [&](StringRef Kernel, StringRef Which,
                 ArrayRef<ArrayReport> Arrays) {
    for (const ArrayReport &Array : Arrays)
      Out.Rows.push_back({Kernel.str(), Which.str(), Array.Type,
                          utostr(Array.DeclaredBytes), utostr(Array.UsedBytes),
                          nameOf(Array.Place).str(), Array.Reason});
  };
  if (All.Run)
    for (const KernelReport &Kernel : All.Run->Kernels)
      for (auto [Index, V] : enumerate(Kernel.Variants))
        if (V.Compiled)
          Add(Kernel.Name, "run, " + utostr(Index + 1), V.Compiled->Arrays);
  for (const LaunchTimings &Launch : All.Benchmarks)
    for (const Timing &T : Launch.Timings)
      Add(Launch.Name, nameOf(T.Which), T.Arrays);
  return Out;
}

std::vector<Table> benchTables(ArrayRef<LaunchTimings> Launches) {
  TableSet Tables({"kernel", "version", ">median", ">99% CI", ">ratio",
                   ">99% CI", "verdict", ">VGPRs", ">SGPRs", ">scratch", ">LDS",
                   ">waves"});
  for (const LaunchTimings &Launch : Launches) {
    Table &Out = Tables["Benchmark on " + Launch.Device.describe() +
                        (Launch.IsCold ? ", cold cache" : ", warm cache")];
    for (const Timing &T : Launch.Timings) {
      bool IsVariant = T.Which != Contender::Original;
      Out.Rows.push_back({IsVariant ? "" : Launch.Name, nameOf(T.Which).str(),
                          describeTime(T.Us.Median), describeInterval(T.Us),
                          IsVariant ? describeRatio(T.Ratio.Median) : "",
                          IsVariant ? describeInterval(T.Ratio) : "",
                          IsVariant ? nameOf(T.AgainstOriginal).str() : "",
                          utostr(T.Used.Vgprs), utostr(T.Used.Sgprs),
                          utostr(T.Used.ScratchBytes), utostr(T.Used.LdsBytes),
                          fixed(T.Occupancy, 1)});
    }
    for (const std::string &Note : Launch.Notes)
      Out.Notes.push_back(Launch.Name + ": " + Note);
    if (!Launch.IsTight)
      Out.Notes.push_back(
          formatv("{0}: still noisy after {1} rounds; --seconds allows more",
                  Launch.Name, Launch.Rounds));
  }
  return Tables.All;
}

Table benchSpreadsheet(ArrayRef<LaunchTimings> Launches) {
  Table Out{"",
            {"kernel", "symbol", "version", "device", "cache", "rounds",
             "median_us", "low_us", "high_us", "ratio", "ratio_low",
             "ratio_high", "verdict", "vgprs", "sgprs", "scratch_bytes",
             "lds_bytes", "occupancy", "notes"}};
  for (const LaunchTimings &Launch : Launches)
    for (const Timing &T : Launch.Timings)
      Out.Rows.push_back(
          {Launch.Name, Launch.Symbol, nameOf(T.Which).str(),
           Launch.Device.describe(), Launch.IsCold ? "cold" : "warm",
           utostr(Launch.Rounds), fixed(T.Us.Median, 3), fixed(T.Us.Low, 3),
           fixed(T.Us.High, 3), fixed(T.Ratio.Median, 4), fixed(T.Ratio.Low, 4),
           fixed(T.Ratio.High, 4), nameOf(T.AgainstOriginal).str(),
           utostr(T.Used.Vgprs), utostr(T.Used.Sgprs),
           utostr(T.Used.ScratchBytes), utostr(T.Used.LdsBytes),
           fixed(T.Occupancy, 2), join(Launch.Notes, "; ")});
  return Out;
}

std::vector<Table> tuningTables(ArrayRef<TuningResult> Results) {
  TableSet Tables({"kernel", ">original", ">default", ">tuned", ">ratio",
                   ">tried", "search", "winner"});
  for (const TuningResult &Result : Results) {
    const Candidate *Winner = Result.winner();
    double Ratio = Winner ? Winner->Ratio.value_or(1) : 1;
    Tables["Tuning on " + Result.Device.describe()].Rows.push_back(
        {Result.Name, describeTime(Result.OriginalUs.Median),
         describeTime(Result.DefaultUs.Median),
         describeTime(Result.DefaultUs.Median / Ratio), describeRatio(Ratio),
         utostr(Result.Candidates.size()),
         Result.IsFinished ? "finished" : "unfinished",
         Winner ? Winner->Summary : "default"});
  }
  return Tables.All;
}

Table historyTable(const TuningResult &Result) {
  Table Out{"Candidates for " + Result.Name,
            {">#", "choices", ">ratio", "outcome", "why"}};
  for (auto [Index, C] : enumerate(Result.Candidates))
    Out.Rows.push_back({utostr(Index + 1), C.Summary,
                        C.Ratio ? describeRatio(*C.Ratio) : "",
                        nameOf(C.Outcome).str(), C.Reason});
  return Out;
}

} // namespace hone
