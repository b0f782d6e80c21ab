// Chance, parameters, buffers, and the frame around a random kernel's body.

#include "tests/programs/random/Generator.h"
#include "llvm/ADT/StringExtras.h"
#include <numeric>

using namespace llvm;

namespace hone::test {

KernelGenerator::KernelGenerator(unsigned Seed) : Seed(Seed), Random(Seed) {}

int64_t KernelGenerator::between(int64_t Low, int64_t High) {
  return Low + int64_t(Random() % uint64_t(High - Low + 1));
}

std::string KernelGenerator::freshName(StringRef Stem) {
  return Stem.str() + utostr(Names++);
}

std::string KernelGenerator::parameter(StringRef TypeName, bool MayVary,
                                       function_ref<std::string()> Draw) {
  Parameter Added{TypeName.str(), freshName("A"), {Draw()}, false};
  Added.IsMember = chance(MemberPercent);
  bool Varies = MayVary && chance(40);
  while (Added.Values.size() < Launches)
    Added.Values.push_back(Varies ? Draw() : Added.Values.front());
  Parameters.push_back(Added);
  return (Added.IsMember ? "P." : "") + Added.Name;
}

KernelGenerator::Index KernelGenerator::sizeArgument(int64_t Value,
                                                     bool MayVary) {
  const char *TypeName =
      Value < 100 ? pick({"int", "int", "int", "long", "short", "signed char"})
                  : pick({"int", "int", "int", "long"});
  // Sizes that vary often keep a factor in common, which is a fact of its own.
  int64_t Factor = std::gcd(Value, pick({1, 4, 64}));
  bool IsFirst = true;
  auto Draw = [&] {
    return itostr(std::exchange(IsFirst, false)
                      ? Value
                      : Factor * between(1, Value / Factor));
  };
  return {parameter(TypeName, MayVary, Draw), 1, Value};
}

KernelGenerator::Type KernelGenerator::typeOf(char Domain) {
  switch (Domain) {
  case 'u':
    return {"unsigned", 'u', 0, 0x1p32};
  case 'l':
    return {"uint64_t", 'l', 0, 0x1p63};
  case 'f':
    return {"float", 'f', -4, 4};
  default:
    return {"double", 'd', -4, 4};
  }
}

KernelGenerator::Type KernelGenerator::someType() {
  return pick({typeOf('f'), typeOf('f'), typeOf('f'), typeOf('u'), typeOf('d'),
               typeOf('l'), Type{"int", 'u', -1000, 1000},
               Type{"uint8_t", 'u', 0, 256}, Type{"int8_t", 'u', -128, 127},
               Type{"uint16_t", 'u', 0, 65535},
               Type{"short", 'u', -30000, 30000}, Type{"__half", 'f', -4, 4}});
}

size_t KernelGenerator::addBuffer(Type Element, bool IsWritten) {
  std::string TypeName =
      formatv("{0}{1} *", IsWritten ? "" : "const ", Element.Name);
  std::string Text =
      parameter(TypeName, false, [&] { return "B" + utostr(Buffers.size()); });
  Buffers.push_back({Element, Text, IsWritten});
  // The kernel gets the buffer's end, a base for indices from 1, or one that
  // lies in another allocation.
  if (chance(15)) {
    Buffers.back().Displacement = Parameters.size();
    Buffers.back().Text = formatv("({0} - {1})", Text,
                                  parameter("int", false, [] { return ""; }));
  }
  return Buffers.size() - 1;
}

void KernelGenerator::addBuffers() {
  Slots = pick({1, 1, 1, 2, 3, 4, 8});
  bool InColumns = Slots > 1 && chance(30);
  int64_t Slack = InColumns ? 0 : pick({0, 0, 0, 1, 4});
  OwnStart = "Item";
  OwnStep = InColumns ? sizeArgument(Items, false).Text : "1";
  if (!InColumns && Slots + Slack > 1)
    OwnStart += " * " + (chance(70) ? sizeArgument(Slots + Slack, false).Text
                                    : itostr(Slots + Slack));
  for (bool IsWritten : {true, false})
    for (auto Left = between(1, 3); Left; --Left) {
      auto &Group = IsWritten ? Outputs : Inputs;
      std::optional<size_t> Twin;
      if (!Group.empty() && chance(35))
        Twin = Group.front();
      Group.push_back(
          addBuffer(Twin ? Buffers[*Twin].Element : pick(Palette), IsWritten));
      Buffer &Added = Buffers.back();
      Added.AliasOf = Twin;
      Added.Shift = between(0, IsWritten ? Slack : 9);
      Added.Length = IsWritten ? Items * (Slots + Slack) : 1;
    }
}

void KernelGenerator::chooseGeometry() {
  using Sizes = std::array<int64_t, 3>;
  Block = chance(60)
              ? Sizes{pick({64, 128, 256, 256, 512, 1024, 32, 96, 100}), 1, 1}
              : pick({Sizes{16, 16, 1}, Sizes{32, 8, 1}, Sizes{64, 4, 1},
                      Sizes{8, 8, 4}, Sizes{4, 4, 4}, Sizes{7, 5, 3},
                      Sizes{1, 64, 1}, Sizes{12, 6, 1}});
  bool IsTiny = chance(20);
  if (IsTiny)
    Block =
        pick({Sizes{1, 1, 1}, Sizes{3, 1, 1}, Sizes{8, 1, 1}, Sizes{16, 1, 1},
              Sizes{32, 1, 1}, Sizes{32, 1, 1}, Sizes{20, 1, 1}, Sizes{4, 4, 1},
              Sizes{1, 4, 1}, Sizes{2, 3, 2}});
  Threads = Block[0] * Block[1] * Block[2];
  // Large grids invite merging; small ones leave time for deep loops.
  bool IsLarge = !IsTiny && chance(60);
  MaxRepeats = IsLarge ? 12 : 200;
  int64_t Blocks = divideCeil(
      IsLarge ? between(16000, 70000) : between(1, 2500), uint64_t(Threads));
  if (Block[1] > 1 || chance(15))
    for (unsigned D : {2, 1}) {
      Grid[D] = std::min(Blocks, between(1, D == 1 ? 12 : 3));
      Blocks /= Grid[D];
    }
  Grid[0] = chance(50) ? alignTo(Blocks, 4) : Blocks;
  Items = Threads * Grid[0] * Grid[1] * Grid[2];
}

void KernelGenerator::openElementwise() {
  const char *Counter = pick({"int", "int", "unsigned", "long", "size_t"});
  std::string First =
      formatv("{0}(blockIdx.x) * blockDim.x + threadIdx.x", Counter);
  bool Strides = chance(30);
  if (Strides)
    Items *= pick({1, 1, 2, 3});
  bool IsChecked = Strides || chance(85);
  if (IsChecked && chance(50))
    Items -= between(0, Threads - 1);
  std::string Count = formatv("{0}({1})", Counter, sizeArgument(Items).Text);
  if (Strides) {
    open(formatv("for ({0} Id = {1}; Id < {2}; Id += blockDim.x * gridDim.x)",
                 Counter, First, Count));
  } else {
    line("{0} Id = {1};", Counter, First);
    bool Returns = chance(50);
    if (IsChecked && Returns)
      line("if (Id >= {0}) return;", Count);
    open(IsChecked && !Returns ? "if (Id < " + Count + ")" : "");
  }
  line("std::make_signed_t<{0}> Item = Id;", Counter);
}

void KernelGenerator::openTiled() {
  std::array<std::string, 3> Extent;
  Items = 1;
  for (auto [D, Axis] : enumerate(StringRef("xyz"))) {
    int64_t Size = Grid[D] * Block[D];
    if (chance(40))
      Size -= between(0, Block[D] - 1);
    Items *= Size;
    Extent[D] = sizeArgument(Size).Text;
    line("int {0} = blockIdx.{0} * blockDim.{0} + threadIdx.{0};", Axis);
    Here.Indexes.push_back({std::string(1, Axis), 0, Size - 1});
  }
  open(formatv("if (x < {0} && y < {1} && z < {2})", Extent[0], Extent[1],
               Extent[2]));
  line("auto Item = (z * {0} + y) * {1} + x;", Extent[1], Extent[0]);
}

void KernelGenerator::openCooperative() {
  line("int Threads = blockDim.x * blockDim.y * blockDim.z;");
  line("int Thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + "
       "threadIdx.x;");
  line("int Group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + "
       "blockIdx.x;");
  line("int Item = Group * Threads + Thread;");
  line("int Lane = Thread % 64, Wave = Group * ((Threads + 63) / 64) + "
       "Thread / 64;");
  if (chance(50)) {
    DynamicLds = 8 * Threads;
    line("extern __shared__ uint64_t Shared[];");
  } else {
    line("__shared__ uint64_t Shared[{0}];", Threads);
  }
  open("");
  Here.IsUniform = true;
  Here.Indexes.push_back({"Thread", 0, Threads - 1});
  Here.Indexes.push_back({"Lane", 0, 63});
  Here.Indexes.push_back({"Group", 0, Items / Threads - 1});
}

std::string KernelGenerator::signature(std::string &Struct) const {
  std::vector<std::string> Plain;
  for (const Parameter &Each : Parameters)
    if (std::string Text = Each.TypeName + " " + Each.Name; Each.IsMember)
      Struct += " " + Text + ";";
    else
      Plain.push_back(Text);
  Plain.insert(Plain.begin() + Seed % (Plain.size() + 1),
               formatv("Members{0} P", Seed));
  return join(Plain, ", ");
}

/// Places each buffer in an allocation of its own, in one that it shares with
/// others of its type, or over its twin.
std::string KernelGenerator::hostMemory(std::string &Results) {
  for (const Buffer &Each : Buffers)
    if (Each.AliasOf) {
      int64_t &Length = Buffers[*Each.AliasOf].Length;
      Length = std::max(Length, Each.Shift + Each.Length);
    }
  std::vector<std::pair<Type, int64_t>> Pools;
  std::string Allocations, Pointers;
  bool Shares = chance(40);
  for (auto [Number, Each] : enumerate(Buffers)) {
    if (Each.AliasOf) {
      Pointers += formatv("  auto *B{0} = B{1} + {2};\n", Number, *Each.AliasOf,
                          Each.Shift);
      continue;
    }
    auto Pool = find_if(Pools, [&, Name = StringRef(Each.Element.Name)](
                                   auto &P) { return Name == P.first.Name; });
    if (!Shares || Pool == Pools.end())
      Pool = Pools.insert(Pools.end(), {Each.Element, pick({0, 0, 0, 1, 2})});
    int64_t Start = alignTo(Pool->second, pick({1, 1, 64}));
    Pool->second = Start + Each.Length;
    Pointers += formatv("  auto *B{0} = M{1}.Device + {2};\n", Number,
                        Pool - Pools.begin(), Start);
  }
  for (auto [Number, Each] : enumerate(Buffers))
    if (Each.Displacement) {
      std::string By = itostr(pick<int64_t>(
          {Each.Length, -1, -Each.Length, 2 * Each.Length, -5000}));
      Parameters[*Each.Displacement].Values.assign(Launches, By);
      Pointers += formatv("  B{0} += {1};\n", Number, By);
    }
  bool AreNeighbours = chance(50);
  for (auto [Number, Pool] : enumerate(Pools)) {
    auto [Element, Length] = Pool;
    if (AreNeighbours)
      Length = alignTo(Length, 4096);
    Allocations +=
        formatv("  auto M{0} = R.random<{1}>({2}, {3:F1}, {4:F1});\n", Number,
                Element.Name, Length, Element.Low, Element.High);
    Results += formatv(" R.record(M{0});", Number);
  }
  return Allocations + Pointers;
}

std::string KernelGenerator::hostLaunches() const {
  std::string Text;
  for (unsigned Launch = 0; Launch < Launches; ++Launch) {
    std::vector<std::string> Plain, Members;
    for (const Parameter &Each : Parameters)
      (Each.IsMember ? Members : Plain).push_back(Each.Values[Launch]);
    Plain.insert(Plain.begin() + Seed % (Plain.size() + 1),
                 "{" + join(Members, ", ") + "}");
    Text += formatv("  R.launch(KERNEL(random{0}_), kernels::Shape(dim3({1}), "
                    "dim3({2}), {3}))({4});\n  Keep();\n",
                    Seed, iterator_range(Grid), iterator_range(Block),
                    DynamicLds, join(Plain, ", "));
  }
  return Text;
}

std::string KernelGenerator::generate() {
  // Enough launches with changing values make the runtime widen its facts.
  Launches = chance(12) ? 6 : 1;
  MemberPercent = pick({0, 0, 50, 100});
  Palette = {someType(), someType()};
  chooseGeometry();
  if (chance(40))
    openCooperative();
  else if (Items == Grid[0] * Block[0])
    openElementwise();
  else
    openTiled();
  Here.Indexes.insert(Here.Indexes.end(), 3, {"Item", 0, Items - 1});
  addBuffers();
  for (auto Left = between(1, 3); Left; --Left)
    declare();
  statements(between(0, 5));
  keepResults();
  close();

  std::string Struct, Results;
  std::string Signature = signature(Struct), Memory = hostMemory(Results);
  return formatv("struct Members{0} {{ {1} };\n"
                 "__global__ void random{0}_({2}) {{\n{3}}\n"
                 "WORKLOAD(random{0}_) {{\n{4}  auto Keep = [&] {{ {5} };\n"
                 "{6}}\n\n",
                 Seed, Struct, Signature, Body, Memory, Results,
                 hostLaunches());
}

} // namespace hone::test
