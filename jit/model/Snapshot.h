// What the plugin embeds in a code object: the module that variants start
// from, and an index that lets the launch path work without IR.

#ifndef HONE_JIT_MODEL_SNAPSHOT_H
#define HONE_JIT_MODEL_SNAPSHOT_H

#include "jit/model/Json.h"

namespace hone {

enum class FieldKind : uint8_t { Integer, Float, Pointer };
inline auto enumNames(FieldKind) {
  return std::array{"integer", "float", "pointer"};
}

/// A scalar or pointer that a kernel may read: a whole argument, a member of a
/// struct or a lambda capture. Padding and unread members have no field.
struct Field {
  uint32_t Argument = 0; ///< Which one holds it; constants come last.
  uint32_t Offset = 0;   ///< From the start of the kernel's argument segment.
  uint8_t Size = 0;      ///< 1, 2, 4 or 8 bytes.
  FieldKind Kind = FieldKind::Integer;
  /// Whether a new value deserves a new variant: it reaches a trip count,
  /// branch, index or divisor, or costly arithmetic that is the same for the
  /// whole launch.
  bool Matters = false;
  /// What the source calls it, such as "ncols" or "grid.size[1]".
  std::optional<std::string> Name{};

  static void members(auto &Self, auto &&Visit) {
    Visit("argument", Self.Argument);
    Visit("offset", Self.Offset);
    Visit("size", Self.Size);
    Visit("kind", Self.Kind);
    Visit("matters", Self.Matters);
    Visit("name", Self.Name);
  }
};

/// An explicit argument's place in the argument segment.
struct ArgumentSlot {
  uint32_t Offset = 0, Size = 0;

  bool operator==(const ArgumentSlot &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("offset", Self.Offset);
    Visit("size", Self.Size);
  }
};

/// The size of the argument segment up to the end of the last of \p Arguments.
uint64_t explicitBytes(llvm::ArrayRef<ArgumentSlot> Arguments);

/// The first bytes of a `__constant__` variable that only the host writes. They
/// count as one more argument, with a place after the explicit ones.
struct ConstantSlot {
  static constexpr uint32_t MaxBytes = 1 << 16;

  std::string Symbol;
  ArgumentSlot Place;

  static void members(auto &Self, auto &&Visit) {
    Visit("symbol", Self.Symbol);
    Visit("place", Self.Place);
  }
};

struct KernelInfo {
  /// Members past this many are not folded.
  static constexpr size_t MaxFields = 256, MaxConstants = 32;

  std::string Name;
  std::vector<ArgumentSlot> Arguments;
  std::vector<Field> Fields; ///< By offset; each lies within its argument.
  std::string Refusal; ///< Why it must be left alone; empty if it needn't.
  std::vector<ConstantSlot> Constants{}; ///< By symbol.
  /// Whether it may run until someone else writes to memory.
  bool MayPoll = true;

  const ArgumentSlot &slotOf(const Field &F) const;
  /// The bit of the constant that holds \p F; 0 if an explicit argument does.
  uint32_t constantBitOf(const Field &F) const;
  /// "arg2", "arg2+8" for a part of an argument, or "const0+8".
  std::string nameOf(const Field &F) const;
  /// The name in the source if the build kept that, and otherwise nameOf.
  std::string sourceNameOf(const Field &F) const {
    return F.Name ? *F.Name : nameOf(F);
  }
  const Field *fieldAt(uint32_t Offset) const;

  static void members(auto &Self, auto &&Visit) {
    Visit("name", Self.Name);
    Visit("arguments", Self.Arguments);
    Visit("fields", Self.Fields);
    Visit("refusal", Self.Refusal);
    Visit("constants", Self.Constants);
    Visit("may_poll", Self.MayPoll);
  }
};

struct Snapshot {
  static constexpr llvm::StringLiteral Section = ".hone.snapshot";

  std::vector<KernelInfo> Kernels;  ///< By name.
  llvm::StringRef Bitcode;          ///< Borrowed.
  std::array<uint8_t, 16> Digest{}; ///< Of the index and bitcode; set by parse.

  /// Checks and reads the contents of the section, which must outlive the
  /// result. The error says what the user can do about it.
  static llvm::Expected<Snapshot> parse(llvm::StringRef Bytes);
  std::string serialize() const;

  const KernelInfo *kernel(llvm::StringRef Name) const;
  /// As kernel, if variants can stand in for the linked kernel with these
  /// \p Arguments. The error is the reason why it is left alone.
  llvm::Expected<const KernelInfo *>
  specializable(llvm::StringRef Name,
                llvm::ArrayRef<ArgumentSlot> Arguments) const;
};

} // namespace hone

#endif
