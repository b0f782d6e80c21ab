#include "sim/isa/Wave.h"
#include "sim/isa/Program.h"
#include <numeric>
#include <random>

using namespace sim;
using llvm::Twine;

uint64_t Counts::instructions() const {
  return std::accumulate(begin(), end(), uint64_t(0)) - (*this)[Unit::Free];
}

uint64_t Counts::cycles() const {
  const Counts &N = *this;
  return 4 * (N[Unit::Salu] + N[Unit::Smem] + N[Unit::Valu]) +
         16 * (N[Unit::Transcendental] + N[Unit::Lds]) +
         64 * (N[Unit::Vmem] + N[Unit::Scratch]);
}

bool Wave::run() {
  // Waves rarely yield unless they spin, so two builds of a kernel apply their
  // atomics in the same order.
  constexpr unsigned StepsPerTurn = 1 << 22, PollsPerTurn = 256;
  Counts &Count = Shared->Count;
  PollsLeft = PollsPerTurn;
  for (unsigned Steps = StepsPerTurn; State == WaveState::Running;) {
    const Instruction &I = *Next;
    ++Count[I.Class];
    Next = I.Next;
    // An instruction that is not decoded yet runs again once it is.
    bool IsWatched = Watcher && I.Op;
    I.Execute(*this, I);
    if (IsWatched)
      Watcher->executed(*this, I);
    if (!--Steps && State == WaveState::Running)
      State = WaveState::Yielded;
  }
  return PollsLeft != PollsPerTurn;
}

void sim::fillWithJunk(void *Memory, size_t Size) {
  static const auto Junk = [] {
    std::array<uint32_t, 2047> Words;
    std::ranges::generate(Words, std::mt19937());
    return Words;
  }();
  for (size_t Done = 0; Done < Size; Done += sizeof(Junk))
    memcpy(static_cast<char *>(Memory) + Done, Junk.data(),
           std::min(Size - Done, sizeof(Junk)));
}

void sim::fault(const Wave &W, const Instruction &I, const Twine &Message) {
  const Launch &L = *W.Shared;
  stop(Message + " in kernel '" + L.Code.Name + "' at '" +
       Program::text(L.Device, I.Address) + "' (pc " + hex(I.Address) +
       ", GPU " + Twine(L.Device.Index) + ", work-group " + Twine(W.Group[0]) +
       "," + Twine(W.Group[1]) + "," + Twine(W.Group[2]) + ", wave " +
       Twine(W.Index) + ")");
}
