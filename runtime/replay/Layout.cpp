#include "runtime/replay/Layout.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hone {

std::vector<Span> planSpans(ArrayRef<RecordedBuffer> Buffers) {
  constexpr uint64_t Page = 4096, Block = 2 << 20;
  std::vector<Span> Spans;
  uint64_t Needed = 0, End = Page * 16; // Linux maps nothing lower.
  auto EndAt = [&](uint64_t Address) {
    End = Address;
    Spans.back().Range.Size = End - Spans.back().Range.Begin;
  };
  for (const RecordedBuffer &Buffer : Buffers) {
    if (Buffer.Kind == MemoryKind::Variables)
      continue;
    uint64_t First = alignDown(Buffer.Address, Page);
    bool Joins = !Spans.empty() &&
                 (First < Needed || (Spans.back().Kind == Buffer.Kind &&
                                     alignDown(First, Block) <= End));
    if (!Joins) {
      if (!Spans.empty())
        EndAt(std::min(End, First));
      uint64_t Begin = std::max(alignDown(First, Block), std::min(End, First));
      Spans.push_back({{Begin, 0}, Buffer.Kind});
    }
    Needed = alignTo(Buffer.Address + Buffer.size(), Page);
    EndAt(alignTo(Needed, Block));
  }
  return Spans;
}

void Relocation::add(Allocation Recorded, uint64_t NewBegin) {
  if (Recorded.Begin != NewBegin)
    Moves.emplace_back(Recorded, NewBegin);
}

uint64_t Relocation::operator()(uint64_t Address) const {
  for (auto [Old, NewBegin] : Moves)
    if (Old.contains(Address))
      return Address - Old.Begin + NewBegin;
  return Address;
}

void Relocation::apply(MutableArrayRef<uint8_t> Bytes, uint64_t First,
                       uint64_t Step) const {
  using namespace support::endian;
  for (uint64_t At = First; At + 8 <= Bytes.size(); At += Step)
    write64le(&Bytes[At], (*this)(read64le(&Bytes[At])));
}

} // namespace hone
