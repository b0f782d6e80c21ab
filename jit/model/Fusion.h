// How several launches become one. The planner has proved that this order of
// their threads keeps every dependence; the compiler only writes it out.

#ifndef HONE_JIT_MODEL_FUSION_H
#define HONE_JIT_MODEL_FUSION_H

#include "jit/model/Footprint.h"

namespace hone {

/// Where a part's threads run in its chain.
struct PartPlace {
  /// With 0, the part has the chain's geometry, and each thread keeps its ids.
  /// Otherwise its threads are dealt out to the chain's blocks in turn, this
  /// many at a time, and a block takes as many trips as it needs.
  uint32_t Chunk = 0;
  /// Whether the block first waits for the parts before this one.
  bool FollowsBarrier = false;

  bool operator==(const PartPlace &) const = default;
  static void members(auto &Self, auto &&Visit) {
    Visit("chunk", Self.Chunk);
    Visit("follows_barrier", Self.FollowsBarrier);
  }
};

struct FusedPart {
  PartCode Code;
  PartPlace Place;
  uint32_t Offset = 0; ///< Of its arguments among those of the fused kernel.

  static void members(auto &Self, auto &&Visit) {
    Visit("code", Self.Code);
    Visit("place", Self.Place);
    Visit("offset", Self.Offset);
  }
};

/// Parts that run one after the other in the same blocks.
struct FusedChain {
  Geometry Shape;
  std::vector<FusedPart> Parts;

  static void members(auto &Self, auto &&Visit) {
    Visit("geometry", Self.Shape);
    Visit("parts", Self.Parts);
  }
};

/// A fused kernel has one argument, which holds those of all its parts.
struct Fusion {
  static constexpr uint32_t ArgumentAlignment = 16;

  /// They run side by side, each in blocks of its own.
  std::vector<FusedChain> Chains;
  /// Its fields are the pointers, but for null ones and for repeats.
  KernelInfo Info;
  /// The offset of each repeat, and that of the field which it equals.
  std::vector<std::array<uint32_t, 2>> Repeats;

  Geometry geometry() const;
  /// Those of all parts, through their own arguments.
  Effects effects() const;
  /// What the parts would take if they had one kernel and nothing was saved.
  Resources resources() const;

  static void members(auto &Self, auto &&Visit) {
    Visit("chains", Self.Chains);
    Visit("info", Self.Info);
    Visit("repeats", Self.Repeats);
  }
};

/// What two parts take in one kernel. They share only their registers.
Resources combined(const Resources &A, const Resources &B);

} // namespace hone

#endif
