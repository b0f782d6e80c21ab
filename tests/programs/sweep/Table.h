// The operations of the folding sweep. Each family is one kernel for each of
// its types, and lists expressions in the operands a, b and c of type T. The
// value k is of that type too, but the same in all lanes.
//
// FIXED(expression, condition): where the condition holds, C++ fixes the answer
// (signed arithmetic wraps), so the host checks it too. OPEN(expression): only
// the device with Hone off can tell.

#ifndef HONE_TESTS_PROGRAMS_SWEEP_TABLE_H
#define HONE_TESTS_PROGRAMS_SWEEP_TABLE_H

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)

#define INTEGER_PAIRS(FIXED, OPEN, F) \
  FIXED(T(a + b), true) FIXED(T(a - b), true) FIXED(T(a * b), true) \
  FIXED(T(a & b), true) FIXED(T(a | b), true) FIXED(T(a ^ b), true) \
  FIXED(T(a / b), divides(a, b)) FIXED(T(a % b), divides(a, b)) \
  FIXED(T(a << b), shifts(a, b)) FIXED(T(a >> b), shifts(a, b)) \
  FIXED(T(a < b ? a : b), true) FIXED(T(a >= b ? a : b), true) \
  FIXED(T((a == b) + 2 * (a <= b)), true) FIXED(T(a > b ? a - b : b - a), (a < 0) == (b < 0)) \
  FIXED(T(b ? a / b : 0), !b || divides(a, b)) \
  FIXED(T(a + b < a ? ~T(0) : a + b), isUnsigned(a)) \
  FIXED(size_t(a) % size_t(b), b) FIXED(long(a) / long(b), divides(long(a), long(b))) \
  FIXED(long(a) * long(b), true) FIXED(T(__uint128_t(a) * __uint128_t(b) >> 8 * sizeof(T)), true)

#define INTEGER_TRIPLES(FIXED, OPEN, F) \
  FIXED(T(a * b + c), true) FIXED(long(a) * b + c, true) FIXED(T(a + b + c), true) \
  FIXED(T(a * b + b * c + c * a), true) FIXED(T((a * b >> 3) + b * c), sizeof(T) == 1) \
  FIXED(T(a < b ? b : a > c ? c : a), true) FIXED(T((a & b) | (~a & c)), true) \
  FIXED(T(a >> (b & 31) & c), true) FIXED(T(a >> (c & 24) | b << (-c & 24)), true) \
  FIXED(uint16_t(a >> (b & 8)) + unsigned(c), true) FIXED(T(a != b ? c : b), true)

#define INTEGER_SINGLES(FIXED, OPEN, F) \
  FIXED(T(-a), true) FIXED(T(~a), true) FIXED(T(!a), true) \
  OPEN(abs(int(a))) OPEN(labs(long(a))) OPEN(T(a + __builtin_constant_p(a))) \
  FIXED(int8_t(a), true) FIXED(uint16_t(a), true) FIXED(int(a), true) FIXED(uint64_t(a), true) \
  FIXED(float(a), true) FIXED(double(a), true) OPEN(f16(a)) OPEN(bf16(a)) \
  FIXED(T(a / 7), true) FIXED(T(a % 1000), true) FIXED(size_t(a) % 7, true) \
  FIXED(__builtin_clz(a), unsigned(a)) FIXED(__builtin_ctzl(a), a) \
  FIXED(__builtin_popcountl(a), true) FIXED(__builtin_bswap32(a), true) \
  OPEN(__brev(a)) OPEN(__clzll(a)) OPEN(__ffs(int(a)))

#define WORD_BUILTINS(FIXED, OPEN, F) \
  OPEN(__mul24(a, b)) OPEN(__umul24(a, b)) OPEN(__mulhi(a, b)) OPEN(__umulhi(a, b)) \
  OPEN(__hadd(int(a), int(b))) OPEN(__urhadd(a, b)) OPEN(__sad(a, b, c)) OPEN(__usad(a, b, c)) \
  OPEN(__byte_perm(a, b, c)) OPEN(__funnelshift_l(a, b, c)) OPEN(__funnelshift_rc(a, b, c)) \
  OPEN(__bitextract_u32(a, b, c)) OPEN(__builtin_rotateleft32(a, b)) \
  OPEN(__builtin_elementwise_add_sat(a, b)) OPEN(__builtin_elementwise_sub_sat(int(a), int(b))) \
  OPEN(__builtin_amdgcn_ubfe(a, b, c)) OPEN(__builtin_amdgcn_sbfe(a, b, c)) \
  OPEN(__builtin_amdgcn_alignbit(a, b, c)) OPEN(__builtin_amdgcn_alignbyte(a, b, c)) \
  OPEN(__builtin_amdgcn_perm(a, b, c)) OPEN(__builtin_amdgcn_sad_u8(a, b, c)) \
  OPEN(__builtin_amdgcn_lerp(a, b, c)) OPEN(__builtin_amdgcn_cvt_pk_u16(a, b)) \
  OPEN(__builtin_amdgcn_udot4(a, b, c, false)) OPEN(__builtin_amdgcn_sdot4(a, b, c, true))

#define LANE_BUILTINS(FIXED, OPEN, F) \
  OPEN(__shfl(a, int(b))) OPEN(a - __shfl_xor(a, int(b))) OPEN(__shfl_up(a, b, 16)) \
  OPEN(__shfl_down(a, b)) OPEN(__ballot(a < b)) OPEN(__any(a == b)) OPEN(__all(a != b)) \
  OPEN(__builtin_amdgcn_readfirstlane(a)) OPEN(__builtin_amdgcn_mbcnt_lo(a, b)) \
  OPEN(__builtin_amdgcn_mbcnt_hi(a, b)) OPEN(__builtin_amdgcn_ds_bpermute(a, b)) \
  OPEN(__builtin_amdgcn_update_dpp(a, b, 0x111, 15, 15, false)) OPEN(threadIdx.x & a << (b & 7))

#define FLOAT_PAIRS(FIXED, OPEN, F) \
  FIXED(T(a + b), isWide(a)) FIXED(T(a - b), isWide(a)) FIXED(T(a * b), isWide(a)) \
  FIXED(T(a / b), isWide(a)) FIXED(T(T(1) / T(a - b)), isWide(a)) FIXED(T(-T(a * b)), isWide(a)) \
  FIXED(a < b ? a : b, true) FIXED(a <= b ? a : b, true) FIXED(a > b ? a : b, true) \
  FIXED(a >= b ? a : b, true) FIXED(a < b ? b : a, true) FIXED(!(a > b) ? b : a, true) \
  FIXED(a == b ? b : a, true) FIXED(a != b ? a : T(-b), true) \
  FIXED((a < b) + 2 * (a == b) + 4 * __builtin_isunordered(float(a), float(b)), true) \
  OPEN(__builtin_elementwise_min(a, b)) OPEN(__builtin_elementwise_max(a, b)) \
  OPEN(__builtin_elementwise_copysign(a, b)) OPEN(f16(float(a) * float(b))) OPEN(int(a * b))

#define FLOAT_TRIPLES(FIXED, OPEN, F) \
  OPEN(T(a * b + c)) OPEN(T(a * b - c)) OPEN(T(c - a * b)) OPEN(T(a * b + b * c)) \
  OPEN(T(a + b + c)) OPEN(T(a * b * c)) OPEN(T(a / b + c / b + k / b)) OPEN(T((a - b) * c)) \
  OPEN(__builtin_elementwise_fma(a, b, c)) OPEN(T(T(1) / __builtin_elementwise_fma(a, b, c))) \
  OPEN(T(T(1) / __builtin_elementwise_fma(a, b, T(-c)))) \
  OPEN(f16(float(a) * float(b) + float(c))) FIXED(a < b ? b : a > c ? c : a, true) \
  OPEN(__builtin_elementwise_min(__builtin_elementwise_max(a, b), c)) \
  OPEN(__builtin_elementwise_max(__builtin_elementwise_min(a, b), c))

#define FLOAT_SINGLES(FIXED, OPEN, F) \
  FIXED(T(-a), true) FIXED(__builtin_elementwise_abs(a), true) OPEN(T(a + a)) \
  OPEN(f16(a * 1.F)) OPEN(bf16(a * 1.F)) FIXED(float(a), true) FIXED(double(a), true) \
  FIXED(int8_t(a), isBelow(a, 7)) OPEN(uint8_t(a)) OPEN(uint8_t(a) + 1000) FIXED(uint16_t(a), a >= 0 && isBelow(a, 16)) \
  FIXED(int(a), isBelow(a, 31)) FIXED(unsigned(a), a >= 0 && isBelow(a, 32)) \
  FIXED(long(a), isBelow(a, 63)) FIXED(uint64_t(a), a >= 0 && isBelow(a, 64)) \
  FIXED(bool(a), true) OPEN(T(int(a))) OPEN(__builtin_elementwise_canonicalize(a))

// F is f for the functions on float, and empty for those on double.
#define ROUNDING(FIXED, OPEN, F) \
  FIXED(ceil##F(a), true) FIXED(floor##F(a), true) FIXED(trunc##F(a), true) \
  FIXED(rint##F(a), true) FIXED(round##F(a), true) FIXED(nearbyint##F(a), true) \
  FIXED(sqrt##F(a), true) OPEN(rsqrt##F(a)) OPEN(lrint##F(a)) OPEN(llrint##F(a)) \
  OPEN(lround##F(a)) OPEN(llround##F(a)) OPEN(logb##F(a)) OPEN(ilogb##F(a)) \
  OPEN(isinf(a)) OPEN(isnan(a)) OPEN(isfinite(a)) OPEN(signbit(a)) \
  OPEN(withOutput<int>([&](int *E) { return frexp##F(a, E); })) \
  OPEN(withOutput<T>([&](T *Whole) { return modf##F(a, Whole); }))
#define EXPONENTIALS(FIXED, OPEN, F) \
  OPEN(exp##F(a)) OPEN(exp2##F(a)) OPEN(exp10##F(a)) OPEN(expm1##F(a)) OPEN(log##F(a)) \
  OPEN(log2##F(a)) OPEN(log10##F(a)) OPEN(log1p##F(a)) OPEN(cbrt##F(a)) OPEN(rcbrt##F(a)) \
  OPEN(sinh##F(a)) OPEN(cosh##F(a)) OPEN(tanh##F(a)) OPEN(asinh##F(a)) OPEN(acosh##F(a)) \
  OPEN(atanh##F(a))
#define TRIGONOMETRY(FIXED, OPEN, F) \
  OPEN(sin##F(a)) OPEN(cos##F(a)) OPEN(tan##F(a)) OPEN(asin##F(a)) OPEN(acos##F(a)) \
  OPEN(atan##F(a)) OPEN(sinpi##F(a)) OPEN(cospi##F(a)) \
  OPEN(withOutput<T>([&](T *Sine) { T Cosine; sincos##F(a, Sine, &Cosine); return Cosine; }))
#define SPECIAL_FUNCTIONS(FIXED, OPEN, F) \
  OPEN(erf##F(a)) OPEN(erfc##F(a)) OPEN(erfcx##F(a)) OPEN(erfinv##F(a)) OPEN(erfcinv##F(a)) \
  OPEN(normcdf##F(a)) OPEN(normcdfinv##F(a)) OPEN(lgamma##F(a)) OPEN(tgamma##F(a)) \
  OPEN(j0##F(a)) OPEN(j1##F(a)) OPEN(y0##F(a)) OPEN(y1##F(a)) OPEN(jn##F(2, a)) \
  OPEN(yn##F(2, a)) OPEN(cyl_bessel_i0##F(a)) OPEN(cyl_bessel_i1##F(a))
#define MATH_PAIRS(FIXED, OPEN, F) \
  OPEN(pow##F(a, b)) OPEN(atan2##F(a, b)) OPEN(hypot##F(a, b)) OPEN(rhypot##F(a, b)) \
  OPEN(norm3d##F(a, b, k)) OPEN(rnorm3d##F(a, b, k)) OPEN(fdim##F(a, b)) \
  FIXED(fmod##F(a, b), true) OPEN(remainder##F(a, b)) OPEN(nextafter##F(a, b)) \
  OPEN(ldexp##F(a, int(b))) OPEN(scalbn##F(a, int(b))) OPEN(powi##F(a, int(b)))

#define FLOAT_INTRINSICS(FIXED, OPEN, F) \
  OPEN(__expf(a)) OPEN(__exp10f(a)) OPEN(__logf(a)) OPEN(__log2f(a)) OPEN(__log10f(a)) \
  OPEN(__sinf(a)) OPEN(b * __sinf(a)) OPEN(__cosf(a)) OPEN(__tanf(a)) OPEN(__fdividef(a, b)) OPEN(__frcp_rn(a)) \
  OPEN(__frsqrt_rn(a)) OPEN(__fsqrt_rn(a)) OPEN(__saturatef(a)) OPEN(__fmul_rn(a, b) + k) \
  OPEN(__float2int_rn(a)) OPEN(__float2uint_rd(a)) OPEN(__float2ll_ru(a)) \
  OPEN(__builtin_amdgcn_fractf(a)) OPEN(__builtin_amdgcn_frexp_mantf(a)) \
  OPEN(__builtin_amdgcn_fmed3f(a, b, k)) OPEN(__builtin_amdgcn_div_fixupf(a, b, k)) \
  OPEN(__builtin_amdgcn_cvt_pkrtz(a, b)[1]) OPEN(__builtin_amdgcn_classf(a, bitsOf(b))) \
  OPEN(__builtin_amdgcn_ldexpf(a, bitsOf(b)))

#define HALF_MATH(FIXED, OPEN, F) \
  OPEN(hceil(a)) OPEN(hfloor(a)) OPEN(hrint(a)) OPEN(htrunc(a)) OPEN(hsqrt(a)) OPEN(hrsqrt(a)) \
  OPEN(hrcp(a)) OPEN(hexp(a)) OPEN(hexp2(a)) OPEN(hexp10(a)) OPEN(hlog(a)) OPEN(hlog2(a)) \
  OPEN(hlog10(a)) OPEN(hsin(a)) OPEN(hcos(a)) OPEN(__hadd_sat(a, b)) OPEN(__hmul_sat(a, b)) \
  OPEN(__hfma(a, b, k)) OPEN(__hdiv(a, b)) OPEN(__hmax(a, b)) OPEN(__hmin(a, b))

#define PACKED_INTEGERS(FIXED, OPEN, F) \
  OPEN(a + b) OPEN(a - b) OPEN(a * b) OPEN(a / b) OPEN(a % b) OPEN(a & b) OPEN(a | b) OPEN(a ^ b) \
  OPEN(a << (b & 7)) OPEN(a >> (b & 7)) OPEN(a < b) OPEN(a * b + k) \
  OPEN(__builtin_elementwise_min(a, b)) OPEN(__builtin_elementwise_max(a, b)) \
  OPEN(__builtin_elementwise_add_sat(a, b)) OPEN(a[0] * b[0] + a[1] * b[1]) \
  OPEN((a[0] * b[1]) ^ 3 * (b[0] * a[1]))

#define PACKED_FLOATS(FIXED, OPEN, F) \
  OPEN(a + b) OPEN(a - b) OPEN(a * b) OPEN(a / b) OPEN(-a) OPEN(a < b) OPEN(a < b ? a : b) \
  OPEN(a * b + k) OPEN((a - b) * k) OPEN(__builtin_elementwise_min(a, b)) \
  OPEN(__builtin_elementwise_max(a, b)) OPEN(__builtin_convertvector(a * b, f16x2)) \
  OPEN((a[0] + b[1]) / (b[0] + a[1])) OPEN((a[1] - b[1]) * (b[1] - a[1])) \
  OPEN(float(a[0]) * float(b[0]) + float(a[1]) * float(b[1]) + float(k[0]))

// Each wave updates cells of its own. ATOMIC gives the old value and the last.
#define ATOMIC(Call) update(Cells, a, [&](T *Cell) { return Call; })
#define ATOMICS(FIXED, OPEN, F) \
  OPEN(ATOMIC(atomicAdd(Cell + bitsOf(c) % 4, b))) OPEN(ATOMIC(atomicAdd(Cell, b))) \
  OPEN(ATOMIC(atomicAdd(Cell, k))) OPEN(ATOMIC(atomicAdd(Cell + bitsOf(c) % 4, k))) \
  OPEN(ATOMIC((atomicAdd(Cell, b), T()))) OPEN(ATOMIC((atomicAdd(Cell + bitsOf(c) % 2, b), T()))) \
  OPEN(ATOMIC(threadIdx.x == bitsOf(c) % 64 ? atomicAdd(Cell, b) : T())) \
  OPEN(ATOMIC(atomicSub(Cell + bitsOf(c) % 4, b))) OPEN(ATOMIC(atomicExch(Cell + bitsOf(c) % 4, b))) \
  OPEN(ATOMIC(atomicMin(Cell + bitsOf(c) % 4, b))) OPEN(ATOMIC(atomicMax(Cell, b))) \
  OPEN(ATOMIC(atomicCAS(Cell + bitsOf(c) % 4, a, b))) \
  OPEN(update(Lds, a, [&](T *Cell) { return atomicAdd(Cell + bitsOf(c) % 4, b); }))
#define BITWISE_ATOMICS(FIXED, OPEN, F) \
  OPEN(ATOMIC(atomicAnd(Cell + c % 4, b))) OPEN(ATOMIC(atomicOr(Cell + c % 4, b))) \
  OPEN(ATOMIC(atomicXor(Cell + c % 4, b))) OPEN(ATOMIC(atomicXor(Cell, k))) \
  OPEN(ATOMIC(atomicInc(Cell + c % 4, b))) OPEN(ATOMIC(atomicDec(Cell + c % 4, b)))

#define FOR_INTEGERS(FAMILY, ...) \
  FAMILY(i8, __VA_ARGS__) FAMILY(u8, __VA_ARGS__) FAMILY(i16, __VA_ARGS__) FAMILY(u16, __VA_ARGS__) \
  FAMILY(i32, __VA_ARGS__) FAMILY(u32, __VA_ARGS__) FAMILY(i64, __VA_ARGS__) FAMILY(u64, __VA_ARGS__)
#define FOR_FLOATS(FAMILY, ...) \
  FAMILY(f16, __VA_ARGS__) FAMILY(bf16, __VA_ARGS__) FAMILY(f32, __VA_ARGS__) FAMILY(f64, __VA_ARGS__)
#define FOR_MATH(FAMILY, ...) FAMILY(f32, __VA_ARGS__, f) FAMILY(f64, __VA_ARGS__)

// FAMILY(type, operands, list[, F])
#define FAMILIES_WITHOUT_FLOATS(FAMILY) \
  FOR_INTEGERS(FAMILY, 2, INTEGER_PAIRS) FOR_INTEGERS(FAMILY, 3, INTEGER_TRIPLES) \
  FAMILY(u32, 3, WORD_BUILTINS) FAMILY(u32, 2, LANE_BUILTINS) \
  FAMILY(i8x4, 2, PACKED_INTEGERS) FAMILY(u8x4, 2, PACKED_INTEGERS) \
  FAMILY(i16x2, 2, PACKED_INTEGERS) FAMILY(u16x2, 2, PACKED_INTEGERS) \
  FAMILY(i32x2, 2, PACKED_INTEGERS) FAMILY(i32, 3, ATOMICS) FAMILY(u64, 3, ATOMICS) \
  FAMILY(u32, 3, BITWISE_ATOMICS)
#define FAMILIES_WITH_FLOATS(FAMILY) \
  FOR_INTEGERS(FAMILY, 1, INTEGER_SINGLES) FOR_FLOATS(FAMILY, 1, FLOAT_SINGLES) \
  FOR_FLOATS(FAMILY, 2, FLOAT_PAIRS) FOR_FLOATS(FAMILY, 3, FLOAT_TRIPLES) \
  FOR_MATH(FAMILY, 1, ROUNDING) FOR_MATH(FAMILY, 1, EXPONENTIALS) FOR_MATH(FAMILY, 1, TRIGONOMETRY) \
  FOR_MATH(FAMILY, 1, SPECIAL_FUNCTIONS) FOR_MATH(FAMILY, 2, MATH_PAIRS) \
  FAMILY(f32, 2, FLOAT_INTRINSICS) FAMILY(f16, 2, HALF_MATH) \
  FAMILY(f16x2, 2, PACKED_FLOATS) FAMILY(f32x2, 2, PACKED_FLOATS) \
  FAMILY(f32, 3, ATOMICS) FAMILY(f64, 3, ATOMICS)

// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#endif
