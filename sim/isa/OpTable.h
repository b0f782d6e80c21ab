// The table from mnemonic to operation. Most rows are written as a function of
// one lane's values, whose signature gives the types of the operands.

#ifndef HONE_SIM_ISA_OPTABLE_H
#define HONE_SIM_ISA_OPTABLE_H

#include "sim/isa/Bits.h"
#include "sim/isa/Wave.h"
#include "llvm/ADT/StringMap.h"

namespace sim {

using Half = _Float16;

struct HalfPair {
  Half Low, High;
};

/// An operand that holds the lane's own number.
enum class LaneId : uint32_t {};

/// A result that comes with a carry, or that sets SCC.
template <typename T> struct Flagged {
  T Value;
  bool Flag;
};

template <typename T> constexpr Type typeOf() {
  if constexpr (std::is_same_v<T, bool>)
    return Type::Flag;
  else if constexpr (std::is_same_v<T, LaneId>)
    return Type::LaneId;
  else if constexpr (std::is_same_v<T, Half>)
    return Type::F16;
  else if constexpr (std::is_same_v<T, HalfPair>)
    return Type::F16Pair;
  else if constexpr (std::is_floating_point_v<T>)
    return sizeof(T) == 4 ? Type::F32 : Type::F64;
  else if constexpr (sizeof(T) < 4)
    return sizeof(T) == 1 ? Type::B8 : Type::B16;
  else if constexpr (std::is_signed_v<T>)
    return sizeof(T) == 4 ? Type::I32 : Type::I64;
  else
    return sizeof(T) == 4 ? Type::U32 : Type::U64;
}

template <typename T> struct ResultOf {
  static constexpr Type Value = typeOf<T>();
  static constexpr bool HasFlag = false;
};
template <typename T> struct ResultOf<Flagged<T>> : ResultOf<T> {
  static constexpr bool HasFlag = true;
};
template <> struct ResultOf<bool> {
  static constexpr Type Value = Type::None;
  static constexpr bool HasFlag = true;
};

template <typename T> T getLane(const LaneInput &In, unsigned Lane) {
  if constexpr (std::is_same_v<T, bool>)
    return (*In.Low)[Lane] != 0;
  else if constexpr (sizeof(T) == 8)
    return fromBits<T>(join((*In.Low)[Lane], (*In.High)[Lane]));
  else
    return fromBits<T>((*In.Low)[Lane]);
}

template <typename T> void putLane(LaneOutput &Out, unsigned Lane, T Value) {
  if constexpr (std::is_same_v<T, bool>) {
    Out.Flag[Lane] = Value;
  } else if constexpr (ResultOf<T>::HasFlag) {
    putLane(Out, Lane, Value.Value);
    putLane(Out, Lane, Value.Flag);
  } else {
    Out.Low[Lane] = toBits(Value);
    if constexpr (sizeof(T) == 8)
      Out.High[Lane] = toBits(Value) >> 32;
  }
}

template <typename T> T getScalar(const Wave &W, const Operand &O) {
  if constexpr (std::is_same_v<T, bool>)
    return W.scc();
  else
    return W.read<T>(O);
}

template <typename T> void putScalar(Wave &W, const Instruction &I, T Value) {
  if constexpr (std::is_same_v<T, bool>) {
    W.S[Scc] = Value;
  } else if constexpr (ResultOf<T>::HasFlag) {
    putScalar(W, I, Value.Value);
    putScalar(W, I, Value.Flag);
  } else {
    W.write(I.Dst.Register, Value);
  }
}

/// The code that applies the stateless function F to registers.
template <typename F, typename = decltype(&F::operator())> struct Applied;

template <typename F, typename R, typename... Args>
struct Applied<F, R (F::*)(Args...) const> {
  static constexpr Operation signature() {
    return {.Result = ResultOf<R>::Value,
            .Sources = {typeOf<Args>()...},
            .SetsFlag = ResultOf<R>::HasFlag};
  }

  [[gnu::flatten]] static void toLanes(const LaneInput *In,
                                       LaneOutput *__restrict Out) {
    [&]<size_t... N>(std::index_sequence<N...>) {
      for (unsigned Lane = 0; Lane < WaveSize; ++Lane)
        putLane(*Out, Lane, F()(getLane<Args>(In[N], Lane)...));
    }(std::index_sequence_for<Args...>());
  }

  static void toScalars(Wave &W, const Instruction &I) {
    [&]<size_t... N>(std::index_sequence<N...>) {
      putScalar(W, I, F()(getScalar<Args>(W, I.Src[N])...));
    }(std::index_sequence_for<Args...>());
  }
};

class OpTable {
public:
  /// Integer operations have a second row, with this after the mnemonic, for
  /// what they do when the clamp bit is set.
  static constexpr const char *Clamped = " clamp";

  explicit OpTable(const Options &Settings);

  void add(const llvm::Twine &Name, const Operation &Op);

  /// Gives \p Name the row of \p Existing, with more traits.
  void alias(const llvm::Twine &Name, const llvm::Twine &Existing,
             unsigned Traits = 0);

  /// Null for an unknown mnemonic.
  const Operation *find(const llvm::Twine &Name) const;

  template <typename F>
  void vector(const llvm::Twine &Name, F, unsigned Traits = 0) {
    Operation Op = Applied<F>::signature();
    Op.Compute = Applied<F>::toLanes;
    Op.Traits = Traits;
    add(Name, Op);
  }

  /// A bool operand is SCC. In SOP1 and SOPK encodings, the second operand is
  /// the destination's old value.
  template <typename F> void scalar(const llvm::Twine &Name, F) {
    Operation Op = Applied<F>::signature();
    Op.Execute = Applied<F>::toScalars;
    add(Name, Op);
  }

  /// An instruction that works on the wave as a whole.
  void custom(const llvm::Twine &Name, Handler Execute, Type First = Type::None,
              Type Second = Type::None) {
    add(Name, {.Execute = Execute, .Sources = {First, Second}});
  }

private:
  llvm::StringMap<Operation> Rows;
};

void addScalarOps(OpTable &Table);
void addControlOps(OpTable &Table);
void addIntegerOps(OpTable &Table);
void addFloatOps(OpTable &Table, bool SkewApprox);
void addDivideOps(OpTable &Table);
void addConvertOps(OpTable &Table);
void addCrossLaneOps(OpTable &Table);
void addMatrixOps(OpTable &Table);
void addMemoryOps(OpTable &Table);
void addAtomicOps(OpTable &Table, bool IsGfx90a);

} // namespace sim

#endif
