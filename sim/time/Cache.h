// The tags of a set-associative cache that evicts the least recently used line.

#ifndef HONE_SIM_TIME_CACHE_H
#define HONE_SIM_TIME_CACHE_H

#include <bit>
#include <cstdint>
#include <immintrin.h>
#include <numeric>

namespace sim {

/// One set, with a \p Line of the user's for each way. No line has the tag 0.
template <unsigned Ways, typename Line> class alignas(64) CacheSet {
public:
  CacheSet() { std::iota(Ages, Ages + Ways, 0); }

  /// Null on a miss.
  Line *find(uint32_t Tag) {
    uint64_t Found = 0;
    for (unsigned Way = 0; Way < Ways; Way += 8) {
      __m256i Eight =
          _mm256_load_si256(reinterpret_cast<__m256i *>(Tags + Way));
      __m256i Same = _mm256_cmpeq_epi32(Eight, _mm256_set1_epi32(Tag));
      Found |= uint64_t(_mm256_movemask_ps(_mm256_castsi256_ps(Same))) << Way;
    }
    return Found ? &Lines[std::countr_zero(Found)] : nullptr;
  }

  /// The line to evict next.
  Line &oldest() {
    uint64_t Found = 0;
    for (unsigned Way = 0; Way < Ways; Way += 16) {
      __m128i Sixteen = _mm_load_si128(reinterpret_cast<__m128i *>(Ages + Way));
      __m128i Same = _mm_cmpeq_epi8(Sixteen, _mm_set1_epi8(Ways - 1));
      Found |= uint64_t(_mm_movemask_epi8(Same)) << Way;
    }
    return Lines[std::countr_zero(Found)];
  }

  uint32_t &tagOf(const Line &Which) { return Tags[&Which - Lines]; }

  /// Gives the oldest line to \p Tag, and leaves its contents to the caller.
  Line &replace(uint32_t Tag) {
    Line &Victim = oldest();
    tagOf(Victim) = Tag;
    return Victim;
  }

  /// Makes \p Which the last line to be evicted.
  void touch(const Line &Which) {
    __m128i Own = _mm_set1_epi8(Ages[&Which - Lines]);
    for (unsigned Way = 0; Way < Ways; Way += 16) {
      auto &Sixteen = *reinterpret_cast<__m128i *>(Ages + Way);
      // Younger lines age by one, and the line itself gets the age 0.
      __m128i Older = _mm_sub_epi8(Sixteen, _mm_cmplt_epi8(Sixteen, Own));
      Sixteen = _mm_andnot_si128(_mm_cmpeq_epi8(Sixteen, Own), Older);
    }
  }

  void prefetch() const {
    for (unsigned Offset = 0; Offset < sizeof(*this); Offset += 64)
      __builtin_prefetch(reinterpret_cast<const char *>(this) + Offset);
  }

private:
  uint32_t Tags[Ways] = {};
  int8_t Ages[Ways]; ///< A permutation: 0 for the latest.
  Line Lines[Ways] = {};
};

/// Spreads the bits of \p Value, for an index that no stride defeats.
constexpr uint32_t scramble(uint32_t Value) {
  Value = (Value ^ Value >> 15) * 0x85EBCA6B;
  Value = (Value ^ Value >> 13) * 0xC2B2AE35;
  return Value ^ Value >> 16;
}

} // namespace sim

#endif
