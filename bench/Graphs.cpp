// The estimated time of one launch of some typical graphs on a simulated
// MI300A. docs/graphs.md has the method.

#include "tests/runtime/Harness.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace hone::test;

namespace {

struct LastLaunch {
  unsigned Kernels = 0;
  double Us = 0;
  std::string Hash;
};

LastLaunch measure(const char *Program, Words Scenario, const Words &Settings) {
  Scenario.insert(Scenario.begin(), program(Program));
  Scenario.emplace_back("2");
  Ran Run = Site({"HONE_CHECKED=0", "HONE_MODE=eager"})
                .run(Scenario, Settings, {"--gpu", "mi300a"});
  if (!Run.isRight()) {
    errs() << "bench-graphs: a workload failed\n" << Run.Out << Run.Err;
    exit(1);
  }
  LastLaunch Last, Next;
  for (const json::Object &Dispatch : Run.Dispatches)
    if (Dispatch.getString("kernel") == "mark") {
      Last = std::exchange(Next, {});
    } else if (std::optional<double> Us = Dispatch.getNumber("time_us")) {
      ++Next.Kernels;
      Next.Us += *Us;
    }
  Last.Hash = Run.Out;
  return Last;
}

void printPlanningTimes() {
  outs()
      << "\nProcessor time in ms of the launching thread, with a warm cache.\n"
      << formatv("{0,6} {1,22} {2,22}\n", "nodes", "capture, first launch",
                 "update, next launch");
  for (const char *Nodes : {"100", "1000", "4000"}) {
    Words Scenario = {program("graph-changes"), "planning", Nodes};
    Site Here({"HONE_CHECKED=0", "HONE_MODE=eager"});
    Here.run(Scenario);
    Ran On = Here.run(Scenario), Off = Here.run(Scenario, {"HONE_MODE=off"});
    auto Both = [&](const char *Name) {
      return formatv("{0:F1} -> {1:F1}", Off.figure(Name), On.figure(Name));
    };
    outs() << formatv("{0,6} {1,22} {2,22}\n", Nodes, Both("first"),
                      Both("update"));
  }
}

} // namespace

int main() {
  constexpr const char *Row =
      "{0,-20} {1,8} {2,10} {3,9:F1} {4,9:F2} {5,7:F2}\n";
  outs() << "Estimates for an MI300A. The gains are over the plain graph.\n"
         << formatv("{0,-20} {1,8} {2,10} {3,9} {4,9} {5,7}\n", "graph", "size",
                    "launches", "plain us", "variants", "fused");
  bool AllSame = true;
  for (const Words &Scenario : {Words{"elementwise", "1000000"},
                                {"elementwise", "10000"},
                                {"halos", "1028"},
                                {"conjugate-gradient", "256"},
                                {"conjugate-gradient", "1000"},
                                {"decode", "1024"},
                                {"decode", "2048"}}) {
    LastLaunch Plain =
                   measure("graph-workloads-plain", Scenario, {"LD_PRELOAD="}),
               Off = measure("graph-workloads", Scenario, {"HONE_MODE=off"}),
               Apart =
                   measure("graph-workloads", Scenario, {"HONE_FUSION=off"}),
               Fused = measure("graph-workloads", Scenario, {});
    outs() << formatv(Row, Scenario[0], Scenario[1],
                      formatv("{0} -> {1}", Plain.Kernels, Fused.Kernels),
                      Plain.Us, Plain.Us / Apart.Us, Plain.Us / Fused.Us);
    AllSame &= Off.Hash == Fused.Hash;
  }
  outs() << (AllSame ? "All have the same bits.\n" : "DIFFERENT BITS\n");
  printPlanningTimes();
  return AllSame ? 0 : 1;
}
