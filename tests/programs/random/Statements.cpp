// The statements of random kernels.

#include "tests/programs/random/Generator.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone::test {

void KernelGenerator::open(const std::string &Head) {
  line("{0} {{", Head);
  Outer.push_back(Here);
  ++Here.Depth;
}

void KernelGenerator::close() {
  Here = Outer.back();
  Outer.pop_back();
  line("}");
}

KernelGenerator::Index KernelGenerator::openLoop(const Index &Count) {
  std::string Name = freshName("J");
  const char *Counter = pick({"int", "int", "int", "long"});
  open(formatv(chance(80) ? "for ({0} {1} = 0; {1} < {2}; ++{1})"
                          : "for ({0} {1} = {2} - 1; {1} >= 0; --{1})",
               Counter, Name, Count.Text));
  Here.Repeats *= Count.High;
  return Here.Indexes.emplace_back(Name, 0, Count.High - 1);
}

void KernelGenerator::store(StringRef Place, const Type &Element,
                            StringRef Value) {
  line("{0} = {1}(steady(as<{2}>({3})));", Place, Element.Name,
       typeOf(Element.Domain).Name, Value);
}

void KernelGenerator::statements(unsigned Count) {
  while (Count--)
    statement();
}

void KernelGenerator::statement() {
  using Self = KernelGenerator;
  if (Here.IsUniform && chance(50))
    return (this->*pick({&Self::exchange, &Self::reduce, &Self::shuffle,
                         &Self::takeTurns, &Self::scatter,
                         &Self::addFloatsAtomically, &Self::passAlong,
                         &Self::writeWindows}))();
  if (Here.Depth < 4 && chance(55 / Here.Depth + 10))
    return (this->*pick({&Self::loop, &Self::loop, &Self::branch,
                         &Self::privateArray}))();
  if (chance(4))
    return countAtomically();
  if (chance(6))
    return filterBytes();
  (this->*pick({&Self::assign, &Self::assign, &Self::assign, &Self::declare,
                &Self::writeOutput}))();
}

void KernelGenerator::declare() {
  char Domain = (chance(80) ? pick(Palette) : someType()).Domain;
  std::string Name = freshName("V");
  line("{0} {1} = {2};", typeOf(Domain).Name, Name, expression(Domain, 2));
  Here.Variables.push_back({Domain, Name});
}

void KernelGenerator::assign() {
  if (!Here.Arrays.empty() && chance(50)) {
    PrivateArray Array = pick(Here.Arrays);
    std::string Place = element(Array);
    return store(Place, Array.Element, expression(Array.Element.Domain, 2));
  }
  Variable Target = pick(Here.Variables);
  line(chance(75) ? "{0} += {1};" : "{0} = {0} * 3 - {1};", Target.Name,
       expression(Target.Domain, 2));
}

void KernelGenerator::branch() {
  for (const std::string &Head : {expand("if $c", 1), std::string("else")}) {
    open(Head);
    Here.IsUniform = false;
    statements(between(1, 2));
    close();
    if (chance(50))
      break;
  }
}

void KernelGenerator::loop() {
  Index Count = smallSize();
  if (Here.Repeats * Count.High > MaxRepeats)
    return assign();
  bool Diverges = chance(20), Leaves = chance(15);
  if (Diverges) {
    std::string Name = freshName("N");
    line("int {0} = {1} + 1;", Name, indexBelow(Count));
    Count.Text = Name;
  }
  openLoop(Count);
  Here.IsUniform &= !Diverges && !Leaves;
  statements(between(0, 2));
  if (Leaves)
    line(chance(50) ? "if {0} break;" : "if {0} continue;", expression('c', 1));
  assign();
  close();
}

void KernelGenerator::privateArray() {
  PrivateArray Array{
      chance(60) ? pick(Palette) : someType(), freshName("T"), {}};
  std::string Declared;
  int64_t Repeats = Here.Repeats;
  for (auto Rank = pick({1, 1, 2}); Rank; --Rank) {
    Index Extent = smallSize();
    Repeats *= Extent.High;
    if (Repeats > 2 * MaxRepeats)
      break;
    Array.Extents.push_back(Extent);
    Declared += formatv("[{0}]", Extent.High + pick({0, 1, 5, 12}));
  }
  if (Array.Extents.empty())
    return assign();
  line("{0} {1}{2};", Array.Element.Name, Array.Name, Declared);
  auto ForEachElement = [&](function_ref<void(StringRef)> Visit) {
    std::string Place = Array.Name;
    for (const Index &Extent : Array.Extents)
      Place += "[" + openLoop(Extent).Text + "]";
    Visit(Place);
    for (size_t Left = Array.Extents.size(); Left; --Left)
      close();
  };
  char Domain = Array.Element.Domain;
  ForEachElement([&](StringRef Place) {
    store(Place, Array.Element, expression(Domain, 1));
  });
  Here.Arrays.push_back(Array);
  statements(between(0, 2));
  ForEachElement([&](StringRef Place) {
    Variable Sum = Here.Variables.front();
    line("{0} = as<{1}>({2}({3})) - {0};", Sum.Name, typeOf(Sum.Domain).Name,
         typeOf(Domain).Name, Place);
  });
}

void KernelGenerator::writeOutput() {
  Buffer Output = Buffers[pick(Outputs)];
  std::string Place = ownSlot(Output);
  store(Place, Output.Element, expression(Output.Element.Domain, 2));
}

void KernelGenerator::countAtomically() {
  Index Bins = smallSize();
  size_t Counters = addBuffer(typeOf('u'), true);
  Buffers[Counters].Length = Bins.High;
  std::string Bin = indexBelow(Bins);
  line("atomic{0}(&{1}[{2}], {3});", chance(50) ? "Add" : "Xor",
       Buffers[Counters].Text, Bin, expression('u', 1));
}

/// A sum of products of bytes, as in a filter or a quantized layer.
void KernelGenerator::filterBytes() {
  Index Taps = smallSize();
  if (Here.Repeats * Taps.High > 2 * MaxRepeats)
    return assign();
  std::array<std::string, 2> Sides;
  for (std::string &Side : Sides) {
    size_t Bytes = addBuffer(
        pick({Type{"uint8_t", 'u', 0, 256}, Type{"int8_t", 'u', -128, 127}}),
        false);
    Buffers[Bytes].Length = 4 * Items + Taps.High;
    Side = Buffers[Bytes].Text +
           pick({"[Item + {0}]", "[4 * Item + {0}]", "[{0}]"});
  }
  std::string Sum = freshName("S");
  line("{0} {1} = 0;", pick({"int", "int", "long"}), Sum);
  Index Tap = openLoop(Taps);
  std::string Product =
      formatv((Sides[0] + " * " + Sides[1]).c_str(), Tap.Text);
  line(pick({"{0} += {1};", "{0} += {1};", "{0} = ({0} >> 1) + {1};",
             "{0} = {1} - {0};"}),
       Sum, Product);
  close();
  Variable Target = pick(Here.Variables);
  line("{0} += as<{1}>(uint64_t({2}));", Target.Name,
       typeOf(Target.Domain).Name, Sum);
}

/// Each thread gets the value of another in its block.
void KernelGenerator::exchange() {
  Variable Value = pick(Here.Variables);
  std::string Memory = "Shared";
  if (chance(40)) {
    Buffer &Global = Buffers[addBuffer(typeOf('l'), true)];
    Global.Length = Items;
    Memory = "(" + Global.Text + " + Group * Threads)";
  }
  line("{0}[Thread] = toBits({1});", Memory, Value.Name);
  line("__syncthreads();");
  line("{0} += fromBits<{1}>({2}[{3}]);", Value.Name, typeOf(Value.Domain).Name,
       Memory,
       expand(pick({"Threads - 1 - Thread", "(Thread + $s) % Threads",
                    "Thread / $s", "0"})));
  line("__syncthreads();");
}

void KernelGenerator::reduce() {
  Variable Value = pick(Here.Variables);
  const char *Name = typeOf(Value.Domain).Name;
  line("Shared[Thread] = toBits({0});", Value.Name);
  line("__syncthreads();");
  open("for (int Step = Threads / 2; Step > 0; Step /= 2)");
  line("if (Thread < Step) Shared[Thread] = toBits(fromBits<{0}>(Shared["
       "Thread]) + fromBits<{0}>(Shared[Thread + Step]));",
       Name);
  line("__syncthreads();");
  close();
  line("{0} -= fromBits<{1}>(Shared[0]);", Value.Name, Name);
  line("__syncthreads();");
}

void KernelGenerator::shuffle() {
  // What a lane reads from one that does not exist is not defined.
  if (Threads % 64 || chance(60))
    return reduceWave();
  Variable Value = pick(Here.Variables);
  std::string Form = expand(
      pick({"{0} += __shfl_xor({0}, int($s) % warpSize);",
            "{0} += __shfl_down({0}, $s);", "{0} += __shfl({0}, $s);",
            "{0} += __shfl_up({0}, $s, 32);", "{0} += __popcll(__ballot($c));",
            "{0} += __syncthreads_count($c);"}),
      1);
  line(Form.c_str(), Value.Name);
}

/// A sum or a scan over some lanes, of whose results only some are used.
void KernelGenerator::reduceWave() {
  Variable Value = pick(Here.Variables);
  int Width = pick({2, 4, 8, 16, 32, 32, 64, 64});
  std::string Sum = freshName("S");
  line("auto {0} = {1};", Sum, Value.Name);
  for (auto Left = pick({0, 0, 1, 3}); Left; --Left)
    line("{0} += __builtin_amdgcn_update_dpp(0, int(toBits({0}) % 1000 + "
         "__lane_id()), {1}, 15, 15, false) ^ __lane_id();",
         Sum,
         pick({0x1b, 0x55, 0xb1, 0x101, 0x104, 0x111, 0x118, 0x123, 0x130,
               0x138, 0x142, 0x143}));
  open(formatv("for (int Step = {0}; Step > 0; Step /= 2)", Width / 2));
  line(pick({"{0} += __shfl_down({0}, Step, {1});",
             "{0} += __shfl_down({0}, Step + 0 * {1});",
             "{0} += __shfl_xor({0}, Step, {1});",
             "{{ auto Below = __shfl_up({0}, Step, {1}); if (Thread % {1} >= "
             "Step) {0} += Below; }"}),
       Sum, Width);
  close();
  line(
      pick({"if (Thread % {2} == 0) {1} -= {0};",
            "if (Thread == {2} - 1) {1} -= {0};", "{1} -= __shfl({0}, 0, {2});",
            Threads % Width ? "{1} -= __shfl({0}, 0, {2});"
                            : "{1} -= __shfl({0}, {2} - 1, {2});",
            "if (Thread % {2} < 3) {1} -= {0};"}),
      Sum, Value.Name, Width);
}

/// The lanes of a wave update one element in turn, with no barrier.
void KernelGenerator::takeTurns() {
  Index Turns = smallSize();
  if (Here.Repeats * Turns.High > 2 * MaxRepeats)
    return assign();
  Variable Value = pick(Here.Variables);
  line("Shared[Thread] = Item;");
  line("__syncthreads();");
  Index Turn = openLoop(Turns);
  line("if (Thread % warpSize == {0}) Shared[Thread / warpSize] = "
       "Shared[Thread / warpSize] * 3 + toBits({1});",
       Turn.Text, Value.Name);
  close();
  line("__syncthreads();");
  line("{0} += Shared[Thread / warpSize] % 1021;", Value.Name);
  line("__syncthreads();");
}

/// Lets every variable reach an output, in the pattern of ordinary kernels.
void KernelGenerator::keepResults() {
  std::vector<Variable> Results = Here.Variables;
  for (auto [Number, Result] : enumerate(Results)) {
    Buffer Output = Buffers[Outputs[Number % Outputs.size()]];
    const char *Name = typeOf(Output.Element.Domain).Name;
    bool Loops = Slots > 1 && chance(70);
    std::string Slot = Loops ? openLoop(sizeArgument(Slots)).Text : "0";
    std::string Place =
        formatv("{0}[{1} + {2} * {3}]", Output.Text, OwnStart, Slot, OwnStep);
    bool Overwrites = Number == 0 && chance(50);
    std::string Rest = Overwrites ? leaf(Output.Element.Domain)
                                  : formatv("{0}({1})", Name, Place).str();
    store(Place, Output.Element,
          formatv("as<{0}>({1}) + {2}", Name, Result.Name, Rest).str());
    if (Loops)
      close();
  }
}

} // namespace hone::test
