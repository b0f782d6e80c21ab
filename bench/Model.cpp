// Checks hone-sim's time model: runs Microbenchmarks.hip on each whole chip,
// and prints the estimates beside what others have measured on hardware.
// Arguments name the chips; all by default.

#include "bench/Suite.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace hone::bench;
using namespace hone::test;

namespace {

constexpr std::array<StringRef, 3> Chips = {"mi250x", "mi300x", "mi300a"};

struct Point {
  const char *Case; ///< An argument of the microbenchmarks.
  std::array<double, Chips.size()> Published; ///< 0 for none.
};

struct Group {
  const char *Title;
  std::vector<Point> Points;
};

// From https://github.com/RRZE-HPC/gpu-benches at 1038c5d0: gpu-latency,
// gpu-stream, gpu-l2-stream and gpu-strides, each at the nearest size. The
// first column was measured on an MI210, which has 104 of the MI250X's 110
// units.
const Group Groups[] = {
    {"Latency in cycles, by KiB",
     {{"latency,8", {128, 120, 119}},
      {"latency,64", {248, 212, 214}},
      {"latency,2048", {255, 214, 212}},
      {"latency,8192", {434, 454, 422}},
      {"latency,32768", {589, 457, 449}},
      {"latency,131072", {650, 513, 506}},
      {"latency,524288", {690, 877, 813}}}},
    {"GB/s from memory, by the threads in each of a unit's two blocks",
     {{"read,64,0", {185, 554, 447}},
      {"read,128,0", {345, 1049, 846}},
      {"read,256,0", {662, 1959, 1470}},
      {"read,512,0", {1159, 3098, 2269}},
      {"read,1024,0", {1370, 4199, 2677}},
      {"write,128,0", {487, 1948, 1483}},
      {"write,256,0", {907, 3377, 2174}},
      {"write,1024,0", {1511, 4801, 3069}},
      {"scale,128,0", {463, 1534, 1200}},
      {"scale,256,0", {844, 2729, 1837}},
      {"scale,1024,0", {1362, 3997, 2956}},
      {"triad,128,0", {825, 2647, 1874}},
      {"triad,1024,0", {1225, 3866, 3034}}}},
    {"GB/s, by threads and by the KiB in each array",
     {{"read,256,1024", {984, 3853, 3029}},
      {"read,1024,1024", {1656, 7887, 5965}},
      {"scale,256,1024", {1348, 5557, 4268}},
      {"scale,1024,1024", {2691, 13410, 9247}},
      {"write,256,1024", {888, 3651, 2794}},
      {"read,256,32768", {658, 2809, 1965}},
      {"read,1024,32768", {1332, 7684, 4049}},
      {"scale,256,32768", {824, 3585, 2500}},
      {"scale,1024,32768", {1287, 4203, 3963}},
      {"write,1024,32768", {1426, 4997, 2976}}}},
    {"Bytes a cycle from the L1, by stride",
     {{"float,1", {59}},
      {"float,2", {7.9}},
      {"float,3", {15.9}},
      {"float,4", {3.97}},
      {"float,5", {9.1}},
      {"float,6", {7.9}},
      {"float,7", {9.1}},
      {"float,16", {3.97}},
      {"double,1", {31.8}},
      {"double,3", {31.8}},
      {"double,4", {15.9}},
      {"double,8", {7.9}},
      {"double,10", {21.2}},
      {"double,11", {15.9}}}}};

/// Prints one group's rows, and returns their errors.
std::vector<double> check(const Group &Tests, size_t Chip) {
  std::vector<const Point *> Known;
  Words Line = {program("microbenchmarks")};
  for (const Point &Each : Tests.Points)
    if (Each.Published[Chip]) {
      Known.push_back(&Each);
      Line.emplace_back(Each.Case);
    }
  if (Known.empty())
    return {};
  Outcome Run = runSimulated(Line, {}, {"--gpu", Chips[Chip].str()});
  if (Run.Status) {
    errs() << "bench-model: the microbenchmarks failed\n" << Run.Err;
    exit(1);
  }

  outs() << formatv("\n{0}: {1}\n{2,-20}{3,10}{4,10}{5,8}\n", Chips[Chip],
                    Tests.Title, "", "estimate", "published", "error");
  std::vector<double> Errors;
  SmallVector<StringRef> Lines;
  SplitString(Run.Out, Lines);
  for (auto [Each, Text] : zip_equal(Known, Lines)) {
    double Estimate = std::stod(Text.str()), Published = Each->Published[Chip];
    double Error = 100 * (Estimate / Published - 1);
    Errors.push_back(std::abs(Error));
    outs() << formatv("{0,-20}{1,10:F1}{2,10:F1}{3,7:F0}%\n", Each->Case,
                      Estimate, Published, Error);
  }
  return Errors;
}

} // namespace

int main(int Count, char **Arguments) {
  std::vector<StringRef> Wanted(Arguments + 1, Arguments + Count);
  for (StringRef Name : Wanted)
    if (!is_contained(Chips, Name)) {
      errs() << formatv("bench-model: '{0}' is none of {1}\n", Name,
                        join(Chips, ", "));
      return 2;
    }
  outs() << "The published figures are from RRZE-HPC/gpu-benches; those beside "
            "mi250x are of an MI210.\nThe model was fitted to them.\n";
  std::vector<double> Errors;
  for (auto [Chip, Name] : enumerate(Chips))
    if (Wanted.empty() || is_contained(Wanted, Name))
      for (const Group &Tests : Groups)
        append_range(Errors, check(Tests, Chip));
  auto Within = [&](double Limit) {
    return count_if(Errors, [&](double Error) { return Error <= Limit; });
  };
  outs() << formatv("\n{0} points: median error {1:F1}%, largest {2:F0}%; {3} "
                    "within 5%, {4} within 15%\n",
                    Errors.size(), median(Errors), *max_element(Errors),
                    Within(5), Within(15));
}
