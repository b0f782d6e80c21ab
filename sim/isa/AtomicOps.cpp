// Atomic operations on memory and LDS. Lanes take their turns in order.

#include "sim/isa/Addressing.h"
#include "sim/isa/Floats.h"
#include "sim/isa/Lanes.h"
#include <utility>

using namespace sim;
using llvm::Twine;

namespace {

template <typename U> U laneValue(const Row *Rows, unsigned Lane) {
  return getLane<U>({Rows, Rows + 1}, Lane);
}

/// The host may update the same word at the same time.
template <typename U>
U updateShared(uint8_t *Place, AtomicUpdate Update, U Value, U Second) {
  std::atomic_ref<U> Word(*reinterpret_cast<U *>(Place));
  U Old = Word;
  while (!Word.compare_exchange_weak(Old, Update(Old, Value, Second)))
    continue;
  return Old;
}

template <typename U>
U updatePrivate(uint8_t *Place, AtomicUpdate Update, U Value, U Second) {
  U &Word = *reinterpret_cast<U *>(Place);
  return std::exchange(Word, Update(Word, Value, Second));
}

template <typename U, bool InLds>
void applyAtomic(Wave &W, const Instruction &I) {
  if (!W.exec())
    return;
  constexpr unsigned Words = sizeof(U) / 4;
  Places All;
  locate(W, I, I.Offset, true, All);
  const Row *First = &W.V[I.Src[Data].Register];
  const Row *Second = I.Op->Sources[1] == Type::None ? First
                      : InLds ? &W.V[I.Src[Extra].Register]
                              : First + Words;
  LaneOutput Old;
  forEachLane(W.exec(), [&](unsigned Lane) {
    if (reinterpret_cast<uintptr_t>(All[Lane]) % sizeof(U))
      fault(W, I, "misaligned atomic access");
    auto Apply = InLds ? updatePrivate<U> : updateShared<U>;
    putLane(Old, Lane,
            Apply(All[Lane], I.Op->Update, laneValue<U>(First, Lane),
                  laneValue<U>(Second, Lane)));
  });
  if (!I.Dst)
    return;
  for (unsigned Word = 0; Word < Words; ++Word)
    writeRow(W.V[I.Dst.Register + Word], Word ? Old.High : Old.Low, W.exec());
  W.poll();
}

/// The row for a function of the old value and one or two operands.
template <typename T, bool InLds, typename F> Operation atomicRow(F) {
  constexpr bool TakesTwo = std::is_invocable_v<F, T, T, T>;
  return {.Execute = applyAtomic<BitsOf<T>, InLds>,
          .Update = [](uint64_t Old, uint64_t A, uint64_t B) -> uint64_t {
            if constexpr (TakesTwo)
              return toBits<T>(
                  F()(fromBits<T>(Old), fromBits<T>(A), fromBits<T>(B)));
            else
              return toBits<T>(F()(fromBits<T>(Old), fromBits<T>(A)));
          },
          .Sources = {typeOf<T>(), TakesTwo ? typeOf<T>() : Type::None},
          .Bytes = sizeof(T)};
}

template <typename T, typename F>
void addInMemory(OpTable &Table, const Twine &Name, F Function) {
  for (const char *Space : {"flat", "global", "buffer"})
    Table.add(Space + ("_atomic_" + Name), atomicRow<T, false>(Function));
}

template <typename T, typename F>
void addInLds(OpTable &Table, const Twine &Name, const Twine &Suffix,
              F Function) {
  Table.add("ds_" + Name + Suffix, atomicRow<T, true>(Function));
  Table.alias("ds_" + Name + "_rtn" + Suffix, "ds_" + Name + Suffix, Returns);
}

template <typename U> void addIntegerAtomics(OpTable &Table) {
  using S = std::make_signed_t<U>;
  const char *Wide = sizeof(U) == 8 ? "_x2" : "";
  auto Lds = [&](const char *Name, char Kind, auto Function) {
    addInLds<U>(Table, Name, "_" + Twine(Kind) + Twine(8 * sizeof(U)),
                Function);
  };
  auto Both = [&](const Twine &Name, const char *LdsName, char Kind,
                  auto Function) {
    addInMemory<U>(Table, Name + Wide, Function);
    Lds(LdsName, Kind, Function);
  };
  Both("swap", "wrxchg", 'b', [](U, U A) { return A; });
  Both("add", "add", 'u', std::plus<U>());
  Both("sub", "sub", 'u', std::minus<U>());
  Both("and", "and", 'b', std::bit_and<U>());
  Both("or", "or", 'b', std::bit_or<U>());
  Both("xor", "xor", 'b', std::bit_xor<U>());
  Both("umin", "min", 'u', [](U Old, U A) { return Old < A ? Old : A; });
  Both("umax", "max", 'u', [](U Old, U A) { return Old > A ? Old : A; });
  Both("smin", "min", 'i', [](U Old, U A) { return S(Old) < S(A) ? Old : A; });
  Both("smax", "max", 'i', [](U Old, U A) { return S(Old) > S(A) ? Old : A; });
  Both("inc", "inc", 'u', [](U Old, U A) { return Old >= A ? 0 : Old + 1; });
  Both("dec", "dec", 'u',
       [](U Old, U A) { return !Old || Old > A ? A : Old - 1; });
  addInMemory<U>(Table, "cmpswap" + Twine(Wide), [](U Old, U New, U Expected) {
    return Old == Expected ? New : Old;
  });
  Lds("cmpst", 'b',
      [](U Old, U Expected, U New) { return Old == Expected ? New : Old; });
  Lds("rsub", 'u', [](U Old, U A) { return A - Old; });
  Lds("mskor", 'b', [](U Old, U Mask, U A) { return (Old & ~Mask) | A; });
}

template <typename T, typename F>
void addEverywhere(OpTable &Table, const Twine &Name, const Twine &Suffix,
                   F Function) {
  addInMemory<T>(Table, Name + Suffix, Function);
  addInLds<T>(Table, Name, Suffix, Function);
}

template <typename T> void addFloatAtomics(OpTable &Table) {
  const char *Suffix = Format<T>::Suffix;
  addEverywhere<T>(Table, "add", Suffix, std::plus<T>());
  addEverywhere<T>(Table, "min", Suffix,
                   [](T Old, T A) { return extreme<false>(Old, A); });
  addEverywhere<T>(Table, "max", Suffix,
                   [](T Old, T A) { return extreme<true>(Old, A); });
  addInLds<T>(Table, "cmpst", Suffix, [](T Old, T Expected, T New) {
    return Old == Expected ? New : Old;
  });
}

uint32_t addBFloats(uint32_t A, uint32_t B) {
  float Sum = toFloat(BFloat(A)) + toFloat(BFloat(B));
  uint32_t Bits = toBits(Sum);
  return (isNan(Sum) ? Bits : Bits + 0x7FFF + bit(Bits, 16)) >> 16;
}

/// ds_append and ds_consume move a counter by the number of active lanes.
template <int Direction> void moveCounter(Wave &W, const Instruction &I) {
  if (!W.exec())
    return;
  auto &Counter = *reinterpret_cast<uint32_t *>(
      placeInLds(W, I, bits(W.S[M0], 0, 16) + I.Offset, 4));
  Row Old;
  Old.fill(Counter);
  Counter += Direction * std::popcount(W.exec());
  writeRow(W.V[I.Dst.Register], Old, W.exec());
}

} // namespace

void sim::addAtomicOps(OpTable &Table, bool IsGfx90a) {
  addIntegerAtomics<uint32_t>(Table);
  addIntegerAtomics<uint64_t>(Table);
  addFloatAtomics<float>(Table);
  addFloatAtomics<double>(Table);
  if (IsGfx90a)
    addInMemory<float>(Table, "add_f32", [](float Old, float A) {
      return flushed(flushed(Old) + flushed(A));
    });
  addEverywhere<HalfPair>(
      Table, "pk_add", "_f16", [](HalfPair Old, HalfPair A) {
        return HalfPair{Half(Old.Low + A.Low), Half(Old.High + A.High)};
      });
  addEverywhere<uint32_t>(
      Table, "pk_add", "_bf16", [](uint32_t Old, uint32_t A) {
        return addBFloats(Old, A) | addBFloats(Old >> 16, A >> 16) << 16;
      });
  Table.custom("ds_append", moveCounter<1>);
  Table.custom("ds_consume", moveCounter<-1>);
}
