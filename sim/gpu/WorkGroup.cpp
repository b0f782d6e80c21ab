#include "sim/gpu/WorkGroup.h"
#include "sim/isa/Bits.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

using namespace sim;
using namespace llvm::amdhsa;

/// Accumulation registers start at a fixed row, whatever the descriptor says.
static unsigned rowsPerWave(const RegisterLimits &Limits) {
  return Limits.Agprs ? FirstAgprRow + Limits.Agprs : Limits.Vgprs;
}

static uint32_t initialMode(uint32_t Rsrc1) {
  return bits(Rsrc1, COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT, 8) |
         AMDHSA_BITS_GET(Rsrc1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP)
             << Dx10ClampBit |
         AMDHSA_BITS_GET(Rsrc1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE)
             << IeeeBit;
}

/// Packs each lane's position in the group into v0, and turns on the lanes that
/// have one. \p Position moves on to the next wave's first.
static void assignItems(Wave &W, Dim3 &Position, const Dim3 &Size,
                        unsigned Dimensions) {
  auto [X, Y, Z] = Position;
  uint32_t Known = lowBits<uint32_t>(10 * Dimensions);
  unsigned Lane = 0;
  for (; Lane < WaveSize && Z < Size[2]; ++Lane) {
    W.V[0][Lane] = (X | Y << 10 | Z << 20) & Known;
    if (++X < Size[0])
      continue;
    X = 0;
    if (++Y < Size[1])
      continue;
    Y = 0;
    ++Z;
  }
  Position = {X, Y, Z};
  W.setExec(lowBits<uint64_t>(Lane));
}

WorkGroup::WorkGroup(const Kernel &Code, Launch &Shared, unsigned MostItems,
                     DispatchTimer *Timer, unsigned Place)
    : Code(Code), Shared(Shared), Timer(Timer), Place(Place) {
  size_t Count = llvm::divideCeil(MostItems, WaveSize);
  Registers.reset(new Row[Count * rowsPerWave(Code.Code.Limits)]);
  Scratch.reset(new uint8_t[Count * WaveSize * Shared.ScratchBytes]);
  Lds.reset(new uint8_t[Shared.LdsBytes]);
}

void WorkGroup::setSystemSgprs(Wave &W, const Dim3 &Id) const {
  uint32_t Enabled = Code.Descriptor.compute_pgm_rsrc2;
  // LLVM 22 renames this field, USER_SGPR_COUNT.
  uint32_t *Next = &W.S[Enabled >> 1 & 31];
  for (unsigned Axis = 0; Axis < 3; ++Axis)
    if (Enabled & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X << Axis)
      *Next++ = Id[Axis];
  if (Enabled & COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO)
    *Next++ = uint32_t(&W == Waves.data()) << 31 | Waves.size();
  // gfx942 finds scratch by itself; gfx90a's kernels add this to a base.
  if (!Shared.Device.Settings.isGfx90a())
    W.write<uint64_t>(FlatScratch, ScratchBacking + ScratchWaveOffset);
  else if (Enabled & COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT)
    *Next = ScratchWaveOffset;
}

void WorkGroup::start(const Dim3 &Id, const Dim3 &Size,
                      const std::vector<uint32_t> &UserSgprs,
                      Instruction &Entry) {
  const RegisterLimits &Limits = Code.Code.Limits;
  unsigned Dimensions =
      AMDHSA_BITS_GET(Code.Descriptor.compute_pgm_rsrc2,
                      COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID) +
      1;
  size_t ScratchPerWave = size_t(WaveSize) * Shared.ScratchBytes;
  Waves.resize(llvm::divideCeil(Size[0] * Size[1] * Size[2], WaveSize));
  fillWithJunk(Lds.get(), Shared.LdsBytes);
  Dim3 Position = {};
  for (size_t Index = 0; Index < Waves.size(); ++Index) {
    Wave &W = Waves[Index];
    W.Shared = &Shared;
    W.Watcher = Timer ? &Timer->observer(Place, Index) : nullptr;
    W.Next = &Entry;
    W.State = WaveState::Running;
    W.Group = Id;
    W.Index = Index;
    W.V = &Registers[Index * rowsPerWave(Limits)];
    W.Scratch = Scratch.get() + Index * ScratchPerWave;
    W.Lds = Lds.get();
    W.Mode = initialMode(Code.Descriptor.compute_pgm_rsrc1);
    fillWithJunk(W.S, sizeof(W.S));
    fillWithJunk(W.V, Limits.Vgprs * sizeof(Row));
    if (Limits.Agprs)
      fillWithJunk(W.V + FirstAgprRow, Limits.Agprs * sizeof(Row));
    fillWithJunk(W.Scratch, ScratchPerWave);
    std::ranges::copy(UserSgprs, W.S);
    setSystemSgprs(W, Id);
    assignItems(W, Position, Size, Dimensions);
  }
}

void WorkGroup::release(WaveState Barrier) {
  for (Wave &W : Waves)
    if (W.State == Barrier)
      W.State = WaveState::Running;
}

uint64_t WorkGroup::hashState() const {
  auto Hash = [](const void *Start, size_t Size) {
    return llvm::xxh3_64bits({static_cast<const uint8_t *>(Start), Size});
  };
  size_t VectorBytes = rowsPerWave(Code.Code.Limits) * sizeof(Row);
  uint64_t State = Hash(Lds.get(), Shared.LdsBytes);
  for (const Wave &W : Waves)
    State = llvm::hash_combine(State, W.Next, Hash(W.S, sizeof(W.S)),
                               Hash(W.V, VectorBytes));
  return State;
}

void WorkGroup::faultWhereWaiting(const llvm::Twine &Message) const {
  // The states are declared in this order: a wave that polls says more than
  // one that waits for it at a barrier.
  const Wave &W = *std::ranges::min_element(Waves, {}, &Wave::State);
  fault(W, *W.Next, Message);
}

bool WorkGroup::advance() {
  // A loop that polls and holds a barrier spins too, but no wave of it sees so.
  constexpr unsigned PollingRoundsPerTurn = 256;
  release(WaveState::Yielded);
  for (unsigned Rounds = 0; Rounds < PollingRoundsPerTurn;) {
    bool Polled = false;
    size_t Ended = 0, AtBarrier = 0;
    for (Wave &W : Waves) {
      Polled |= W.run();
      Ended += W.State == WaveState::Ended;
      AtBarrier += W.State == WaveState::AtBarrier;
    }
    if (Ended == Waves.size()) {
      if (Timer)
        Timer->endGroup(Place, Ended);
      return true;
    }
    if (Ended + AtBarrier < Waves.size())
      return false;
    release(WaveState::AtBarrier);
    Rounds += Polled;
  }
  return false;
}
