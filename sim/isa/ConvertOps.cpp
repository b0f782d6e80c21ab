// Conversions between number formats, and packing of narrow values.

#include "sim/isa/Floats.h"
#include "llvm/ADT/APFloat.h"

using namespace sim;
using llvm::APFloat;
using llvm::Twine;

namespace {

template <typename T> const llvm::fltSemantics &semanticsOf() {
  if constexpr (std::is_same_v<T, Half>)
    return APFloat::IEEEhalf();
  else if constexpr (std::is_same_v<T, Fp8>)
    return APFloat::Float8E4M3FNUZ();
  else
    return APFloat::Float8E5M2FNUZ();
}

template <typename T>
[[gnu::noinline]] BitsOf<T> narrow(float X, llvm::RoundingMode Mode) {
  APFloat Value(X);
  bool LosesInfo;
  Value.convert(semanticsOf<T>(), Mode, &LosesInfo);
  return Value.bitcastToAPInt().getZExtValue();
}

template <typename T> float widenByte(T X) {
  static const auto Values = [] {
    std::array<float, 256> All;
    for (unsigned Byte = 0; Byte < All.size(); ++Byte)
      All[Byte] =
          APFloat(semanticsOf<T>(), llvm::APInt(8, Byte)).convertToFloat();
    return All;
  }();
  return Values[uint8_t(X)];
}

template <typename T> uint32_t packHalves(T Low, T High) {
  return toBits(Low) | uint32_t(toBits(High)) << 16;
}

/// Maps [-1, 1] or [0, 1] onto the integers.
template <typename To> To normalized(double X) {
  constexpr double Most = std::numeric_limits<To>::max();
  return toInteger<To>(std::nearbyint(std::clamp(X, -1.0, 1.0) * Most));
}

template <typename Float, typename Integer>
void addBothWays(OpTable &T, const Twine &Name) {
  T.vector("v_cvt" + Twine(Format<Float>::Suffix) + Name,
           [](Integer A) { return Float(A); });
  T.vector("v_cvt" + Name + Format<Float>::Suffix,
           [](Float A) { return toInteger<Integer>(A); });
}

template <typename N, typename Source>
void addShortForms(OpTable &T, const Twine &Name, const Twine &SourceName) {
  addBothWays<Half, N>(T, Name);
  T.vector("v_cvt_norm" + Name + "_f16",
           [](Half A) { return normalized<N>(A); });
  T.vector("v_cvt_pknorm" + Name + "_f16", [](Half A, Half B) {
    return packHalves(normalized<N>(A), normalized<N>(B));
  });
  T.vector("v_cvt_pknorm" + Name + "_f32", [](float A, float B) {
    return packHalves(normalized<N>(A), normalized<N>(B));
  });
  T.vector("v_cvt_pk" + Name + SourceName, [](Source A, Source B) {
    return packHalves(saturate<N>(A), saturate<N>(B));
  });
}

template <unsigned Byte> void addByteToFloat(OpTable &T) {
  T.vector("v_cvt_f32_ubyte" + Twine(Byte),
           [](uint32_t A) { return float(int(bits(A, 8 * Byte, 8))); });
}

template <typename Small, unsigned FractionBits>
void addByteFloats(OpTable &T, const Twine &Name) {
  T.vector("v_cvt_f32" + Name, [](Small A) { return toFloat(A); });
  T.vector("v_cvt_pk_f32" + Name, [](uint16_t Both) {
    return join(toBits(toFloat(Small(Both))),
                toBits(toFloat(Small(Both >> 8))));
  });
  T.vector(
      "v_cvt_pk" + Name + "_f32",
      [](float A, float B) {
        return uint16_t(narrow<Small>(A, APFloat::rmNearestTiesToEven) |
                        narrow<Small>(B, APFloat::rmNearestTiesToEven) << 8);
      },
      KeepsRest);
  // Stochastic rounding adds random bits below the last place, then cuts.
  T.vector(
      "v_cvt_sr" + Name + "_f32",
      [](float A, uint32_t Random) {
        uint32_t Noise = isFinite(A) ? Random >> (9 + FractionBits) : 0;
        uint32_t Kept =
            (toBits(A) + Noise) & ~lowBits<uint32_t>(23 - FractionBits);
        return narrow<Small>(fromBits<float>(Kept),
                             APFloat::rmNearestTiesToEven);
      },
      KeepsRest);
}

} // namespace

float sim::toFloat(Fp8 X) { return widenByte(X); }
float sim::toFloat(Bf8 X) { return widenByte(X); }

void sim::addConvertOps(OpTable &T) {
  addBothWays<float, int32_t>(T, "_i32");
  addBothWays<float, uint32_t>(T, "_u32");
  addBothWays<double, int32_t>(T, "_i32");
  addBothWays<double, uint32_t>(T, "_u32");
  addShortForms<int16_t, int32_t>(T, "_i16", "_i32");
  addShortForms<uint16_t, uint32_t>(T, "_u16", "_u32");
  addByteToFloat<0>(T);
  addByteToFloat<1>(T);
  addByteToFloat<2>(T);
  addByteToFloat<3>(T);
  addByteFloats<Fp8, 3>(T, "_fp8");
  addByteFloats<Bf8, 2>(T, "_bf8");
  T.vector("v_cvt_f16_f32", [](float A) { return Half(A); });
  T.vector("v_cvt_f32_f16", [](Half A) { return float(A); });
  T.vector("v_cvt_f32_f64", [](double A) { return float(A); });
  T.vector("v_cvt_f64_f32", [](float A) { return double(A); });
  T.vector("v_cvt_flr_i32_f32",
           [](float A) { return toInteger<int32_t>(std::floor(A)); });
  T.vector("v_cvt_rpi_i32_f32",
           [](float A) { return toInteger<int32_t>(std::floor(A + 0.5)); });
  T.vector("v_cvt_off_f32_i4",
           [](int32_t A) { return float(extract(A, 0, 4)) / 16; });
  T.vector("v_cvt_pkrtz_f16_f32", [](float A, float B) {
    return packHalves(narrow<Half>(A, APFloat::rmTowardZero),
                      narrow<Half>(B, APFloat::rmTowardZero));
  });
  T.vector("v_cvt_pk_u8_f32", [](float A, uint32_t Byte, uint32_t Old) {
    unsigned At = Byte % 4 * 8;
    return (Old & ~(0xFFU << At)) |
           uint32_t(toInteger<uint8_t>(std::nearbyint(A))) << At;
  });
  T.vector("v_pack_b32_f16", [](Half A, Half B) { return packHalves(A, B); });
  T.vector("v_sat_pk_u8_i16", [](int32_t A) {
    return uint16_t(saturate<uint8_t>(extract(A, 0, 16)) |
                    saturate<uint8_t>(A >> 16) << 8);
  });
}
