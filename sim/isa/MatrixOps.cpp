// The dense matrix instructions (MFMA): D = A x B + C, spread over the lanes.

#include "sim/isa/Floats.h"
#include "llvm/Support/FormatVariadic.h"

using namespace sim;
using llvm::Twine;

namespace {

/// A float of which the matrix unit reads only 10 bits of the fraction.
enum class Xf32 : uint32_t {};

/// Where an element lives: a lane, and a place in that lane's registers.
struct Slot {
  unsigned Lane, Item;
};

template <typename T> T elementAt(const Row *Rows, Slot At) {
  unsigned Bit = At.Item * 8 * sizeof(T);
  const Row *First = Rows + Bit / 32;
  if constexpr (sizeof(T) == 8)
    return fromBits<T>(join(First[0][At.Lane], First[1][At.Lane]));
  else
    return fromBits<T>(First[0][At.Lane] >> Bit % 32);
}

template <typename T> double numberOf(T X) {
  if constexpr (std::is_same_v<T, Xf32>)
    return fromBits<float>(uint32_t(X) & ~lowBits<uint32_t>(13));
  else if constexpr (std::is_enum_v<T>)
    return toFloat(X);
  else
    return X;
}

/// Element \p K of row \p Line of A, or of column \p Line of B.
Slot inputSlot(MatrixShape S, unsigned Block, unsigned Line, unsigned K) {
  unsigned PerLane = S.K * S.M * S.Blocks / WaveSize;
  return {Line + S.M * (Block + S.Blocks * (K / PerLane)), K % PerLane};
}

template <typename T>
Slot outputSlot(MatrixShape S, unsigned Block, unsigned I, unsigned J) {
  if (sizeof(T) == 8 && S.Blocks > 1)
    return {16 * I + 4 * Block + J, 0};
  // Runs of rows share a lane, and the runs go round the groups of M lanes.
  unsigned Run = sizeof(T) == 8 ? 1 : 4, Groups = WaveSize / S.M;
  unsigned Index = (Block * S.M + I) / Run;
  return {J + S.M * (Index % Groups), I % Run + Run * (Index / Groups)};
}

/// The lane from which B is read under the `blgp` modifier.
unsigned patternLane(unsigned Pattern, unsigned Lane) {
  if (Pattern >= 4)
    return Lane % 16 + 16 * (Pattern - 4);
  if (Pattern == 3)
    return (Lane + 16) % WaveSize;
  return Pattern ? Lane % 32 + 32 * (Pattern - 1) : Lane;
}

/// Wide inputs go through a chain of fused operations; narrow ones are summed
/// exactly, or nearly, and rounded once.
template <typename In, typename T>
T accumulate(T Sum, const double *A, const double *B, unsigned Count) {
  if constexpr (std::is_same_v<In, T>) {
    for (unsigned K = 0; K < Count; ++K)
      Sum = std::fma(T(A[K]), T(B[K]), Sum);
    return Sum;
  } else {
    double Products = 0;
    for (unsigned K = 0; K < Count; ++K)
      Products += A[K] * B[K];
    return T(std::conditional_t<std::is_integral_v<T>, int64_t, double>(
        Sum + Products));
  }
}

/// Ignores EXEC, as the hardware does.
template <typename T, typename InA, typename InB>
void multiplyMatrices(Wave &W, const Instruction &I) {
  constexpr unsigned MostInputs = 512, MostRows = 32;
  MatrixShape S = I.Op->Shape;
  unsigned Broadcast = lowBits<uint32_t>(bits(I.Encoding, 8, 3));
  unsigned Chosen = bits(I.Encoding, 11, 4) & Broadcast;
  // With doubles, the bits of blgp negate the operands instead.
  unsigned Pattern = sizeof(T) == 8 ? 0 : bits(I.Encoding, 61, 3);
  auto Signed = [&](unsigned Operand, auto X) {
    return sizeof(T) == 8 && bit(I.Encoding, 61 + Operand) ? -X : X;
  };

  double A[MostInputs], B[MostInputs];
  for (unsigned Line = 0, At = 0; Line < unsigned(S.Blocks * S.M); ++Line) {
    for (unsigned K = 0, Block = Line / S.M; K < S.K; ++K, ++At) {
      Slot OfA = inputSlot(S, ((Block & ~Broadcast) | Chosen) % S.Blocks,
                           Line % S.M, K);
      Slot OfB = inputSlot(S, Block, Line % S.M, K);
      OfB.Lane = patternLane(Pattern, OfB.Lane);
      A[At] = Signed(0, numberOf(elementAt<InA>(&W.V[I.Src[0].Register], OfA)));
      B[At] = Signed(1, numberOf(elementAt<InB>(&W.V[I.Src[1].Register], OfB)));
    }
  }

  constexpr unsigned Words = sizeof(T) / 4;
  const Operand &C = I.Src[2];
  Row Result[MostRows];
  for (unsigned Line = 0; Line < unsigned(S.Blocks * S.M); ++Line) {
    for (unsigned J = 0, Block = Line / S.M; J < S.M; ++J) {
      Slot At = outputSlot<T>(S, Block, Line % S.M, J);
      T Addend = C.From == Operand::Vector ? elementAt<T>(&W.V[C.Register], At)
                                           : fromBits<T>(C.Value);
      uint64_t Bits = toBits(accumulate<InA>(Signed(2, Addend), &A[Line * S.K],
                                             &B[(Block * S.M + J) * S.K], S.K));
      for (unsigned Word = 0; Word < Words; ++Word)
        Result[At.Item * Words + Word][At.Lane] = Bits >> 32 * Word;
    }
  }
  std::copy_n(Result, S.Blocks * S.M * S.M * Words / WaveSize,
              &W.V[I.Dst.Register]);
}

/// Adds the shapes under the names that gfx942 and gfx90a give them.
template <typename T, typename InA, typename InB = InA>
void addShapes(OpTable &Table, const Twine &Input, const Twine &OldInput,
               std::initializer_list<MatrixShape> Shapes) {
  const char *Output = std::is_integral_v<T> ? "_i32" : Format<T>::Suffix;
  for (MatrixShape S : Shapes) {
    Operation Op{.Execute = multiplyMatrices<T, InA, InB>,
                 .Result = typeOf<T>(),
                 .Shape = S};
    std::string Name =
        llvm::formatv("v_mfma{0}_{1}x{1}x{2}", Output, int(S.M), int(S.K));
    std::string Blocks =
        S.Blocks > 1 ? "_" + std::to_string(S.Blocks) + "b_" : "_";
    Table.add(Name + Blocks + Input, Op);
    Table.add(Name + OldInput, Op);
  }
}

} // namespace

void sim::addMatrixOps(OpTable &T) {
  const std::initializer_list<MatrixShape>
      OfOne = {{32, 1, 2}, {16, 1, 4}, {4, 1, 16}, {32, 2, 1}, {16, 4, 1}},
      OfTwo = {{32, 2, 2}, {16, 2, 4}, {4, 2, 16}, {32, 4, 1}, {16, 8, 1}},
      OfFour = {{32, 4, 2}, {16, 4, 4}, {4, 4, 16}, {32, 8, 1}, {16, 16, 1}},
      OfEight = {{32, 16, 1}, {16, 32, 1}};
  addShapes<float, float>(T, "f32", "f32", OfOne);
  addShapes<float, Xf32>(T, "xf32", "xf32", OfTwo);
  addShapes<float, Half>(T, "f16", "f16", OfFour);
  addShapes<float, BFloat>(T, "bf16", "bf16", OfTwo);
  addShapes<float, BFloat>(T, "bf16", "bf16_1k", OfFour);
  addShapes<int32_t, int8_t>(T, "i8", "i8", OfFour);
  addShapes<int32_t, int8_t>(T, "i8", "i8", OfEight);
  addShapes<float, Fp8, Fp8>(T, "fp8_fp8", "fp8_fp8", OfEight);
  addShapes<float, Fp8, Bf8>(T, "fp8_bf8", "fp8_bf8", OfEight);
  addShapes<float, Bf8, Fp8>(T, "bf8_fp8", "bf8_fp8", OfEight);
  addShapes<float, Bf8, Bf8>(T, "bf8_bf8", "bf8_bf8", OfEight);
  addShapes<double, double>(T, "f64", "f64", {{16, 4, 1}, {4, 4, 4}});
}
