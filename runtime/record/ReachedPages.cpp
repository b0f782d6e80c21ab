#include "runtime/record/ReachedPages.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hone {

static constexpr int64_t ReachedPage = 4096;

std::optional<ReachedPages> ReachedPages::of(const Effects &Does,
                                             StringRef Arguments) {
  if (Does.ReadsElsewhere || !Does.Obstacle.empty())
    return std::nullopt;
  ReachedPages Self;
  for (const PointerUse &Use : Does.Pointers) {
    if (Use.Offset + sizeof(uint64_t) > Arguments.size())
      return std::nullopt;
    uint64_t Address = support::endian::read64le(Arguments.data() + Use.Offset);
    // One that is compared may have become a number, and a pointer again.
    if (Use.IsCompared || (!Use.Accessed && (Use.IsRead || Use.IsWritten)))
      Self.Unbounded.push_back(Address);
    if (Use.Accessed)
      Self.Proven.push_back(
          {int64_t(alignDown(Address + Use.Accessed->Begin, ReachedPage)),
           int64_t(alignTo(Address + Use.Accessed->End, ReachedPage))});
  }
  sort(Self.Proven, [](ByteSpan A, ByteSpan B) { return A.Begin < B.Begin; });
  return Self;
}

std::optional<std::vector<ByteSpan>>
ReachedPages::partsOf(Allocation Buffer) const {
  // A pointer may lie a little before its array, or at its end.
  Allocation Around{Buffer.Begin - ReachedPage, Buffer.Size + ReachedPage + 1};
  if (any_of(Unbounded, [&](uint64_t One) { return Around.contains(One); }))
    return std::nullopt;
  auto Start = int64_t(Buffer.Begin), Size = int64_t(Buffer.Size);
  std::vector<ByteSpan> Parts;
  for (ByteSpan Pages : Proven) {
    ByteSpan Part{std::clamp(Pages.Begin, Start, Start + Size) - Start,
                  std::clamp(Pages.End, Start, Start + Size) - Start};
    if (!Parts.empty() && Part.Begin <= Parts.back().End)
      Parts.back().End = std::max(Parts.back().End, Part.End);
    else if (Part.Begin < Part.End)
      Parts.push_back(Part);
  }
  if (Parts.size() == 1 && Parts[0].End - Parts[0].Begin == Size)
    return std::nullopt;
  return Parts;
}

} // namespace hone
