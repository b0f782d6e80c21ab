// Watches one wave execute, and writes its trace.

#ifndef HONE_SIM_TIME_RECORDER_H
#define HONE_SIM_TIME_RECORDER_H

#include "sim/isa/Observer.h"
#include "sim/time/AddressMap.h"
#include "sim/time/Trace.h"

namespace sim {

struct Chip;

class Recorder final : public Observer {
public:
  /// Keeps about \p MostBytes of a trace, and only counts the steps after that.
  Recorder(const Chip &Shape, AddressMap &Map, CodeMap &Code, size_t MostBytes)
      : Shape(Shape), Map(Map), Code(Code), MostBytes(MostBytes) {}

  void accessed(const Wave &W, const Instruction &I, const Places &Lanes,
                bool Write) override;
  void readScalars(uint64_t Address, unsigned Bytes) override;
  void executed(const Wave &W, const Instruction &I) override;

  /// Exchanges the trace of the wave, which has ended, for \p Spare, whose
  /// memory serves the next wave.
  void finish(WaveTrace &Spare);

private:
  void endStep();
  void begin(Action Does);
  void wait(const Instruction &I);
  void issueVectorMemory(const Instruction &I);
  void issueLds();
  void issueScalar(const Wave &W, const Instruction &I);
  void issueVector(unsigned Cycles);

  const Chip &Shape;
  AddressMap &Map;
  CodeMap &Code;
  const size_t MostBytes;
  WaveTrace Trace;
  Step Current;
  /// What the instruction that is executing has accessed so far.
  Step Access;
  uint64_t CodeAddress = 0;
  bool IsFull = false;
};

} // namespace sim

#endif
