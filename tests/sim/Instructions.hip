// Instructions and modifiers that ordinary code does not reliably produce, each
// against a model written from its definition in AMD's ISA manual.

#include "tests/sim/Conformance.h"
#include <algorithm>
#include <cfenv>

/// %0 is the result, which starts as the third operand; %1 to %3 are operands.
#define CHECK_AS(R, T, Text, ...)                                              \
  compare(                                                                     \
      Text,                                                                    \
      [] __device__(T A, T B, T C) {                                           \
        R D = as<R>(bitsOf(C));                                                \
        asm(Text : "+&v"(D) : "v"(A), "v"(B), "v"(C) : "vcc");                 \
        return D;                                                              \
      },                                                                       \
      []([[maybe_unused]] T A, [[maybe_unused]] T B,                           \
         [[maybe_unused]] T C) -> R { return __VA_ARGS__; })
#define VECTOR(Text, ...) CHECK_AS(U32, U32, Text, __VA_ARGS__)
#define FLOAT(Text, ...) CHECK_AS(float, float, Text, __VA_ARGS__)

/// The result's upper word is SCC, which starts as the lowest bit of C.
#define SCALAR(Text, ...)                                                      \
  compare<Spread::OverGroups>(                                                 \
      Text,                                                                    \
      [] __device__(U32 A, U32 B, U32 C) {                                     \
        U32 D = C, Flag;                                                       \
        asm("s_bitcmp1_b32 %0, 0\n" Text "\ns_cselect_b32 %3, 1, 0"            \
            : "+&s"(D), "+&s"(A), "+&s"(B), "=s"(Flag)::"scc");                \
        return D | U64(Flag) << 32;                                            \
      },                                                                       \
      []([[maybe_unused]] U32 A, [[maybe_unused]] U32 B,                       \
         [[maybe_unused]] U32 C) -> U64 { return __VA_ARGS__; })

static U64 with(U32 Value, bool Scc) { return Value | U64(Scc) << 32; }
static U64 nonZero(U32 Value) { return with(Value, Value); }
static U32 halves(U32 Low, U32 High) { return U16(Low) | High << 16; }
static I64 limit(I64 X, I64 Least, I64 Most) {
  return std::clamp(X, Least, Most);
}

static U32 field(I64 Value, U32 First, U32 Width) {
  return Value >> First & ((I64(1) << std::min(Width, 32U)) - 1);
}

static U32 signedField(I32 Value, U32 First, U32 Width) {
  U32 Low = field(Value, First, Width);
  return Width && Width < 32 && Low >> (Width - 1) ? Low - (1U << Width) : Low;
}

/// Sums a function of the corresponding fields of two words.
template <typename T, typename F> static I64 overFields(U32 A, U32 B, F Term) {
  I64 Sum = 0;
  for (unsigned At = 0; At < 32; At += 8 * sizeof(T))
    Sum += Term(I64(T(A >> At)), I64(T(B >> At)));
  return Sum;
}

static void scalarUnit() {
  SCALAR("s_addc_u32 %0, %1, %2", U64(A) + B + C % 2);
  SCALAR("s_subb_u32 %0, %1, %2", with(A - B - C % 2, U64(B) + C % 2 > A));
  SCALAR("s_add_i32 %0, %1, %2", with(A + B, (~(A ^ B) & (A ^ (A + B))) >> 31));
  SCALAR("s_sub_i32 %0, %1, %2", with(A - B, ((A ^ B) & (A ^ (A - B))) >> 31));
  SCALAR("s_lshl3_add_u32 %0, %1, %2", with(A * 8 + B, (A * U64(8) + B) >> 32));
  SCALAR("s_min_i32 %0, %1, %2", I32(A) < I32(B) ? with(A, 1) : with(B, 0));
  SCALAR("s_max_u32 %0, %1, %2", A > B ? with(A, 1) : with(B, 0));
  SCALAR("s_mul_hi_i32 %0, %1, %2", with(I64(I32(A)) * I32(B) >> 32, C % 2));
  SCALAR("s_ashr_i32 %0, %1, %2", nonZero(I32(A) >> (B & 31)));
  SCALAR("s_bfe_u32 %0, %1, %2", nonZero(field(A, B & 31, B >> 16 & 127)));
  SCALAR("s_bfe_i32 %0, %1, %2",
         nonZero(signedField(A, B & 31, B >> 16 & 127)));
  SCALAR("s_bfm_b32 %0, %1, %2", with(((1U << A % 32) - 1) << B % 32, C % 2));
  SCALAR("s_nand_b32 %0, %1, %2", nonZero(~(A & B)));
  SCALAR("s_orn2_b32 %0, %1, %2", nonZero(A | ~B));
  SCALAR("s_abs_i32 %0, %1", nonZero(std::abs(I64(I32(A)))));
  SCALAR("s_bcnt0_i32_b32 %0, %1", nonZero(32 - __builtin_popcount(A)));
  SCALAR("s_ff0_i32_b32 %0, %1", with(__builtin_ffs(~A) - 1, C % 2));
  SCALAR("s_flbit_i32 %0, %1",
         with(A && ~A ? __builtin_clrsb(A) + 1 : -1, C % 2));
  SCALAR("s_bitset0_b32 %0, %1", with(C & ~(1U << A % 32), C % 2));
  SCALAR("s_cmov_b32 %0, %1", with(C % 2 ? A : C, C % 2));
  SCALAR("s_pack_lh_b32_b16 %0, %1, %2", with(halves(A, B >> 16), C % 2));
  SCALAR("s_mulk_i32 %0, 0xfffd", with(C * -3U, C % 2));
  SCALAR("s_cmpk_lt_u32 %1, 0x8000", with(C, A < 0x8000));
  SCALAR("s_cmpk_ge_i32 %1, 0x8000", with(C, I32(A) >= -0x8000));
}

static U32 permuted(U32 A, U32 B, U32 Selectors) {
  U8 Bytes[16] = {};
  memcpy(Bytes, &B, 4);
  memcpy(Bytes + 4, &A, 4);
  for (int N = 0; N < 4; ++N)
    Bytes[8 + N] = I8(Bytes[2 * N + 1]) >> 7;
  Bytes[13] = 0xFF;
  U32 Result = 0;
  for (int At = 0; At < 32; At += 8)
    Result |= U32(Bytes[std::min<U8>(Selectors >> At, 13)]) << At;
  return Result;
}

static void integerUnit() {
  static constexpr std::multiplies<I64> Times;
  VECTOR("v_lshlrev_b32 %0, %1, %2", B << (A & 31));
  VECTOR("v_ashrrev_i16 %0, %1, %2", U16(I16(B) >> (A & 15)));
  VECTOR("v_bfe_u32 %0, %1, %2, %3", field(A, B & 31, C & 31));
  VECTOR("v_bfe_i32 %0, %1, %2, %3", signedField(A, B & 31, C & 31));
  VECTOR("v_alignbyte_b32 %0, %1, %2, %3", (U64(A) << 32 | B) >> 8 * (C & 3));
  VECTOR("v_ffbh_i32 %0, %1", A && ~A ? __builtin_clrsb(A) + 1 : -1);
  VECTOR("v_perm_b32 %0, %1, %2, %3", permuted(A, B, C));
  VECTOR("v_and_b32 %0, 0x0f0f0f0f, %3\nv_perm_b32 %0, %1, %2, %0",
         permuted(A, B, C & 0x0F0F0F0F));
  VECTOR("v_med3_u32 %0, %1, %2, %3",
         A + B + C - std::min({A, B, C}) - std::max({A, B, C}));
  VECTOR("v_mad_i32_i24 %0, %1, %2, %3",
         signedField(A, 0, 24) * signedField(B, 0, 24) + C);
  VECTOR("v_sad_u8 %0, %1, %2, %3", C + overFields<U8>(A, B, [](I64 X, I64 Y) {
                                      return std::abs(X - Y);
                                    }));
  VECTOR("v_dot4_i32_i8 %0, %1, %2, %3\ns_nop 4",
         C + overFields<I8>(A, B, Times));
  VECTOR("v_dot4c_i32_i8 %0, %1, %2\ns_nop 4", C + overFields<I8>(A, B, Times));
  VECTOR("v_dot2_u32_u16 %0, %1, %2, %3 clamp\ns_nop 4",
         limit(C + overFields<U16>(A, B, Times), 0, UINT32_MAX));
  VECTOR("v_sub_u32 %0, %1, %2 clamp", A > B ? A - B : 0);
  VECTOR("v_add_i32 %0, %1, %2 clamp",
         limit(I64(I32(A)) + I32(B), INT32_MIN, INT32_MAX));
  VECTOR("v_sub_co_u32 %0, vcc, %1, %2\nv_subbrev_co_u32 %0, vcc, 1, %3, vcc",
         C - 1 - (A < B));
  VECTOR("v_cvt_pk_i16_i32 %0, %1, %2",
         halves(limit(I32(A), -32768, 32767), limit(I32(B), -32768, 32767)));
}

static void selects() {
  VECTOR("v_add_u16 %0, %1, %2", U16(A + B));
  VECTOR("v_mad_legacy_u16 %0, %1, %2, %3", U16(A * B + C));
  VECTOR("v_mad_u16 %0, %1, %2, %3", halves(A * B + C, C >> 16));
  VECTOR("v_mad_u16 %0, %1, %2, %3 op_sel:[1,0,0,1]",
         halves(C, (A >> 16) * B + C));
  VECTOR("v_pk_sub_u16 %0, %1, %2 op_sel:[1,0] op_sel_hi:[0,1]",
         halves((A >> 16) - B, A - (B >> 16)));
  VECTOR("v_pk_add_u16 %0, %1, 5 op_sel_hi:[1,0]",
         halves(A + 5, (A >> 16) + 5));
  VECTOR("v_pk_add_i16 %0, %1, %2 clamp",
         halves(limit(I16(A) + I16(B), -32768, 32767),
                limit(I16(A >> 16) + I16(B >> 16), -32768, 32767)));
  VECTOR("v_add_u32_sdwa %0, sext(%1), %2 src0_sel:BYTE_2 src1_sel:WORD_1",
         I8(A >> 16) + (B >> 16));
  VECTOR("v_xor_b32_sdwa %0, %1, %2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE",
         (C & 0xFFFF00FF) | U8(A ^ B) << 8);
  VECTOR("v_xor_b32_sdwa %0, %1, %2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT",
         I8(A ^ B) * 256);
  VECTOR("v_sub_u16_sdwa %0, 9, %2 dst_sel:WORD_1 dst_unused:UNUSED_PAD "
         "src1_sel:BYTE_3",
         halves(0, 9 - (B >> 24)));
  VECTOR("v_cmp_lt_u32_sdwa vcc, %1, %2 src0_sel:BYTE_0 src1_sel:BYTE_1\n"
         "v_cndmask_b32 %0, 1, 2, vcc",
         U8(A) < U8(B >> 8) ? 2 : 1);
}

static float noDenormal(float X) {
  return std::fpclassify(X) == FP_SUBNORMAL ? std::copysign(0.0F, X) : X;
}

static float sumTowards(int Direction, float A, float B) {
  volatile float First = A, Second = B;
  fesetround(Direction);
  volatile float Sum = First + Second;
  fesetround(FE_TONEAREST);
  return Sum;
}

static I64 truncated(double X, double Least, double Most) {
  return X != X ? 0 : I64(std::clamp(X, Least, Most));
}

static bool signals(float X) { return X != X && !(bitsOf(X) >> 22 & 1); }

#define IN_MODE(Mode, Text)                                                    \
  "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), " #Mode "\ns_nop 2\n" Text     \
  "\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), 0xf0\ns_nop 2"

static void floatUnit() {
  FLOAT("v_add_f32 %0, -|%1|, %2 clamp",
        B - fabsf(A) > 0 ? fminf(B - fabsf(A), 1) : 0);
  FLOAT("v_fmac_f32 %0, 0x40490fdb, %1", fmaf(3.14159274F, A, C));
  FLOAT("v_mul_f32 %0, 0.15915494, %1", 0.15915494F * A);
  FLOAT("v_mul_legacy_f32 %0, %1, %2", A == 0 || B == 0 ? 0 : A * B);
  FLOAT("v_fract_f32 %0, %1",
        std::isfinite(A) ? fminf(A - floorf(A), 0x1.fffffep-1F) : NAN);
  FLOAT("v_max_f32 %0, %1, 1.0", signals(A) ? NAN : A > 1 ? A : 1);
  FLOAT("v_rcp_f32 %0, %1\ns_nop 0", noDenormal(1 / noDenormal(A)));
  FLOAT("v_sqrt_f32 %0, %1\ns_nop 0", sqrtf(noDenormal(A)));
  FLOAT("v_exp_f32 %0, %1\ns_nop 0", noDenormal(exp2l(A)));
  FLOAT("v_log_f32 %0, %1\ns_nop 0", log2l(noDenormal(A)));
  FLOAT(IN_MODE(0xc0, "v_mul_f32 %0, %1, %2"),
        noDenormal(noDenormal(A) * noDenormal(B)));
  FLOAT(IN_MODE(0xf1, "v_add_f32 %0, %1, %2"), sumTowards(FE_UPWARD, A, B));
  FLOAT(IN_MODE(0xf2, "v_add_f32 %0, %1, %2"), sumTowards(FE_DOWNWARD, A, B));
  FLOAT(IN_MODE(0xf3, "v_add_f32 %0, %1, %2"), sumTowards(FE_TOWARDZERO, A, B));
  CHECK_AS(I32, float, "v_cvt_i32_f32 %0, %1",
           truncated(A, INT32_MIN, INT32_MAX));
  CHECK_AS(U32, float, "v_cvt_u32_f32 %0, %1", truncated(A, 0, UINT32_MAX));
  CHECK_AS(I32, double, "v_cvt_i32_f64 %0, %1",
           truncated(A, INT32_MIN, INT32_MAX));
  CHECK_AS(double, double, "v_add_f64 %0, -|%1|, 4.0", 4 - fabs(A));
  CHECK_AS(double, double, "v_fmac_f64 %0, 0x40240000, %1", fma(10, A, C));
  CHECK_AS(double, double, "v_rcp_f64 %0, %1\ns_nop 0", 1 / A);
  CHECK_AS(float, U32,
           "v_fma_mix_f32 %0, -%1, 2.0, %3 op_sel:[1,0,0] op_sel_hi:[1,0,0]",
           fmaf(-float(as<Half>(A >> 16)), 2, as<float>(C)));
}

/// An E4M3 float with a bias of 8, whose only NaN takes the place of -0.
static float fromFp8(U8 Byte) {
  int Exponent = Byte >> 3 & 15, Fraction = Byte & 7;
  float Size =
      Exponent ? ldexpf(8 + Fraction, Exponent - 11) : ldexpf(Fraction, -10);
  return Byte == 0x80 ? NAN : Byte >> 7 ? -Size : Size;
}

static void byteFloats() {
#if defined(__gfx942__) || !defined(__HIP_DEVICE_COMPILE__)
#define ON_GFX942(...) __VA_ARGS__
#else
#define ON_GFX942(...) A
#endif
  compare(
      "from fp8",
      [] __device__(U32 A) -> float {
        return ON_GFX942(__builtin_amdgcn_cvt_f32_fp8(A, 2));
      },
      [](U32 A) { return fromFp8(A >> 16); });
  compare(
      "fp8 round trip",
      [] __device__(U32 A) -> U32 {
        return ON_GFX942(__builtin_amdgcn_cvt_pk_fp8_f32(
            __builtin_amdgcn_cvt_pk_f32_fp8(A, false)[1],
            __builtin_amdgcn_cvt_pk_f32_fp8(A, false)[0] * 1.01F, A, true));
      },
      [](U32 A) { return halves(A, __builtin_bswap16(A)); });
}

static void allInstructions() {
  scalarUnit();
  integerUnit();
  selects();
  floatUnit();
  if (isGfx942())
    byteFloats();
  REQUIRE(Mismatches == 0);
}

/// Prints how many reciprocals are the nearest float, and requires the others
/// to be its neighbour, and exact ones to be exact.
static void approximations() {
  std::vector<float> Results = onDevice<float>(
      1, 1024, [] __device__(int I) { return __builtin_amdgcn_rcpf(I + 1); });
  int Nearest = 0;
  for (int N = 1; N <= 1024; ++N) {
    REQUIRE(agree(bitsOf(Results[N - 1]), 1.0F / N, N & (N - 1) ? 1 : 0));
    Nearest += Results[N - 1] == 1.0F / N;
  }
  printf("%d nearest\n", Nearest);
}

int main(int Count, char **Arguments) {
  return runCase(
      Count, Arguments,
      {{"all", allInstructions}, {"approximations", approximations}});
}
