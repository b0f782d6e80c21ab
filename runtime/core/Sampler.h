// Counts launches, picks a few of them to time, and estimates from those how
// long all of them took on the device.

#ifndef HONE_RUNTIME_CORE_SAMPLER_H
#define HONE_RUNTIME_CORE_SAMPLER_H

#include "llvm/ADT/SmallVector.h"
#include <array>
#include <atomic>
#include <optional>

namespace hone {

/// For launches that take about equally long. The first four are timed, and
/// then ever fewer, down to one for each 10 ms on the device. Thread-safe;
/// isDue and count take no lock.
class Sampler {
public:
  /// A timed launch, which stands for Weight launches.
  struct Ticket {
    uint64_t Index, Weight;
  };
  /// What is known to be queued on the device.
  struct Queue {
    /// Behind the oldest timed launch that has not ended.
    uint64_t Launches = 0;
    std::optional<double> EachUs{};
  };

  /// Whether the next launch should be timed.
  bool isDue() const {
    return Launches.load(std::memory_order_relaxed) >=
           NextDue.load(std::memory_order_relaxed);
  }
  /// Counts a launch once it is submitted, whether it is timed or not.
  void count() { Launches.fetch_add(1, std::memory_order_relaxed); }
  uint64_t launches() const { return Launches; }

  /// Plans the next launch to time. If \p IsUrgent that is a millisecond away
  /// at most, so that the queue is well known. Returns false if too many timed
  /// launches are queued to add this one.
  bool plan(bool IsUrgent);
  /// No launch is due any more.
  void stop() { NextDue = UINT64_MAX; }
  /// The next launch is timed. Each ticket must come back to end.
  Ticket begin(const void *Stream);
  /// \p Us is empty if the time was lost.
  void end(Ticket Timed, std::optional<double> Us);
  /// Gives a time to plan with until a launch has ended.
  void expect(std::optional<double> Us);

  std::optional<double> meanUs() const;
  /// Empty if the launches went to several streams, where they may overlap.
  Queue queue() const;

private:
  std::optional<double> plannedUs() const;

  std::atomic<uint64_t> Launches = 0, NextDue = 0;
  uint64_t Covered = 0; ///< The launches that some ticket stands for.
  double Weights = 0, WeightedUs = 0;
  float ExpectedUs = 0;
  bool HasSeveralStreams = false;
  const void *LastStream = nullptr;
  llvm::SmallVector<uint64_t, 0> Unfinished; ///< By index.
};

/// Keeps a kernel's shapes apart, as far as a few samplers can.
class ShapeSamplers {
public:
  /// \p Shape must be a hash.
  Sampler &operator[](uint64_t Shape) { return Each[Shape >> (64 - Bits)]; }

  /// As that of each sampler.
  void expect(std::optional<double> Us) {
    for (Sampler &One : Each)
      One.expect(Us);
  }

  uint64_t launches() const;
  /// Over all shapes, weighted by their launches.
  std::optional<double> meanUs() const;
  double totalUs() const { return meanUs().value_or(0) * launches(); }

private:
  static constexpr unsigned Bits = 3;
  std::array<Sampler, 1 << Bits> Each;
};

} // namespace hone

#endif
