// Keeps an executable graph in step with the plan that is wanted.
//
// HIP flushes a graph's arguments to the GPU when it instantiates the graph,
// but not after an update. So a better plan gets a new graph. Nodes are updated
// only after the application has made updates itself, which must hold at once.

#ifndef HONE_RUNTIME_HIP_GRAPHS_GRAPHBUILDER_H
#define HONE_RUNTIME_HIP_GRAPHS_GRAPHBUILDER_H

#include "runtime/hip/graphs/OwnGraph.h"

namespace hone {

/// Used under its graph's lock.
class GraphBuilder {
public:
  /// What a launch may do about a graph that is missing or outdated.
  enum class Effort : uint8_t { None, InBackground, AtOnce };

  GraphBuilder(Runtime &Hone, uint64_t Flags) : Hone(Hone), Flags(Flags) {}
  ~GraphBuilder() { clear(); }

  /// Is called before each launch until it is up to date. \p Wanted is null if
  /// the application's graph will do. \p Validity changes whenever earlier
  /// plans may have become wrong, rather than just slower.
  void follow(const GraphModel &Model, const GraphPlan::Shared &Wanted,
              uint64_t Validity, Effort Allowed);
  /// After that, a graph that does the model's work; null if there is none.
  OwnGraph *graph() const { return Built.get(); }
  /// Whether that has the wanted plan, or will never have it.
  bool isUpToDate() const { return IsUpToDate; }
  /// Takes \p Other's graph if that has the plan \p Wanted.
  void inherit(GraphBuilder &Other, const GraphPlan::Shared &Wanted);
  /// Also waits for a build that is under way.
  void clear();

private:
  struct Job {
    std::mutex Lock; ///< Held during the build.
    OwnedGraph Clone;
    std::unique_ptr<OwnGraph> Result;
    uint64_t Validity = 0;
    std::atomic<bool> IsDone = false;
  };

  void begin(const GraphModel &Model, const GraphPlan::Shared &Wanted,
             uint64_t Validity, Effort Allowed);
  void collect(const GraphModel &Model);
  void discard();

  Runtime &Hone;
  const uint64_t Flags;
  std::unique_ptr<OwnGraph> Built;
  uint64_t BuiltValidity = 0;
  std::shared_ptr<Job> Building;
  std::chrono::steady_clock::time_point BuiltAt;
  /// The launches to let pass before the next build, and after the next one
  /// that is of no use.
  unsigned Pause = 0, NextPause = 0;
  bool IsUpToDate = true, HasFailed = false;
};

} // namespace hone

#endif
