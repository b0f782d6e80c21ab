#include "runtime/replay/WorkCounter.h"
#include "jit/worker/Counters.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hone {

Expected<WorkCounter> WorkCounter::create(hsa::Device &Gpu,
                                          ArrayRef<Allocation> Ranges) {
  using namespace support::endian;
  WorkCounter Self(Gpu);
  std::vector<uint8_t> Head(Counters::MarksOffset);
  for (Allocation Range : Ranges)
    for (uint64_t Block = Range.Begin / Counters::BlockBytes;
         Block * Counters::BlockBytes < Range.end(); ++Block)
      if (uint8_t *Entry = &Head[Counters::TableOffset +
                                 4 * (Block % Counters::TableEntries)];
          !read32le(Entry))
        write32le(Entry, Self.Sets++);
  uint64_t MarkBytes = Self.Sets * Counters::SetBytes;
  HONE_TRY(Gpu.allocate(MemoryKind::Device, Head.size() + MarkBytes)
               .moveInto(Self.Memory));
  HONE_TRY(Gpu.write(Self.address(), Head));
  HONE_TRY(Gpu.clear(Self.address() + Counters::MarksOffset, MarkBytes));
  return Self;
}

Expected<LaunchWork> WorkCounter::read() const {
  std::array<uint8_t, 16> Sums;
  HONE_TRY(Gpu->read(address() + Counters::OperationsOffset, Sums));
  LaunchWork Work;
  Work.FloatOperations = support::endian::read64le(&Sums[0]);
  Work.DoubleOperations = support::endian::read64le(&Sums[8]);
  std::vector<uint8_t> Marks(Counters::SetBytes);
  for (uint32_t Set = 1; Set < Sets; ++Set) {
    HONE_TRY(Gpu->read(
        address() + Counters::MarksOffset + Set * Counters::SetBytes, Marks));
    for (size_t At = 0; At < Marks.size(); At += 2) {
      Work.ReadBytes += Marks[At] * Counters::SectorBytes;
      Work.WrittenBytes += Marks[At + 1] * Counters::SectorBytes;
    }
  }
  return Work;
}

} // namespace hone
