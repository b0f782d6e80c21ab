// What a launch does and what a GPU can do, in the terms of the roofline model.

#ifndef HONE_RUNTIME_REPLAY_ROOFLINE_H
#define HONE_RUNTIME_REPLAY_ROOFLINE_H

#include "jit/model/Json.h"

namespace hone {

struct LaunchWork {
  /// Each 64 bytes that it touches count once, however often it does.
  uint64_t ReadBytes = 0, WrittenBytes = 0;
  /// Floating-point operations. A multiply-add is two, and types that are
  /// narrower than a float count as that.
  uint64_t FloatOperations = 0, DoubleOperations = 0;

  double bytes() const { return double(ReadBytes) + double(WrittenBytes); }
  double operations() const {
    return double(FloatOperations) + double(DoubleOperations);
  }

  static void members(auto &Self, auto &&Visit) {
    Visit("read_bytes", Self.ReadBytes);
    Visit("written_bytes", Self.WrittenBytes);
    Visit("fp32_operations", Self.FloatOperations);
    Visit("fp64_operations", Self.DoubleOperations);
  }
};

/// Billions of bytes, and of operations, in a second.
struct PeakRates {
  double Memory = 0, Floats = 0, Doubles = 0;

  bool isMeasured() const { return Memory > 0 && Floats > 0 && Doubles > 0; }
  /// The nanoseconds that \p Work takes at least, by each of the two limits.
  double memoryNs(const LaunchWork &Work) const {
    return Work.bytes() / Memory;
  }
  double arithmeticNs(const LaunchWork &Work) const {
    return Work.FloatOperations / Floats + Work.DoubleOperations / Doubles;
  }

  static void members(auto &Self, auto &&Visit) {
    Visit("gb_per_s", Self.Memory);
    Visit("fp32_gflop_per_s", Self.Floats);
    Visit("fp64_gflop_per_s", Self.Doubles);
  }
};

} // namespace hone

#endif
