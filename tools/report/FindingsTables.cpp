#include "runtime/tune/Search.h"
#include "tools/report/Findings.h"
#include "tools/report/GraphGain.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include <map>
#include <set>

using namespace llvm;

namespace hone {
namespace {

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

/// Names the kernel only in the first of its rows.
void addRow(Table &Out, StringRef &Last, StringRef Kernel, Table::Row Rest) {
  // Static kernels of one name are told apart by their place.
  bool IsNew = std::exchange(Last, Kernel).data() != Kernel.data();
  Rest.insert(Rest.begin(), IsNew ? Kernel.str() : "");
  Out.Rows.push_back(std::move(Rest));
}

} // namespace

std::string describeGain(DeviceTime Time) {
  Scale Shown = Scale::forTimes({Time.OriginalUs, Time.ActualUs});
  return Shown(Time.OriginalUs) + " -> " + Shown(Time.ActualUs) + " (" +
         describeSpeedup(Time.OriginalUs / Time.ActualUs) + ")";
}

std::string nameOfFusion(const VariantReport &Variant) {
  return briefName(join(Variant.Fused, " + "));
}

std::string listFacts(ArrayRef<std::string> Words,
                      ArrayRef<std::string> Exact) {
  constexpr size_t Room = 200;
  return Words.empty() ? listSome(Exact, " ", Room)
                       : listSome(Words, "; ", Room);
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
  if (std::optional<GraphGain> Gain = GraphGain::estimate(Run))
    Lines.push_back(Gain->describe());

  for (const KernelReport &Kernel : Run.Kernels)
    if (any_of(Kernel.Variants,
               [](auto &V) { return V.State == VariantState::Differs; }))
      Lines.push_back(
          "a variant of " + briefName(Kernel.Name) +
          " gave other results than the original, and was not used; `hone "
          "replay --bisect` on a recording finds the cause");
  if (!all_of(Run.Processes, std::mem_fn(&ProcessReport::IsFinished)))
    Lines.emplace_back("a process was killed or is still running, so its "
                       "figures are from its last interim report");
  return Lines;
}

Table kernelTable(const Report &Run) {
  Table Out{"Kernels (" + describeRun(Run) + ")",
            {"kernel", ">launches", ">specialized", ">time before",
             ">time after", "left alone because"}};
  std::vector<double> Times;
  for (const KernelReport &Kernel : Run.Kernels)
    if (Kernel.Time)
      Times.insert(Times.end(),
                   {Kernel.Time->OriginalUs, Kernel.Time->ActualUs});
  Scale Time = Scale::forTimes(Times);
  for (const KernelReport &Kernel : Run.Kernels)
    Out.Rows.push_back({Kernel.Name, utostr(Kernel.Launches),
                        utostr(Kernel.SpecializedLaunches),
                        Kernel.Time ? Time(Kernel.Time->OriginalUs) : "",
                        Kernel.Time ? Time(Kernel.Time->ActualUs) : "",
                        Kernel.Reason});
  Out.Notes.emplace_back("Times are estimated from the launches that were "
                         "timed, which only mode auto does.");
  return Out;
}

Table variantTable(const Report &Run) {
  Table Out{"Variants",
            {"kernel", ">variant", "state", "checked", ">launches", ">speedup",
             "bound by", ">VGPRs", ">scratch", ">LDS", ">compile", "tuning"}};
  MapVector<StringRef, std::vector<std::string>> Unchecked;
  StringRef Last;
  for (const KernelReport &Kernel : Run.Kernels)
    for (auto [Index, V] : enumerate(Kernel.Variants)) {
      std::string Compile =
          V.Compiled ? withDecimals(V.Compiled->CompileMs, 0) + " ms" : "";
      addRow(Out, Last, Kernel.Name,
             {utostr(Index + 1), nameOf(V.State).str(),
              V.IsChecked ? "yes" : "no", utostr(V.Launches),
              V.Speedup ? describeSpeedup(*V.Speedup) : "",
              V.Compiled ? V.Compiled->Bound : "",
              describeChange(V.Compiled, &Resources::Vgprs),
              describeChange(V.Compiled, &Resources::ScratchBytes),
              describeChange(V.Compiled, &Resources::LdsBytes),
              V.FromCache ? "cached" : Compile, describeChoices(V.Choices)});
      if (!V.Reason.empty() && V.Reason != Kernel.Reason)
        Out.Notes.push_back(formatv("{0}, variant {1}: {2}",
                                    briefName(Kernel.Name), Index + 1,
                                    V.Reason));
      if (!V.UncheckedBecause.empty())
        Unchecked[V.UncheckedBecause].push_back(briefName(Kernel.Name));
    }
  for (const auto &[Why, Kernels] : Unchecked)
    Out.Notes.push_back(
        formatv("Not checked, since {0}: {1}", Why, listSome(Kernels)));
  return Out;
}

Table factTable(const Report &Run) {
  Table Out{"What the variants assume", {"kernel", "variant", "facts"}};
  StringRef Last;
  for (const KernelReport &Kernel : Run.Kernels) {
    // The candidates of a race have the same facts.
    MapVector<std::vector<std::string>, std::vector<size_t>,
              std::map<std::vector<std::string>, unsigned>>
        Races;
    for (auto [Index, V] : enumerate(Kernel.Variants)) {
      std::vector<std::string> Key = V.Facts;
      append_range(Key, V.Fused);
      Races[Key].push_back(Index + 1);
    }
    for (const auto &[Key, Numbers] : Races) {
      const VariantReport &First = Kernel.Variants[Numbers[0] - 1];
      addRow(Out, Last, Kernel.Name,
             {formatv("{0}", iterator_range(Numbers)),
              (First.Fused.empty() ? ""
                                   : "fused as " + nameOfFusion(First) + "; ") +
                  listFacts(First.FactsInWords, First.Facts)});
    }
  }
  return Out;
}

Table remarkTable(const Report &Run) {
  Table Out{"What the optimizer did",
            {"kernel", ">variant", "pass", "applied", "remark"}};
  StringRef Last;
  for (const KernelReport &Kernel : Run.Kernels)
    for (auto [Index, V] : enumerate(Kernel.Variants))
      if (V.Compiled)
        for (const Remark &One : V.Compiled->Remarks)
          addRow(Out, Last, Kernel.Name,
                 {utostr(Index + 1), One.Pass, One.IsApplied ? "yes" : "no",
                  One.Text});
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

} // namespace hone
