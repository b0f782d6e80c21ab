#include "sim/isa/Addressing.h"
#include "sim/isa/Lanes.h"

using namespace sim;
using llvm::Twine;

namespace {

using Addresses = std::array<uint64_t, WaveSize>;

/// Gives inactive lanes the value of an active one, so that the loops that
/// follow need not look at EXEC.
template <typename Array> void coverInactive(const Wave &W, Array &Values) {
  auto Active = Values[firstLane(W)];
  forEachLane(~W.exec(), [&](unsigned Lane) { Values[Lane] = Active; });
}

void checkInside(const Wave &W, const Instruction &I, const char *Space,
                 uint32_t Offset, unsigned Bytes, uint32_t Size) {
  if (uint64_t(Offset) + Bytes > Size)
    fault(W, I,
          Twine(Space) + " access of " + Twine(Bytes) + " bytes at address " +
              hex(Offset) + " is past the " + Twine(Size) + " bytes allocated");
}

/// Adds \p Base to the register in \p From, if any, and checks the sums.
Row checkedOffsets(const Wave &W, const Instruction &I, const Operand &From,
                   uint32_t Base, const char *Space, uint32_t Size) {
  Row Offsets;
  Offsets.fill(Base);
  if (From)
    for (unsigned Lane = 0; Lane < WaveSize; ++Lane)
      Offsets[Lane] += W.V[From.Register][Lane];
  coverInactive(W, Offsets);
  uint32_t Highest = 0;
  for (uint32_t Offset : Offsets)
    Highest = std::max(Highest, Offset);
  checkInside(W, I, Space, Highest, I.Op->Bytes, Size);
  return Offsets;
}

void placeInScratch(const Wave &W, const Instruction &I, const Operand &From,
                    uint32_t Base, Places &Out) {
  uint32_t Size = W.Shared->ScratchBytes;
  Row Offsets = checkedOffsets(W, I, From, Base, "scratch", Size);
  uint8_t *Start = W.Scratch;
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane)
    Out[Lane] = Start + size_t(Lane) * Size + Offsets[Lane];
}

void checkFlatScratch(const Wave &W, const Instruction &I) {
  if (W.read<uint64_t>(FlatScratch) != ScratchBacking + ScratchWaveOffset)
    fault(W, I, "scratch access before flat_scratch is set up");
}

/// A 64-bit address in vector registers, or a scalar one plus a 32-bit offset.
Addresses wideAddresses(const Wave &W, const Instruction &I, int32_t Offset) {
  const Row *Vector = &W.V[I.Src[VectorAddress].Register];
  uint64_t Base = W.read<uint64_t>(I.Src[ScalarBase]) + Offset;
  Addresses All;
  if (I.Src[ScalarBase])
    for (unsigned Lane = 0; Lane < WaveSize; ++Lane)
      All[Lane] = Base + Vector[0][Lane];
  else
    for (unsigned Lane = 0; Lane < WaveSize; ++Lane)
      All[Lane] = Base + join(Vector[0][Lane], Vector[1][Lane]);
  coverInactive(W, All);
  return All;
}

/// Whether all addresses lie in a few pages that are all mapped, which is the
/// common case. If so, they are the places.
bool placeNearby(const Wave &W, const Instruction &I, const Addresses &All,
                 bool Write, Places &Out) {
  // Lanes mostly go upwards: bound their distance from the first one's page.
  uint64_t Start = All[0] & -PageTable::PageSize, Spread = 0;
  for (uint64_t Address : All)
    Spread |= (Address - Start) | (Address - Start + I.Op->Bytes - 1);
  const Gpu &Device = W.Shared->Device;
  if (Spread >= 16 * PageTable::PageSize ||
      !Device.Pages.allows(Device.Index, Start, Spread + 1, Write))
    return false;
  Out = std::bit_cast<Places>(All);
  return true;
}

/// What a buffer instruction's four scalar registers describe.
struct BufferResource {
  uint64_t Base;
  uint32_t Stride, Records;
  bool IsScratch;

  BufferResource(const Wave &W, unsigned First) {
    auto Words = W.read<uint64_t>(First);
    Base = Words & lowBits<uint64_t>(48);
    Stride = bits(Words, 48, 14);
    Records = W.S[First + 2];
    IsScratch = Words & SwizzledResource;
  }
};

/// Scratch interleaves the lanes' words, so scalar offsets count 64 times over.
void locateBufferScratch(Wave &W, const Instruction &I, uint64_t WaveBase,
                         int32_t Offset, Places &Out) {
  uint64_t Frame = WaveBase - (ScratchBacking + ScratchWaveOffset);
  if (Frame > UINT32_MAX || bit(I.Encoding, 13))
    fault(W, I, "scratch access through a resource that is not the wave's");
  --W.Shared->Count[Unit::Vmem];
  ++W.Shared->Count[Unit::Scratch];
  placeInScratch(W, I, bit(I.Encoding, 12) ? I.Src[VectorAddress] : Operand(),
                 Frame / WaveSize + Offset, Out);
}

} // namespace

uint8_t *sim::placeInGlobal(const Wave &W, const Instruction &I,
                            uint64_t Address, bool Write) {
  const Gpu &Device = W.Shared->Device;
  unsigned Bytes = I.Op->Bytes;
  if (!Device.Pages.allows(Device.Index, Address, Bytes, Write)) {
    bool Readable = Device.Pages.allows(Device.Index, Address, Bytes, false);
    fault(W, I,
          Twine(Write ? "write" : "read") + " of " + Twine(Bytes) +
              " bytes at " + (Readable ? "read-only" : "unmapped") +
              " address " + hex(Address));
  }
  return reinterpret_cast<uint8_t *>(Address);
}

uint8_t *sim::placeInLds(const Wave &W, const Instruction &I, uint32_t Offset,
                         unsigned Bytes) {
  checkInside(W, I, "LDS", Offset, Bytes, W.Shared->LdsBytes);
  return W.Lds + Offset;
}

void sim::locate(Wave &W, const Instruction &I, int32_t Offset, bool Write,
                 Places &Out) {
  I.Locate(W, I, Offset, Write, Out);
  if (W.Watcher)
    W.Watcher->accessed(W, I, Out, Write);
  if (W.Shared->PagesRead && I.Class == Unit::Vmem && I.Dst)
    for (uint8_t *Place : Out)
      W.Shared->noteRead(reinterpret_cast<uint64_t>(Place));
}

void sim::locateGlobal(Wave &W, const Instruction &I, int32_t Offset,
                       bool Write, Places &Out) {
  Addresses All = wideAddresses(W, I, Offset);
  if (placeNearby(W, I, All, Write, Out))
    return;
  // Lanes often share a page with the one before.
  uint64_t Checked = All[0] + PageTable::PageSize, Last = I.Op->Bytes - 1;
  for (uint64_t Address : All) {
    if (((Address ^ Checked) | ((Address + Last) ^ Checked)) >=
        PageTable::PageSize)
      placeInGlobal(W, I, Checked = Address, Write);
  }
  Out = std::bit_cast<Places>(All);
}

void sim::locateFlat(Wave &W, const Instruction &I, int32_t Offset, bool Write,
                     Places &Out) {
  Addresses All = wideAddresses(W, I, Offset);
  if (placeNearby(W, I, All, Write, Out))
    return;
  uint32_t ScratchBytes = W.Shared->ScratchBytes;
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane) {
    // The aperture is chosen before the instruction's offset is added.
    uint64_t Aperture = (All[Lane] - Offset) >> 32 << 32;
    uint32_t Within = All[Lane];
    if (Aperture == LdsAperture) {
      Out[Lane] = placeInLds(W, I, Within, I.Op->Bytes);
    } else if (Aperture == ScratchAperture) {
      checkFlatScratch(W, I);
      checkInside(W, I, "scratch", Within, I.Op->Bytes, ScratchBytes);
      Out[Lane] = W.Scratch + size_t(Lane) * ScratchBytes + Within;
    } else {
      Out[Lane] = placeInGlobal(W, I, All[Lane], Write);
    }
  }
}

void sim::locateScratch(Wave &W, const Instruction &I, int32_t Offset, bool,
                        Places &Out) {
  checkFlatScratch(W, I);
  placeInScratch(W, I, I.Src[VectorAddress],
                 W.read<uint32_t>(I.Src[ScalarBase]) + Offset, Out);
}

void sim::locateBuffer(Wave &W, const Instruction &I, int32_t Offset,
                       bool Write, Places &Out) {
  BufferResource Buffer(W, I.Src[ScalarBase].Register);
  uint64_t Base = Buffer.Base + W.read<uint32_t>(I.Src[Extra]);
  if (Buffer.IsScratch)
    return locateBufferScratch(W, I, Base, Offset, Out);

  // Out of range, a load gives zero and a store is dropped.
  alignas(16) static uint8_t Nowhere[WaveSize][16];
  memset(Nowhere, 0, sizeof(Nowhere));
  bool HasOffset = bit(I.Encoding, 12), HasIndex = bit(I.Encoding, 13);
  const Row *Vector = &W.V[I.Src[VectorAddress].Register];
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane) {
    uint64_t Index = HasIndex ? Vector[0][Lane] : 0;
    uint64_t Within =
        uint32_t(Offset + (HasOffset ? Vector[HasIndex][Lane] : 0));
    bool InRange = HasIndex && Buffer.Stride
                       ? Index < Buffer.Records
                       : Within + I.Op->Bytes <= Buffer.Records;
    Out[Lane] =
        InRange && bit(W.exec(), Lane)
            ? placeInGlobal(W, I, Base + Index * Buffer.Stride + Within, Write)
            : Nowhere[Lane];
  }
}

void sim::locateLds(Wave &W, const Instruction &I, int32_t Offset, bool,
                    Places &Out) {
  Row Offsets = checkedOffsets(W, I, I.Src[VectorAddress], Offset, "LDS",
                               W.Shared->LdsBytes);
  uint8_t *Start = W.Lds;
  for (unsigned Lane = 0; Lane < WaveSize; ++Lane)
    Out[Lane] = Start + Offsets[Lane];
}
