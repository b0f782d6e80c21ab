#include "jit/passes/cost/Coalescing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace hone {

SmallVector<uint64_t, 64> WaveAccess::pieces(uint64_t PieceBytes) const {
  unsigned Shift = Log2_64(PieceBytes);
  SmallVector<uint64_t, 64> Pieces;
  for (uint64_t Address : Addresses)
    for (uint64_t Piece : {Address >> Shift, (Address + Bytes - 1) >> Shift})
      if (Pieces.empty() || Pieces.back() != Piece)
        Pieces.push_back(Piece);
  if (!is_sorted(Pieces)) {
    sort(Pieces);
    Pieces.erase(std::unique(Pieces.begin(), Pieces.end()), Pieces.end());
  }
  return Pieces;
}

// The L1 takes 16 lanes a cycle if they read neighbouring words, and else at
// most 4. Words at a stride of 2 and 4 were measured to take 32 and 64 cycles.
double WaveAccess::l1Cycles() const {
  constexpr double ForWords = 4, ForQuads = 16;
  size_t Breaks = 0;
  for (size_t Lane = 1; Lane < Addresses.size(); ++Lane) {
    uint64_t Step = Addresses[Lane] - Addresses[Lane - 1];
    Breaks += Step && Step != Bytes;
  }
  if (4 * Breaks < Addresses.size())
    return Bytes <= 4 ? ForWords : ForQuads;
  return std::max<double>(ForQuads, pieces(Bytes <= 4 ? 16 : 64).size());
}

double WaveAccess::ldsCycles() const {
  constexpr unsigned Banks = 32;
  std::array<unsigned, Banks> Wanted{};
  uint64_t Element = PowerOf2Ceil(std::max<uint64_t>(Bytes, 4));
  for (uint64_t Piece : pieces(Element))
    ++Wanted[Piece * Element / 4 % Banks];
  return std::max<double>(Element / 2.0, *max_element(Wanted));
}

} // namespace hone
