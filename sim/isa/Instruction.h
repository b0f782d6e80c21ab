// What an opcode does, and an instruction decoded into the form that runs.

#ifndef HONE_SIM_ISA_INSTRUCTION_H
#define HONE_SIM_ISA_INSTRUCTION_H

#include <array>
#include <cstdint>

namespace sim {

struct Instruction;
struct Wave;

constexpr unsigned WaveSize = 64;

/// One vector register: a word for each lane.
struct alignas(32) Row : std::array<uint32_t, WaveSize> {};

/// Where each lane's access lands in the host's memory.
using Places = std::array<uint8_t *, WaveSize>;

/// How an operation sees an operand, which decides what constants, selects and
/// sign modifiers mean.
enum class Type : uint8_t {
  None,
  Flag,   ///< A lane's bit of a mask, or SCC.
  LaneId, ///< Not encoded: the lane's own number.
  B8,
  B16,
  F16,
  F16Pair,
  U32,
  I32,
  F32,
  U64,
  I64,
  F64
};

constexpr bool isWide(Type T) { return T >= Type::U64; }
constexpr bool isFloat(Type T) {
  return T == Type::F16 || T == Type::F32 || T == Type::F64;
}

/// The classes that are counted. Instructions that only wait are free.
enum class Unit : uint8_t {
  Free,
  Salu,
  Smem,
  Valu,
  Transcendental,
  Lds,
  Vmem,
  Scratch
};

/// The words of a vector operand. High is set for 64-bit types only.
struct LaneInput {
  const Row *Low, *High;
};

struct LaneOutput {
  Row Low, High, Flag;
};

using Handler = void (*)(Wave &, const Instruction &);
/// Computes all 64 lanes, active or not, from operands that need no more work.
using LaneKernel = void (*)(const LaneInput *, LaneOutput *);
/// The new value of a memory word.
using AtomicUpdate = uint64_t (*)(uint64_t Old, uint64_t Data, uint64_t Data2);

enum Trait : uint16_t {
  Transcendental = 1 << 0,
  KeepsRest = 1 << 1,      ///< A narrow result keeps the register's other bits.
  KeepsDenormals = 1 << 2, ///< Whatever the mode register says.
  NoDenormals = 1 << 3,    ///< Likewise, but flushes them.
  WritesExec = 1 << 4,
  ReadsAgpr = 1 << 5,
  WritesAgpr = 1 << 6,
  MixedPrecision = 1 << 7, ///< Each source is a float or either half of one.
  SignExtends = 1 << 8,
  LowHalf = 1 << 9,   ///< Moves 16 bits of a register: the low ones...
  HighHalf = 1 << 10, ///< ...or the high ones.
  Returns = 1 << 11,  ///< An LDS atomic that gives back the old value.
  Stride64 = 1 << 12,
  OnlyWaits = 1 << 13
};

/// The shape of a matrix instruction: Blocks products of M x K by K x M.
struct MatrixShape {
  uint8_t M, K, Blocks;
};

/// One row of the opcode table.
struct Operation {
  Handler Execute = nullptr;
  LaneKernel Compute = nullptr;
  AtomicUpdate Update = nullptr;
  Type Result = Type::None;
  std::array<Type, 4> Sources = {};
  bool SetsFlag = false; ///< Also gives a carry or a comparison.
  uint16_t Traits = 0;
  uint8_t Bytes = 0; ///< Of a memory access.
  MatrixShape Shape = {};
};

struct Operand {
  enum Source : uint8_t { Absent, Constant, Scalar, Vector };

  Source From = Absent;
  Type As = Type::None;
  uint16_t Register = 0;
  /// The field of the register to use, for SDWA and op_sel.
  uint8_t Shift = 0, Width = 32;
  bool SignExtend = false;
  /// Where the upper half of a pair of 16-bit values comes from.
  uint8_t HighShift = 16;
  /// Sign bits to clear, then to flip, in the operand's top word.
  uint32_t Clear = 0, Flip = 0;
  uint64_t Value = 0;

  explicit operator bool() const { return From != Absent; }
};

/// What becomes of the bits of a register outside the field that is written.
enum class Rest : uint8_t { Zero, SignExtend, Keep };

/// Data-parallel primitives: the first source comes from another lane.
struct LaneShuffle {
  std::array<int8_t, WaveSize> Source; ///< Negative for none.
  uint64_t Enabled;
  bool ZeroIfMissing;
};

/// Finds the place of each lane's access, or faults.
using Locator = void (*)(Wave &, const Instruction &, int32_t Offset,
                         bool Write, Places &);

struct Instruction {
  Handler Execute;
  Instruction *Next = nullptr;
  const Operation *Op = nullptr;
  Unit Class = Unit::Free;

  /// Whether operands and result are used as they are, which is most of the
  /// time.
  bool Plain = false;
  bool Clamp = false;
  uint8_t OutputModifier = 0;
  Rest Others = Rest::Zero;
  Operand Dst, FlagDst;
  std::array<Operand, 4> Src;
  /// The sources of the upper half of a packed operation.
  std::array<Operand, 4> HighSrc;
  const LaneShuffle *Shuffle = nullptr;

  Locator Locate = nullptr;
  int32_t Offset = 0;
  /// The access must see other waves' stores, so it may be part of a spin.
  bool Coherent = false;

  Instruction *Target = nullptr;
  uint64_t Address;
  uint64_t Encoding = 0;
};

/// The roles of Src in a memory instruction.
enum MemoryOperand : uint8_t { VectorAddress, ScalarBase, Data, Extra };

} // namespace sim

#endif
