// Numbers for people.

#ifndef HONE_TOOLS_REPORT_UNITS_H
#define HONE_TOOLS_REPORT_UNITS_H

#include "llvm/ADT/ArrayRef.h"
#include <string>

namespace hone {

std::string withDecimals(double Value, int Digits);
/// Such as "2.21x". It is always the original's time over another's.
std::string describeSpeedup(double Speedup);

/// One unit for all of some values, so that they can be compared at a glance.
class Scale {
public:
  static Scale forTimes(llvm::ArrayRef<double> Microseconds);
  static Scale forBytes(llvm::ArrayRef<double> Bytes);

  /// Such as "12.30 ms".
  std::string operator()(double Value) const;

private:
  /// Each of \p Units is a thousand of the one before.
  Scale(llvm::ArrayRef<double> Values, llvm::ArrayRef<const char *> Units);

  const char *Unit;
  double Size = 1;
  int Digits = 2;
};

inline std::string describeTime(double Microseconds) {
  return Scale::forTimes(Microseconds)(Microseconds);
}

} // namespace hone

#endif
