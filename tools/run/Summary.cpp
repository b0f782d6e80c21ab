#include "tools/run/Summary.h"
#include "tools/report/Findings.h"
#include <cstring>

using namespace llvm;

namespace hone {

static void summarizeKernel(const KernelReport &Kernel, raw_ostream &OS) {
  OS << "hone:   " << printable(briefName(Kernel.Name)) << ": ";
  if (Kernel.Time && Kernel.SpecializedLaunches)
    OS << describeGain(*Kernel.Time) << ", ";
  else if (Kernel.Time)
    OS << describeTime(Kernel.Time->OriginalUs) << ", ";
  if (!Kernel.SpecializedLaunches) {
    OS << "left alone: "
       << printable(StringRef(Kernel.Reason).split('\n').first) << '\n';
    return;
  }
  size_t Used = count_if(Kernel.Variants, [](auto &V) { return V.Launches; });
  OS << formatv("{0} of {1} in {2}", Kernel.SpecializedLaunches,
                countOf(Kernel.Launches, "launch", "launches"),
                countOf(Used, "variant", "variants"));
  auto Busiest = max_element(Kernel.Variants, [](auto &A, auto &B) {
    return A.Launches < B.Launches;
  });
  if (Used && !Busiest->Fused.empty())
    OS << ", fused as " << printable(nameOfFusion(*Busiest));
  OS << '\n';
}

std::string summarizeRun(const Report &Run, int Signal) {
  constexpr size_t MaxLines = 8;
  if (Run.Use == Mode::Off)
    return "hone: the mode was off\n";
  if (Run.Kernels.empty() && Signal)
    return formatv("hone: the command was ended by signal {0} ({1}) before it "
                   "had reported a launch\n",
                   Signal, strsignal(Signal));
  if (Run.Kernels.empty())
    return "hone: no kernel launches were reported; `hone doctor PROGRAM` "
           "checks the GPU and the build\n";
  uint64_t Launches = 0, Specialized = 0, Kernels = 0;
  for (const KernelReport &Kernel : Run.Kernels) {
    Launches += Kernel.Launches;
    Specialized += Kernel.SpecializedLaunches;
    Kernels += Kernel.SpecializedLaunches != 0;
  }
  std::string Text;
  raw_string_ostream OS(Text);
  for (const std::string &Line : headlinesOf(Run))
    OS << "hone: " << printable(Line) << '\n';
  OS << formatv("hone: specialized {0} of {1} and {2} of {3}; {4} compiled, "
                "{5} from the cache\n",
                Kernels, countOf(Run.Kernels.size(), "kernel", "kernels"),
                Specialized, countOf(Launches, "launch", "launches"),
                Run.Compiles, Run.CacheHits);

  // A kernel with under 1% of the time does not matter.
  auto Shown =
      ArrayRef(Run.Kernels)
          .take_front(MaxLines)
          .take_while([&](const KernelReport &Kernel) {
            return !Run.Time || (Kernel.Time && Kernel.Time->OriginalUs >=
                                                    Run.Time->OriginalUs / 100);
          });
  for (const KernelReport &Kernel : Shown)
    summarizeKernel(Kernel, OS);
  if (Run.Kernels.size() > Shown.size())
    OS << formatv("hone:   and {0} more; --report FILE lists all\n",
                  Run.Kernels.size() - Shown.size());
  return Text;
}

} // namespace hone
