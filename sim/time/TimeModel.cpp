#include "sim/time/TimeModel.h"
#include "sim/time/Recorder.h"
#include "sim/time/Replay.h"
#include <random>

using namespace sim;

namespace {

/// The most memory that the traces of one dispatch take.
constexpr size_t TraceBytes = size_t(2) << 30;

/// Noise only adds time: a little to every launch, and much to a few.
class Noise {
public:
  explicit Noise(uint32_t Seed) : Random(Seed) {}

  double addTo(double Microseconds) {
    constexpr double MeanShare = 0.02, MeanJitterUs = 0.25;
    constexpr double StallChance = 0.02, MeanStallUs = 7;
    Microseconds *= 1 + exponential(MeanShare);
    Microseconds += exponential(MeanJitterUs);
    return Microseconds +
           (uniform() < StallChance ? exponential(MeanStallUs) : 0);
  }

private:
  // The standard's distributions differ between libraries.
  double uniform() { return std::ldexp(Random() + 0.5, -32); }
  double exponential(double Mean) { return -Mean * std::log(uniform()); }

  std::mt19937 Random;
};

struct Model final : TimeModel {
  Model(const Chip &Shape, std::optional<uint32_t> NoiseSeed)
      : Shape(Shape), Contents(Shape), Jitter(NoiseSeed) {}

  std::unique_ptr<DispatchTimer> startDispatch(const Footprint &) override;

  double copyTo(uint64_t Address, uint64_t Size) override {
    for (uint64_t At = Address & -uint64_t(LineBytes); At < Address + Size;
         At += LineBytes)
      Contents.overwrite(Map.physical(At) / LineBytes);
    return Size / Shape.Timing->CopyGBs / 1e3;
  }

  const Chip &Shape;
  AddressMap Map;
  CodeMap Code;
  CacheContents Contents;
  std::optional<Noise> Jitter;
};

/// A resource is the bound if it is busy for most of the time. If none is, the
/// waves wait for their own instructions and accesses.
const char *boundOf(const Estimate &Result, double Cycles,
                    double LaunchCycles) {
  constexpr double Most = 0.6;
  const double *Busiest = std::ranges::max_element(Result.Loads);
  if (LaunchCycles > Cycles)
    return "launch";
  return *Busiest < Most * Cycles
             ? "latency"
             : ResourceNames[Busiest - Result.Loads.begin()];
}

class Timer final : public DispatchTimer {
public:
  Timer(Model &Owner, const Footprint &Needs)
      : Owner(Owner), Needs(Needs),
        Timeline(Owner.Shape, Owner.Contents, Needs) {}

  Observer &observer(unsigned Place, unsigned Index) override {
    // Besides the resident work-groups, one waits for each unit.
    uint64_t Held = std::min<uint64_t>(
        Needs.Groups, Owner.Shape.units() * (Needs.groupsPerUnit() + 1ULL));
    while (Recorders.size() < (Place + 1ULL) * Needs.WavesPerGroup)
      Recorders.emplace_back(Owner.Shape, Owner.Map, Owner.Code,
                             TraceBytes / (Held * Needs.WavesPerGroup));
    return Recorders[Place * Needs.WavesPerGroup + Index];
  }

  void endGroup(unsigned Place, unsigned Waves) override {
    Trace.resize(Waves);
    for (unsigned Index = 0; Index < Waves; ++Index)
      Recorders[Place * Needs.WavesPerGroup + Index].finish(Trace[Index]);
    Timeline.add(Trace);
  }

  Estimate finish() override {
    Estimate Result;
    double Cycles = Timeline.finish(Result);
    double MHz = Owner.Shape.MHz, Launch = Owner.Shape.Timing->LaunchUs;
    Result.Bound = boundOf(Result, Cycles, Launch * MHz);
    Result.Microseconds = Launch + Cycles / MHz;
    Result.MemoryMicroseconds =
        Launch + std::max(Result.load(Resource::InfinityCache),
                          Result.load(Resource::Hbm)) /
                     MHz;
    if (Owner.Jitter)
      Result.Microseconds = Owner.Jitter->addTo(Result.Microseconds);
    return Result;
  }

private:
  Model &Owner;
  const Footprint Needs;
  Replay Timeline;
  std::deque<Recorder> Recorders;
  GroupTrace Trace;
};

std::unique_ptr<DispatchTimer> Model::startDispatch(const Footprint &Needs) {
  return std::make_unique<Timer>(*this, Needs);
}

} // namespace

std::unique_ptr<TimeModel>
TimeModel::create(const Chip &Shape, std::optional<uint32_t> NoiseSeed) {
  return std::make_unique<Model>(Shape, NoiseSeed);
}
