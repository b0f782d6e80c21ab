#include "sim/time/Recorder.h"
#include "sim/Chip.h"
#include "sim/isa/Bits.h"
#include "sim/isa/Wave.h"
#include "sim/time/Coalescer.h"

using namespace sim;

namespace {

/// A SIMD has its turn every fourth cycle, and has 16 of a wave's lanes.
constexpr unsigned IssueCycles = 4, TranscendentalCycles = 16;
/// To refill the wave's instruction buffer after a jump.
constexpr unsigned JumpCycles = 20;
/// Longer runs are split, so that the other waves of a SIMD get a turn.
constexpr unsigned LongestRun = 128;

/// The opcodes of the SOPP encoding that take time by their operand.
enum class Sopp : uint8_t { Nop = 0, WaitCount = 12, Sleep = 14 };

bool is(const Instruction &I, Sopp Opcode) {
  return bits(I.Encoding, 16, 16) == (0xBF80 | unsigned(Opcode));
}

/// By the passes that AMD's manuals give for each shape.
unsigned matrixCycles(const Operation &Op, const Chip &Shape) {
  auto [M, K, Blocks] = Op.Shape;
  if (M == 4)
    return Op.Result == Type::F64 ? 16 : 8;
  bool IsDoubleRate = !Shape.isGfx90a() && Blocks == 1 && M * K > 64;
  return IsDoubleRate ? M : 2 * M;
}

/// Scratch interleaves the words of a wave's lanes, so each word of a wider
/// access is in a row of its own. Calls \p Visit for each.
template <typename F>
void forEachScratchRow(const Wave &W, LaneAccess &Access, F Visit) {
  constexpr uint64_t RowBytes = sizeof(Row);
  auto Start = reinterpret_cast<uint64_t>(W.Scratch);
  for (uint64_t Lane = 0; Lane < WaveSize; ++Lane) {
    uint64_t Offset =
        Access.Addresses[Lane] - Start - Lane * W.Shared->ScratchBytes;
    Access.Addresses[Lane] = Offset / 4 * RowBytes + 4 * Lane;
  }
  unsigned Rows = (Access.Bytes + 3) / 4;
  for (Access.Bytes = 4; Rows; --Rows) {
    Visit();
    for (uint64_t &Address : Access.Addresses)
      Address += RowBytes;
  }
}

} // namespace

void Recorder::accessed(const Wave &W, const Instruction &I,
                        const Places &Lanes, bool Write) {
  LaneAccess All{std::bit_cast<decltype(All.Addresses)>(Lanes), W.exec(),
                 I.Op->Bytes};
  // A flat access goes where its first lane does.
  auto Within = [First = All.Addresses[std::countr_zero(All.Active)]](
                    const uint8_t *Start, uint64_t Size) {
    return First - reinterpret_cast<uint64_t>(Start) < Size;
  };
  bool IsAtomic = I.Op->Update;
  if (Within(W.Lds, W.Shared->LdsBytes)) {
    // Addresses and data reach the LDS at half a register a cycle.
    unsigned Sent = 2 * (1 + (Write ? (All.Bytes + 3) / 4 : 0));
    Access.Does = Action::Lds;
    Access.PipeCycles += std::max(Sent, ldsCycles(All, IsAtomic));
    return;
  }

  Access.Does = IsAtomic ? Action::Atomic
                : Write  ? Action::Store
                         : Action::Load;
  Access.InScratch =
      Within(W.Scratch, uint64_t(WaveSize) * W.Shared->ScratchBytes);
  Access.Rounds = IsAtomic ? mostOnOneAddress(All) : 0;
  size_t Before = Trace.Requests.size();
  auto Add = [&] {
    Access.PipeCycles += l1Cycles(All, Shape.L1LineBytes);
    appendRequests(All, Shape.L1LineBytes, Access.InScratch ? nullptr : &Map,
                   Trace.Requests);
  };
  if (IsFull)
    return;
  if (Access.InScratch)
    forEachScratchRow(W, All, Add);
  else
    Add();
  Access.Requests = Trace.Requests.size() - Before;
}

void Recorder::readScalars(uint64_t Address, unsigned Bytes) {
  Access.Does = Action::ScalarLoad;
  // The scalar cache returns four words a cycle.
  Access.PipeCycles = (Bytes + 15) / 16;
  Access.Requests = 1;
  if (!IsFull)
    Trace.Requests.push_back({Address % LineBytes < 64 ? 3U : 12U,
                              uint32_t(Map.physical(Address) / LineBytes)});
}

void Recorder::endStep() {
  ++Trace.Length;
  if (!IsFull) {
    Current.Code = Code.physical(CodeAddress) / FetchBytes;
    Trace.Steps.push_back(Current);
    IsFull = Trace.Steps.size() * sizeof(Step) +
                 Trace.Requests.size() * sizeof(Request) >
             MostBytes;
  }
  Current = {};
}

/// Makes Access the action of a step. That is the current one if it has only
/// waited so far.
void Recorder::begin(Action Does) {
  if (Current.Does != Action::None || Current.Cycles > IssueCycles)
    endStep();
  Access.Does = Does;
  Access.VectorLeft = Current.VectorLeft;
  Access.ScalarLeft = Current.ScalarLeft;
  Access.ValuCycles = Current.ValuCycles;
  Access.SaluCycles = Current.SaluCycles;
  Access.Cycles = Current.Cycles + IssueCycles;
  Current = std::exchange(Access, {});
}

void Recorder::wait(const Instruction &I) {
  endStep();
  Current.VectorLeft = bits(I.Encoding, 0, 4) | bits(I.Encoding, 14, 2) << 4;
  Current.ScalarLeft = bits(I.Encoding, 8, 4);
  Current.Cycles = IssueCycles;
}

void Recorder::issueVectorMemory(const Instruction &I) {
  // gfx90a calls these bits glc, slc and scc, and gfx942 sc0, nt and sc1.
  bool IsBuffer = bits(I.Encoding, 26, 6) == 0x38;
  bool Glc = bit(I.Encoding, IsBuffer ? 14 : 16);
  bool Sc1 = bit(I.Encoding, IsBuffer ? 15 : 25);
  Access.Streams = bit(I.Encoding, 17);
  Access.SkipsL1 = Sc1 || (Glc && Shape.isGfx90a());
  // A fence, or an access with no active lane, still passes through the L1.
  Access.PipeCycles = std::max<unsigned>(Access.PipeCycles, 1);
  begin(Access.Does == Action::None ? Action::Load : Access.Does);
}

void Recorder::issueLds() {
  // A shuffle goes through the crossbar with an address and a value.
  if (!Access.PipeCycles)
    Access.PipeCycles = 4;
  begin(Action::Lds);
}

void Recorder::issueScalar(const Wave &W, const Instruction &I) {
  if (W.State == WaveState::AtBarrier)
    return begin(Action::Barrier);
  Current.Cycles += IssueCycles;
  if (W.Next != I.Next)
    Current.Cycles += JumpCycles;
  else if (is(I, Sopp::Sleep))
    Current.Cycles += 64 * bits(I.Encoding, 0, 7);
  // Branches have an issue port of their own.
  if (!I.Target)
    Current.SaluCycles += IssueCycles;
}

void Recorder::issueVector(unsigned Cycles) {
  Current.Cycles += Cycles;
  Current.ValuCycles += Cycles;
}

void Recorder::executed(const Wave &W, const Instruction &I) {
  CodeAddress = I.Address;
  switch (I.Class) {
  case Unit::Free:
    if (is(I, Sopp::WaitCount))
      wait(I);
    else
      Current.Cycles += IssueCycles * (1 + bits(I.Encoding, 0, 4));
    break;
  case Unit::Salu:
    issueScalar(W, I);
    break;
  case Unit::Smem:
    begin(Access.Does);
    Current.SaluCycles += IssueCycles;
    break;
  case Unit::Valu:
    issueVector(I.Op->Shape.M ? matrixCycles(*I.Op, Shape) : IssueCycles);
    break;
  case Unit::Transcendental:
    issueVector(TranscendentalCycles);
    break;
  case Unit::Lds:
    issueLds();
    break;
  case Unit::Vmem:
  case Unit::Scratch:
    issueVectorMemory(I);
    break;
  }
  if (Current.Cycles >= LongestRun)
    endStep();
}

void Recorder::finish(WaveTrace &Spare) {
  endStep();
  std::swap(Trace, Spare);
  Trace.Steps.clear();
  Trace.Requests.clear();
  Trace.Length = 0;
  IsFull = false;
}
