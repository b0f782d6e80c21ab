// The integer and bit operations of the vector unit.

#include "sim/isa/Floats.h"
#include "llvm/Support/MathExtras.h"

using namespace sim;
using llvm::Twine;

namespace {

using U16 = uint16_t;
using I16 = int16_t;
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;

/// Adds an operation whose exact result wraps to an R, or with clamp saturates.
template <typename R, typename F, typename... Args>
void addExactAs(OpTable &T, const Twine &Name, unsigned Traits,
                I64 (F::*)(Args...) const) {
  T.vector(Name, [](Args... A) { return R(F()(A...)); }, Traits);
  T.vector(
      Name + OpTable::Clamped, [](Args... A) { return saturate<R>(F()(A...)); },
      Traits);
}

template <typename R, typename F>
void addExact(OpTable &T, const Twine &Name, F, unsigned Traits = 0) {
  addExactAs<R>(T, Name, Traits, &F::operator());
}

/// Likewise for an unsigned operation that also gives its carry or borrow.
template <typename F, typename... Args>
void addCarryingAs(OpTable &T, const Twine &Name, I64 (F::*)(Args...) const) {
  T.vector(Name, [](Args... A) {
    I64 Exact = F()(A...);
    return Flagged<U32>{U32(Exact), U64(Exact) > UINT32_MAX};
  });
  T.vector(Name + OpTable::Clamped, [](Args... A) {
    I64 Exact = F()(A...);
    return Flagged<U32>{saturate<U32>(Exact), U64(Exact) > UINT32_MAX};
  });
}

template <typename F> void addCarrying(OpTable &T, const Twine &Name, F) {
  addCarryingAs(T, Name, &F::operator());
}

template <typename N> void addComparisons(OpTable &T, const Twine &Suffix) {
  auto Add = [&](const Twine &Name, auto Function) {
    T.vector("v_cmp_" + Name + Suffix, Function);
    T.alias("v_cmpx_" + Name + Suffix, "v_cmp_" + Name + Suffix, WritesExec);
  };
  Add("f", [](N, N) { return false; });
  Add("t", [](N, N) { return true; });
  Add("lt", [](N A, N B) { return A < B; });
  Add("eq", [](N A, N B) { return A == B; });
  Add("le", [](N A, N B) { return A <= B; });
  Add("gt", [](N A, N B) { return A > B; });
  Add("ne", [](N A, N B) { return A != B; });
  Add("ge", [](N A, N B) { return A >= B; });
}

/// What signed and unsigned integers of 16 and 32 bits have in common.
template <typename N> void addCommon(OpTable &T, const Twine &Suffix) {
  // The 16-bit operations that came with op_sel keep the other half.
  unsigned Newer = sizeof(N) == 2 ? KeepsRest : 0;
  unsigned Sum = std::is_signed_v<N> ? Newer : 0;
  addComparisons<N>(T, Suffix);
  addExact<N>(T, "v_add" + Suffix, [](N A, N B) { return I64(A) + B; }, Sum);
  addExact<N>(T, "v_sub" + Suffix, [](N A, N B) { return I64(A) - B; }, Sum);
  T.vector("v_min" + Suffix, [](N A, N B) { return N(std::min(A, B)); });
  T.vector("v_max" + Suffix, [](N A, N B) { return N(std::max(A, B)); });
  T.vector(
      "v_min3" + Suffix,
      [](N A, N B, N C) { return N(std::min(std::min(A, B), C)); }, Newer);
  T.vector(
      "v_max3" + Suffix,
      [](N A, N B, N C) { return N(std::max(std::max(A, B), C)); }, Newer);
  T.vector(
      "v_med3" + Suffix,
      [](N A, N B, N C) {
        return N(std::clamp(C, std::min(A, B), std::max(A, B)));
      },
      Newer);
}

template <typename N> void addShort(OpTable &T, const Twine &Suffix) {
  auto MultiplyAdd = [](N A, N B, N C) { return I64(A) * B + C; };
  addCommon<N>(T, Suffix);
  addExact<N>(T, "v_mad_legacy" + Suffix, MultiplyAdd);
  T.alias("v_mad" + Suffix, "v_mad_legacy" + Suffix, KeepsRest);
  T.alias("v_pk_mad" + Suffix, "v_mad_legacy" + Suffix);
  T.alias("v_pk_min" + Suffix, "v_min" + Suffix);
  T.alias("v_pk_max" + Suffix, "v_max" + Suffix);
  T.alias("v_pk_add" + Suffix, "v_add" + Suffix);
  T.alias("v_pk_sub" + Suffix, "v_sub" + Suffix);
}

template <typename U> void addShifts(OpTable &T) {
  using S = std::make_signed_t<U>;
  using Count = std::conditional_t<sizeof(U) == 2, U16, U32>;
  static constexpr unsigned Size = 8 * sizeof(U);
  T.vector("v_lshlrev_b" + Twine(Size),
           [](Count By, U A) { return U(A << By % Size); });
  T.vector("v_lshrrev_b" + Twine(Size),
           [](Count By, U A) { return U(A >> By % Size); });
  T.vector("v_ashrrev_i" + Twine(Size),
           [](Count By, S A) { return S(A >> By % Size); });
}

/// The sum of the products of the fields of two words, plus a third.
template <typename N, unsigned Width> I64 dotProduct(N A, N B, N C) {
  I64 Sum = C;
  for (unsigned At = 0; At < 32; At += Width)
    Sum += I64(extract(A, At, Width)) * extract(B, At, Width);
  return Sum;
}

/// \p Kind is 'u' or 'i', as N is.
template <typename N, typename Short> void addProducts(OpTable &T, char Kind) {
  using Wide = std::conditional_t<std::is_signed_v<N>, I64, U64>;
  std::string From = std::string("_") + Kind, To = From + "32";
  static constexpr auto Product24 = [](N A, N B) {
    return I64(extract(A, 0, 24)) * extract(B, 0, 24);
  };
  addExact<N>(T, "v_mul" + To + From + "24", Product24);
  addExact<N>(T, "v_mad" + To + From + "24",
              [](N A, N B, N C) { return Product24(A, B) + C; });
  addExact<N>(T, "v_mad" + To + From + "16",
              [](Short A, Short B, N C) { return I64(A) * B + C; });
  T.vector("v_mul_hi" + To + From + "24",
           [](N A, N B) { return N(Product24(A, B) >> 32); });
  T.vector("v_mul_hi" + To, [](N A, N B) { return N(Wide(A) * B >> 32); });
  // The flag is bit 64 of the exact sum.
  T.vector("v_mad" + From + "64" + To, [](N A, N B, Wide C) {
    Wide Product = Wide(A) * B;
    U64 Sum = U64(Product) + U64(C);
    bool Signs = std::is_signed_v<N> && I64(Product ^ C) < 0;
    return Flagged<U64>{Sum, (Sum < U64(C)) != Signs};
  });
  addExact<N>(T, "v_dot2" + To + From + "16",
              [](N A, N B, N C) { return dotProduct<N, 16>(A, B, C); });
  addExact<N>(T, "v_dot4" + To + From + "8",
              [](N A, N B, N C) { return dotProduct<N, 8>(A, B, C); });
  addExact<N>(T, "v_dot8" + To + From + "4",
              [](N A, N B, N C) { return dotProduct<N, 4>(A, B, C); });
  T.vector("v_bfe" + To, [](N A, U32 First, U32 Count) {
    return extract(A, First % 32, Count % 32);
  });
}

/// The sum of the distances between the fields of two words. A masked sum
/// leaves out the fields that are zero in \p B.
template <unsigned Width> I64 distance(U32 A, U32 B, bool Masked = false) {
  I64 Sum = 0;
  for (unsigned At = 0; At < 32; At += Width)
    if (!Masked || bits(B, At, Width))
      Sum += std::abs(I64(bits(A, At, Width)) - bits(B, At, Width));
  return Sum;
}

/// Four byte distances, of a window that slides over \p A, each added to a
/// 16-bit field of \p Sums.
U64 slidingDistances(U64 A, U32 B, U64 Sums, bool Masked) {
  U64 Result = 0;
  for (unsigned N = 0; N < 4; ++N)
    Result |= U64(U16(distance<8>(A >> 8 * N, B, Masked) + (Sums >> 16 * N)))
              << 16 * N;
  return Result;
}

void addDistances(OpTable &T) {
  addExact<U32>(T, "v_sad_u8",
                [](U32 A, U32 B, U32 C) { return distance<8>(A, B) + C; });
  addExact<U32>(T, "v_sad_hi_u8", [](U32 A, U32 B, U32 C) {
    return (distance<8>(A, B) << 16) + C;
  });
  addExact<U32>(T, "v_sad_u16",
                [](U32 A, U32 B, U32 C) { return distance<16>(A, B) + C; });
  addExact<U32>(T, "v_sad_u32",
                [](U32 A, U32 B, U32 C) { return distance<32>(A, B) + C; });
  addExact<U32>(T, "v_msad_u8", [](U32 A, U32 B, U32 C) {
    return distance<8>(A, B, true) + C;
  });
  T.vector("v_qsad_pk_u16_u8", [](U64 A, U32 B, U64 C) {
    return slidingDistances(A, B, C, false);
  });
  T.vector("v_mqsad_pk_u16_u8",
           [](U64 A, U32 B, U64 C) { return slidingDistances(A, B, C, true); });
  T.vector("v_lerp_u8", [](U32 A, U32 B, U32 Round) {
    U32 Result = 0;
    for (unsigned At = 0; At < 32; At += 8)
      Result |= (bits(A, At, 8) + bits(B, At, 8) + bit(Round, At)) / 2 << At;
    return Result;
  });
}

/// One byte of v_perm_b32: a byte of \p Bytes, a sign of one, or a constant.
U32 pickByte(U64 Bytes, U32 Selector) {
  if (Selector < 8)
    return bits(Bytes, 8 * Selector, 8);
  if (Selector < 12)
    return bit(Bytes, 16 * (Selector - 8) + 15) ? 0xFF : 0;
  return Selector == 12 ? 0 : 0xFF;
}

void addBitwise(OpTable &T) {
  T.vector("v_mov_b32", [](U32 A) { return A; });
  T.vector("v_mov_b64", [](U64 A) { return A; });
  T.alias("v_pk_mov_b32", "v_mov_b32");
  T.alias("v_accvgpr_read_b32", "v_mov_b32", ReadsAgpr);
  T.alias("v_accvgpr_write_b32", "v_mov_b32", WritesAgpr);
  T.alias("v_accvgpr_mov_b32", "v_mov_b32", ReadsAgpr | WritesAgpr);
  T.vector("v_cndmask_b32",
           [](U32 A, U32 B, bool Second) { return Second ? B : A; });
  T.vector("v_not_b32", [](U32 A) { return ~A; });
  T.vector("v_and_b32", [](U32 A, U32 B) { return A & B; });
  T.vector("v_or_b32", [](U32 A, U32 B) { return A | B; });
  T.vector("v_xor_b32", [](U32 A, U32 B) { return A ^ B; });
  T.vector("v_xnor_b32", [](U32 A, U32 B) { return ~(A ^ B); });
  T.vector("v_or3_b32", [](U32 A, U32 B, U32 C) { return A | B | C; });
  T.vector("v_and_or_b32", [](U32 A, U32 B, U32 C) { return (A & B) | C; });
  T.vector("v_lshl_or_b32",
           [](U32 A, U32 By, U32 C) { return A << By % 32 | C; });
  T.vector("v_bfi_b32",
           [](U32 Mask, U32 A, U32 B) { return (Mask & A) | (~Mask & B); });
  T.vector("v_bfm_b32", [](U32 Count, U32 First) {
    return lowBits<U32>(Count % 32) << First % 32;
  });
  T.vector("v_bfrev_b32", [](U32 A) { return llvm::reverseBits(A); });
  T.vector("v_ffbl_b32", [](U32 A) { return firstSetBit(A); });
  T.vector("v_ffbh_u32", [](U32 A) { return lastSetBit(A); });
  T.vector("v_ffbh_i32", [](I32 A) { return lastSetBit(A); });
  T.vector("v_bcnt_u32_b32", [](U32 A, U32 B) { return std::popcount(A) + B; });
  T.vector("v_mbcnt_lo_u32_b32", [](U32 Mask, U32 B, LaneId Lane) {
    return std::popcount(Mask & lowBits<U32>(U32(Lane))) + B;
  });
  T.vector("v_mbcnt_hi_u32_b32", [](U32 Mask, U32 B, LaneId Lane) {
    return std::popcount(Mask & lowBits<U32>(std::max(U32(Lane), 32U) - 32)) +
           B;
  });
  T.vector("v_alignbit_b32",
           [](U32 A, U32 B, U32 By) { return U32(join(B, A) >> By % 32); });
  T.vector("v_alignbyte_b32",
           [](U32 A, U32 B, U32 By) { return U32(join(B, A) >> By % 4 * 8); });
  T.vector("v_perm_b32", [](U32 A, U32 B, U32 Selectors) {
    U32 Result = 0;
    for (unsigned At = 0; At < 32; At += 8)
      Result |= pickByte(join(B, A), bits(Selectors, At, 8)) << At;
    return Result;
  });
}

void addSums(OpTable &T) {
  addExact<U16>(T, "v_subrev_u16", [](U16 A, U16 B) { return I64(B) - A; });
  addExact<U32>(T, "v_subrev_u32", [](U32 A, U32 B) { return I64(B) - A; });
  addCarrying(T, "v_add_co_u32", [](U32 A, U32 B) { return I64(A) + B; });
  addCarrying(T, "v_sub_co_u32", [](U32 A, U32 B) { return I64(A) - B; });
  addCarrying(T, "v_subrev_co_u32", [](U32 A, U32 B) { return I64(B) - A; });
  addCarrying(T, "v_addc_co_u32",
              [](U32 A, U32 B, bool C) { return I64(A) + B + C; });
  addCarrying(T, "v_subb_co_u32",
              [](U32 A, U32 B, bool C) { return I64(A) - B - C; });
  addCarrying(T, "v_subbrev_co_u32",
              [](U32 A, U32 B, bool C) { return I64(B) - A - C; });
  T.vector("v_add3_u32", [](U32 A, U32 B, U32 C) { return A + B + C; });
  T.vector("v_xad_u32", [](U32 A, U32 B, U32 C) { return (A ^ B) + C; });
  T.vector("v_add_lshl_u32",
           [](U32 A, U32 B, U32 By) { return (A + B) << By % 32; });
  T.vector("v_lshl_add_u32",
           [](U32 A, U32 By, U32 C) { return (A << By % 32) + C; });
  T.vector("v_lshl_add_u64",
           [](U64 A, U32 By, U64 C) { return (A << By % 8) + C; });
}

} // namespace

void sim::addIntegerOps(OpTable &Table) {
  addBitwise(Table);
  addSums(Table);
  addDistances(Table);
  addShort<U16>(Table, "_u16");
  addShort<I16>(Table, "_i16");
  addCommon<U32>(Table, "_u32");
  addCommon<I32>(Table, "_i32");
  addComparisons<U64>(Table, "_u64");
  addComparisons<I64>(Table, "_i64");
  addShifts<U16>(Table);
  addShifts<U32>(Table);
  addShifts<U64>(Table);
  addProducts<U32, U16>(Table, 'u');
  addProducts<I32, I16>(Table, 'i');
  Table.vector("v_mul_lo_u16", [](U16 A, U16 B) { return U16(U32(A) * B); });
  Table.vector("v_mul_lo_u32", [](U32 A, U32 B) { return A * B; });
  for (const char *Name :
       {"mul_lo_u16", "lshlrev_b16", "lshrrev_b16", "ashrrev_i16"})
    Table.alias("v_pk_" + Twine(Name), "v_" + Twine(Name));
  Table.alias("v_dot2c_i32_i16", "v_dot2_i32_i16");
  Table.alias("v_dot4c_i32_i8", "v_dot4_i32_i8");
  Table.alias("v_dot8c_i32_i4", "v_dot8_i32_i4");
}
