#include "tools/report/Units.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"
#include <cmath>

using namespace llvm;

namespace hone {

std::string withDecimals(double Value, int Digits) {
  std::string Text;
  raw_string_ostream(Text) << format("%.*f", Digits, Value);
  return Text;
}

std::string describeSpeedup(double Speedup) {
  return withDecimals(Speedup, 2) + "x";
}

Scale::Scale(ArrayRef<double> Values, ArrayRef<const char *> Units) {
  constexpr double Step = 1000, TooLong = 100'000;
  double Least = HUGE_VAL, Most = 0;
  for (double Value : Values) {
    Most = std::max(Most, Value);
    Least = std::min(Least, Value > 0 ? Value : Least);
  }
  Least = std::min(Least, Most);
  // The unit suits the least value, unless the greatest would get too long.
  for (; Units.size() > 1 && (Least >= Step * Size || Most >= TooLong * Size);
       Units = Units.drop_front())
    Size *= Step;
  Unit = Units.front();
  Digits = Least < 100 * Size ? 2 : 1;
}

Scale Scale::forTimes(ArrayRef<double> Microseconds) {
  return {Microseconds, {"us", "ms", "s"}};
}

Scale Scale::forBytes(ArrayRef<double> Bytes) {
  Scale Self(Bytes, {"B", "kB", "MB", "GB", "TB"});
  if (Self.Size == 1)
    Self.Digits = 0;
  return Self;
}

std::string Scale::operator()(double Value) const {
  bool IsTiny = Value > 0 && Value < Size / 200;
  return (IsTiny ? "<0.01" : withDecimals(Value / Size, Digits)) + " " + Unit;
}

} // namespace hone
