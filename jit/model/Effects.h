// What a kernel does to memory, which decides whether it can run a second time,
// on copies of its data, without the application noticing.

#ifndef HONE_JIT_MODEL_EFFECTS_H
#define HONE_JIT_MODEL_EFFECTS_H

#include "jit/model/Json.h"

namespace hone {

/// The bytes from Begin up to End, counted from a pointer.
struct ByteSpan {
  int64_t Begin = 0, End = 0;

  static void members(auto &Self, auto &&Visit) {
    Visit("begin", Self.Begin);
    Visit("end", Self.End);
  }
};

/// What a kernel does with one pointer among its arguments.
struct PointerUse {
  uint32_t Offset = 0; ///< Of its Field.
  bool IsRead = false, IsWritten = false;
  /// Whether it is compared with another pointer, or subtracted from one.
  bool IsCompared = false;
  /// Where all its accesses lie, if the facts prove that.
  std::optional<ByteSpan> Accessed{};

  static void members(auto &Self, auto &&Visit) {
    Visit("offset", Self.Offset);
    Visit("read", Self.IsRead);
    Visit("written", Self.IsWritten);
    Visit("compared", Self.IsCompared);
    Visit("accessed", Self.Accessed);
  }
};

/// Holds for every launch that one specialization admits.
struct Effects {
  /// Names an effect that is no write through one of Pointers. Empty if there
  /// is none.
  std::string Obstacle;
  /// Says why two right runs may give different results, if they may.
  std::string Unrepeatable;
  std::vector<PointerUse> Pointers;
  /// Whether it may read memory other than variables, and not through one of
  /// Pointers.
  bool ReadsElsewhere = false;

  static void members(auto &Self, auto &&Visit) {
    Visit("obstacle", Self.Obstacle);
    Visit("unrepeatable", Self.Unrepeatable);
    Visit("pointers", Self.Pointers);
    Visit("reads_elsewhere", Self.ReadsElsewhere);
  }
};

} // namespace hone

#endif
