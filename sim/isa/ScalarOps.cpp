// The arithmetic of the scalar unit.

#include "sim/isa/OpTable.h"
#include "llvm/Support/MathExtras.h"

using namespace sim;
using llvm::Twine;

namespace {

/// Most bit operations set SCC if their result is not zero.
template <typename T> Flagged<T> tested(T Value) { return {Value, Value != 0}; }

Flagged<uint32_t> withCarry(uint64_t Exact) {
  return {uint32_t(Exact), Exact > UINT32_MAX};
}

Flagged<int32_t> withOverflow(int64_t Exact) {
  return {int32_t(Exact), Exact != int32_t(Exact)};
}

template <typename F> void saveExec(Wave &W, const Instruction &I) {
  uint64_t Old = W.exec(), New = F()(W.read<uint64_t>(I.Src[0]), Old);
  W.setExec(New);
  W.write(I.Dst.Register, Old);
  W.S[Scc] = New != 0;
}

template <typename F> void writeExec(Wave &W, const Instruction &I) {
  saveExec<F>(W, I);
  W.write(I.Dst.Register, W.exec());
}

template <typename F> void addLogic(OpTable &Table, const Twine &Name, F) {
  Table.scalar("s_" + Name + "_b32", [](uint32_t A, uint32_t B) {
    return tested<uint32_t>(F()(A, B));
  });
  Table.scalar("s_" + Name + "_b64",
               [](uint64_t A, uint64_t B) { return tested(F()(A, B)); });
  Table.custom("s_" + Name + "_saveexec_b64", saveExec<F>, Type::U64);
  Table.custom("s_" + Name + "_wrexec_b64", writeExec<F>, Type::U64);
}

/// One bit for each group of four: whether any of them is set.
template <typename U> U quadMask(U Value) {
  U Result = 0;
  for (unsigned Quad = 0; Quad < 2 * sizeof(U); ++Quad)
    Result |= U(bits(Value, 4 * Quad, 4) != 0) << Quad;
  return Result;
}

/// Repeats each of the low bits of \p Value.
template <typename U> U replicate(U Value, unsigned Times) {
  U Result = 0;
  for (unsigned Bit = 0; Bit < 8 * sizeof(U); ++Bit)
    Result |= U(bit(Value, Bit / Times)) << Bit;
  return Result;
}

template <typename U> void addBitOps(OpTable &Table) {
  using S = std::make_signed_t<U>;
  static constexpr unsigned Size = 8 * sizeof(U);
  auto Add = [&](const char *Name, auto Function) {
    Table.scalar(Name + Twine(Size), Function);
  };
  Add("s_mov_b", [](U A) { return A; });
  Add("s_cmov_b", [](U A, U Old, bool Take) { return Take ? A : Old; });
  Add("s_cselect_b", [](U A, U B, bool First) { return First ? A : B; });
  Add("s_not_b", [](U A) { return tested<U>(~A); });
  Add("s_brev_b", [](U A) { return llvm::reverseBits(A); });
  Add("s_lshl_b", [](U A, uint32_t By) { return tested<U>(A << By % Size); });
  Add("s_lshr_b", [](U A, uint32_t By) { return tested<U>(A >> By % Size); });
  Add("s_ashr_i", [](S A, uint32_t By) { return tested<S>(A >> By % Size); });
  Add("s_bfm_b", [](uint32_t Count, uint32_t First) {
    return U(lowBits<U>(Count % Size) << First % Size);
  });
  Add("s_bfe_u", [](U A, uint32_t Field) {
    return tested(extract(A, Field % Size, bits(Field, 16, 7)));
  });
  Add("s_bfe_i", [](S A, uint32_t Field) {
    return tested(extract(A, Field % Size, bits(Field, 16, 7)));
  });
  Add("s_bcnt0_i32_b", [](U A) { return tested(std::popcount(U(~A))); });
  Add("s_bcnt1_i32_b", [](U A) { return tested(std::popcount(A)); });
  Add("s_ff0_i32_b", [](U A) { return firstSetBit<U>(~A); });
  Add("s_ff1_i32_b", [](U A) { return firstSetBit(A); });
  Add("s_flbit_i32_b", [](U A) { return lastSetBit(A); });
  Add("s_bitset0_b",
      [](uint32_t N, U Old) { return Old & ~(U(1) << N % Size); });
  Add("s_bitset1_b", [](uint32_t N, U Old) { return Old | U(1) << N % Size; });
  Add("s_bitcmp0_b", [](U A, uint32_t N) { return !bit(A, N % Size); });
  Add("s_bitcmp1_b", [](U A, uint32_t N) { return bit(A, N % Size); });
  Add("s_quadmask_b", [](U A) { return tested(quadMask(A)); });
  Add("s_wqm_b", [](U A) { return tested(replicate(quadMask(A), 4)); });
}

template <typename T> void addOrderOps(OpTable &Table, const char *Suffix) {
  auto Compare = [&]<typename F>(const Twine &Name, F) {
    Table.scalar("s_cmp_" + Name + Suffix, [](T A, T B) { return F()(A, B); });
    Table.scalar("s_cmpk_" + Name + Suffix, [](T K, T A) { return F()(A, K); });
  };
  Compare("eq", std::equal_to());
  Compare("lg", std::not_equal_to());
  Compare("gt", std::greater());
  Compare("ge", std::greater_equal());
  Compare("lt", std::less());
  Compare("le", std::less_equal());
  Table.scalar("s_min" + Twine(Suffix),
               [](T A, T B) { return Flagged<T>{std::min(A, B), A < B}; });
  Table.scalar("s_max" + Twine(Suffix),
               [](T A, T B) { return Flagged<T>{std::max(A, B), A > B}; });
}

template <unsigned By> void addShiftedAdd(OpTable &Table) {
  Table.scalar("s_lshl" + Twine(By) + "_add_u32", [](uint32_t A, uint32_t B) {
    return withCarry((uint64_t(A) << By) + B);
  });
}

uint32_t absolute(uint32_t Value) {
  return int32_t(Value) < 0 ? -Value : Value;
}

void addArithmetic(OpTable &T) {
  using U = uint32_t;
  using S = int32_t;
  T.scalar("s_add_u32", [](U A, U B) { return withCarry(uint64_t(A) + B); });
  T.scalar("s_sub_u32", [](U A, U B) { return withCarry(uint64_t(A) - B); });
  T.scalar("s_addc_u32",
           [](U A, U B, bool C) { return withCarry(uint64_t(A) + B + C); });
  T.scalar("s_subb_u32",
           [](U A, U B, bool C) { return withCarry(uint64_t(A) - B - C); });
  T.scalar("s_add_i32", [](S A, S B) { return withOverflow(int64_t(A) + B); });
  T.scalar("s_sub_i32", [](S A, S B) { return withOverflow(int64_t(A) - B); });
  T.scalar("s_mul_i32", [](S A, S B) { return U(A) * U(B); });
  T.scalar("s_mul_hi_u32", [](U A, U B) { return U(uint64_t(A) * B >> 32); });
  T.scalar("s_mul_hi_i32", [](S A, S B) { return S(int64_t(A) * B >> 32); });
  T.scalar("s_abs_i32", [](U A) { return tested(absolute(A)); });
  T.scalar("s_absdiff_i32", [](U A, U B) { return tested(absolute(A - B)); });
  T.scalar("s_movk_i32", [](S K) { return K; });
  T.scalar("s_cmovk_i32", [](S K, S Old, bool Take) { return Take ? K : Old; });
  T.alias("s_addk_i32", "s_add_i32");
  T.alias("s_mulk_i32", "s_mul_i32");
  T.scalar("s_sext_i32_i8", [](S A) { return extract(A, 0, 8); });
  T.scalar("s_sext_i32_i16", [](S A) { return extract(A, 0, 16); });
  T.scalar("s_flbit_i32", [](S A) { return lastSetBit(A); });
  T.scalar("s_flbit_i32_i64", [](int64_t A) { return lastSetBit(A); });
  T.scalar("s_bitreplicate_b64_b32",
           [](U A) { return replicate<uint64_t>(A, 2); });
  T.scalar("s_pack_ll_b32_b16",
           [](U A, U B) { return (A & 0xFFFF) | B << 16; });
  T.scalar("s_pack_lh_b32_b16",
           [](U A, U B) { return (A & 0xFFFF) | (B & 0xFFFF0000); });
  T.scalar("s_pack_hh_b32_b16",
           [](U A, U B) { return A >> 16 | (B & 0xFFFF0000); });
  T.scalar("s_cmp_eq_u64", [](uint64_t A, uint64_t B) { return A == B; });
  T.scalar("s_cmp_lg_u64", [](uint64_t A, uint64_t B) { return A != B; });
  addShiftedAdd<1>(T);
  addShiftedAdd<2>(T);
  addShiftedAdd<3>(T);
  addShiftedAdd<4>(T);
}

} // namespace

void sim::addScalarOps(OpTable &Table) {
  using U = uint64_t;
  addArithmetic(Table);
  addBitOps<uint32_t>(Table);
  addBitOps<uint64_t>(Table);
  addOrderOps<uint32_t>(Table, "_u32");
  addOrderOps<int32_t>(Table, "_i32");
  addLogic(Table, "and", [](U A, U B) { return A & B; });
  addLogic(Table, "or", [](U A, U B) { return A | B; });
  addLogic(Table, "xor", [](U A, U B) { return A ^ B; });
  addLogic(Table, "andn1", [](U A, U B) { return ~A & B; });
  addLogic(Table, "andn2", [](U A, U B) { return A & ~B; });
  addLogic(Table, "orn1", [](U A, U B) { return ~A | B; });
  addLogic(Table, "orn2", [](U A, U B) { return A | ~B; });
  addLogic(Table, "nand", [](U A, U B) { return ~(A & B); });
  addLogic(Table, "nor", [](U A, U B) { return ~(A | B); });
  addLogic(Table, "xnor", [](U A, U B) { return ~(A ^ B); });
}
