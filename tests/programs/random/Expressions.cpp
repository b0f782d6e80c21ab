// The expressions of random kernels.

#include "tests/programs/random/Generator.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone::test {

/// The forms that an expression of a domain, or a condition, can take.
static ArrayRef<const char *> formsOf(char Domain) {
  static constexpr const char *Unsigned[] = {
      "($u + $u)", "($u - $u)", "($u * $u + $u)", "($u ^ $u)", "($u & $U)",
      "($u | $u)", "($u << $U)", "($u >> $U)", "unsigned(int($u) >> $U)",
      "((1u << $U) - 1)", "($u << ($u & 31))", "($u / $U)", "($u % $U)",
      "unsigned(int($u) / int($U))", "unsigned(int($u) % int($U))",
      "($u / ($u | 1))", "($u % unsigned($s))", "unsigned(int($u) / int($s))",
      "min($u, $u)", "unsigned(max(int($u), int($u)))", "unsigned(__popc($u))",
      "unsigned(__clz($u))", "__umulhi($u, $u)", "unsigned(short($u))",
      "unsigned(uint8_t($u))",
      // A high word that is known to be 0 would make a division undefined.
      "unsigned($l * 0x100000001 >> 32)", "unsigned($l)", "unsigned(int($F))",
      "unsigned($F)", "unsigned(int($D))", "unsigned(int($f * 100))",
      "__float_as_uint(steady($f))", "($c ? $u : $u)",
      "unsigned(Item > 0 ? int($u) / int(Item) : 0)",
      "(Item % $s ? $u % unsigned(Item % 64) : $u)",
      "(($u & 0xffffff) % unsigned(Item + 1))",
      "unsigned(uint8_t($u) * uint8_t($u) + uint8_t($u) * int8_t($u))",
      // The argument keeps the divisor from being a constant 0. LLVM would drop
      // the quotient's store, and the kernel would read uninitialized memory.
      "unsigned(int8_t($u) / int8_t($u ^ $U))",
      "unsigned(uint16_t(short($u) >> $s))",
      "unsigned(int($u) >> 8 * ($s & 3) | $u << 16)", "unsigned(abs(int($u)))",
      "unsigned(inPlane<int>($u, $s, $s))",
      "unsigned(inPlane<long>(Item, $s, $s))", "unsigned($i)"};
  static constexpr const char *Long[] = {"($l + $l)",
                                         "($l * $l)",
                                         "($l ^ $l)",
                                         "($l << $U)",
                                         "($l >> $U)",
                                         "uint64_t(long($l) >> $U)",
                                         "($l / $L)",
                                         "($l % uint64_t($s))",
                                         "uint64_t(long($l) % long($s))",
                                         "uint64_t(long($i) / long($L))",
                                         "(uint64_t($u) * $u)",
                                         "uint64_t(int($u))",
                                         "uint64_t(long($D))",
                                         "uint64_t(long($i) * $i)",
                                         "($c ? $l : $l)",
                                         "(uint64_t(int($u)) % 7)",
                                         "(Item ? $l / uint64_t(Item) : 0)"};
  static constexpr const char *Float[] = {"($f + $f)",
                                          "($f - $f)",
                                          "($f * $f)",
                                          "($f * $f + $f)",
                                          "($F * $F + $f)",
                                          "($F * $f + $f * $f)",
                                          "($f - $f * $F)",
                                          "($f / $f)",
                                          "($f / $F)",
                                          "($f / $s)",
                                          "(-$f)",
                                          "fmaf($f, $f, $f)",
                                          "fabsf($f)",
                                          "fminf($f, $f)",
                                          "fmaxf($f, $F)",
                                          "floorf($f)",
                                          "sqrtf(fabsf($f))",
                                          "rsqrtf(fabsf($f))",
                                          "__expf($f)",
                                          "__logf(fabsf($f))",
                                          "__sinf($f)",
                                          "__fdividef($f, $f)",
                                          "($f * rsqrtf($s))",
                                          "($f * expf($F))",
                                          "($f + logf(fabsf($F)))",
                                          "tanhf($f)",
                                          "expf($f)",
                                          "logf($f)",
                                          "sinf($f)",
                                          "(1 / $f)",
                                          "float(__half($f))",
                                          "float(__half($f) * __half($f))",
                                          "float(int($u))",
                                          "float($i)",
                                          "float($d)",
                                          "($c ? $f : $f)",
                                          "std::min($f, $F)",
                                          "(1 / ($F - $f))",
                                          "($f * float($s))",
                                          "float(__half($f * $f + $f))"};
  static constexpr const char *Double[] = {
      "($d + $d)",      "($d * $d)",
      "($d * $d - $d)", "($D * $d + $d * $D)",
      "($d / $D)",      "($d / $d)",
      "sqrt(fabs($d))", "($d * rsqrt(fabs($D)))",
      "($d * exp($D))", "fmax($d, $d)",
      "double($f)",     "double(long($l))",
      "double($i)",     "($c ? $d : $d)"};
  static constexpr const char *Condition[] = {"($u < $u)",
                                              "(int($u) > int($U))",
                                              "(($u & 3) == 0)",
                                              "($l > $l)",
                                              "($f < $f)",
                                              "($f >= $F)",
                                              "($d <= $d)",
                                              "($i < $i)",
                                              "($i < $s)",
                                              "($i % $s == 0)",
                                              "($s > 2)",
                                              "($U != 0)",
                                              "(Item > 0)",
                                              "(threadIdx.x < $s)",
                                              "(threadIdx.x % 4 == $s % 4)",
                                              "($c && $c)",
                                              "($c || !$c)"};
  switch (Domain) {
  case 'u':
    return Unsigned;
  case 'l':
    return Long;
  case 'f':
    return Float;
  case 'd':
    return Double;
  default:
    return Condition;
  }
}

std::string KernelGenerator::expand(StringRef Pattern, unsigned Depth) {
  std::string Text;
  for (size_t I = 0; I < Pattern.size(); ++I) {
    if (Pattern[I] != '$')
      Text += Pattern[I];
    else if (char Kind = Pattern[++I]; Kind == 'i')
      Text += index().Text;
    else if (Kind == 's')
      Text += smallSize().Text;
    else if (isUpper(Kind))
      Text += anyArgument(toLower(Kind));
    else
      Text += expression(Kind, Depth);
  }
  return Text;
}

std::string KernelGenerator::expression(char Domain, unsigned Depth) {
  if (Domain != 'c' && (Depth == 0 || chance(35)))
    return leaf(Domain);
  return expand(pick(formsOf(Domain)), Depth ? Depth - 1 : 0);
}

std::string KernelGenerator::leaf(char Domain) {
  std::string Text;
  char From;
  if (chance(20))
    return anyArgument(Domain);
  if (!Here.Arrays.empty() && chance(40)) {
    PrivateArray Array = pick(Here.Arrays);
    From = Array.Element.Domain;
    Text = element(Array);
  } else if (!Here.Variables.empty() && chance(45)) {
    Variable Chosen = pick(Here.Variables);
    From = Chosen.Domain;
    Text = Chosen.Name;
  } else {
    Buffer &Chosen = Buffers[pick(chance(75) ? Inputs : Outputs)];
    From = Chosen.Element.Domain;
    Text = Chosen.IsWritten ? ownSlot(Chosen) : readInput(Chosen);
  }
  return formatv("as<{0}>({1}({2}))", typeOf(Domain).Name, typeOf(From).Name,
                 Text);
}

std::string KernelGenerator::anyArgument(char Domain) {
  constexpr size_t MaxParameters = 48;
  std::string Name = typeOf(Domain).Name;
  bool IsFloat = Domain == 'f' || Domain == 'd';
  if (Parameters.size() > MaxParameters)
    return Name + "(" + smallSize().Text + ")";
  std::string Declared = Name;
  if (Domain == 'u')
    Declared = pick({"unsigned", "int", "int", "short", "uint8_t", "bool"});
  auto Draw = [&] {
    std::string Value = itostr(between(-3000, 3000)) + (IsFloat ? "e-3" : "");
    if (IsFloat && chance(35))
      Value = pick({"0.0", "-0.0", "1.0", "1.0", "-1.0", "2.0", "0.5", "3e9",
                    "-3e9", "1e-40", "1e30", "INFINITY"});
    else if (!IsFloat && chance(70))
      Value = pick({"0", "1", "-1", "2", "3", "7", "16", "31", "32", "33", "64",
                    "4096", "0x7fffffff", "0x80000000", "0x100000000"});
    return "(" + Declared + ")" + Value;
  };
  return Name + "(" + parameter(Declared, true, Draw) + ")";
}

KernelGenerator::Index KernelGenerator::smallSize() {
  if (SmallSizes.empty() || (SmallSizes.size() < 6 && chance(40)))
    return SmallSizes.emplace_back(
        sizeArgument(pick({1, 2, 3, 3, 4, 4, 5, 7, 8, 12, 16, 33})));
  return pick(SmallSizes);
}

KernelGenerator::Index KernelGenerator::index(unsigned Depth) {
  constexpr int64_t Largest = 300000;
  if (Depth == 0 || chance(30))
    return chance(50) ? Here.Indexes.back() : pick(Here.Indexes);
  Index A = index(Depth - 1), Size = smallSize();
  Index B = chance(50) ? index(0) : smallSize();
  auto Make = [&](const char *Format, int64_t Low, int64_t High) {
    Index Made{formatv(Format, A.Text, B.Text, Size.Text), Low, High};
    return std::max(-Low, High) > Largest ? A : Made;
  };
  int64_t Least = std::min<int64_t>(A.Low, 0);
  int64_t Most = std::max<int64_t>(A.High, 0);
  switch (between(0, 5)) {
  case 0:
    return Make("({0} + {1})", A.Low + B.Low, A.High + B.High);
  case 1:
    return Make("({0} - {1})", A.Low - B.High, A.High - B.Low);
  case 2:
    return Make("({0} / {2})", Least, Most);
  case 3:
    return Make("({0} % {2})", A.Low < 0 ? 1 - Size.High : 0, Size.High - 1);
  default:
    return Make("({0} * {2} + {1})", Least * Size.High + B.Low,
                Most * Size.High + B.High);
  }
}

std::string KernelGenerator::indexBelow(const Index &Limit) {
  if (chance(15))
    return formatv("{0} % {1}", expression('u', 0), Limit.Text);
  Index Any = index(1);
  return formatv(Any.Low < 0 ? "unsigned({0}) % {1}" : "{0} % {1}", Any.Text,
                 Limit.Text);
}

std::string KernelGenerator::readInput(Buffer &Input) {
  Index At = index();
  int64_t Length = std::max<int64_t>(At.High + 1, 1);
  Input.Length = std::max(Input.Length, Length);
  if (At.Low >= 0 && chance(85))
    return formatv("{0}[{1}]", Input.Text, At.Text);
  Index Limit = sizeArgument(between(Length - Length / 8, Length));
  return formatv(chance(50) ? "({1} >= 0 && {1} < {2} ? {0}[{1}] : {3}(0))"
                            : "{0}[min(max(int({1}), 0), int({2}) - 1)]",
                 Input.Text, At.Text, Limit.Text, Input.Element.Name);
}

std::string KernelGenerator::ownSlot(const Buffer &Output) {
  if (Slots == 1)
    return formatv("{0}[{1}]", Output.Text, OwnStart);
  std::string Slot = chance(50) ? itostr(between(0, Slots - 1))
                                : indexBelow({itostr(Slots), Slots, Slots});
  return formatv("{0}[{1} + ({2}) * {3}]", Output.Text, OwnStart, Slot,
                 OwnStep);
}

std::string KernelGenerator::element(const PrivateArray &Array) {
  std::string Text = Array.Name;
  for (const Index &Extent : Array.Extents)
    Text += "[" + indexBelow(Extent) + "]";
  return Text;
}

} // namespace hone::test
