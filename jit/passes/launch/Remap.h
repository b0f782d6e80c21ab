// Runs a kernel's threads in another grid. A mapping gives each new thread the
// ids of one old thread, or none, and each old thread to exactly one new.
//
// A mapping is a struct with `Geometry To` and a call operator from Ids<N> to
// Mapped<N>. N is uint32_t to try it out, and Emitted to write it as IR.

#ifndef HONE_JIT_PASSES_LAUNCH_REMAP_H
#define HONE_JIT_PASSES_LAUNCH_REMAP_H

#include "jit/passes/cost/TimeModel.h"
#include "llvm/IR/IRBuilder.h"

namespace hone {

/// An unsigned 32-bit number in the kernel.
struct Emitted {
  llvm::IRBuilderBase *Builder = nullptr;
  llvm::Value *V = nullptr;

  Emitted operator+(Emitted Other) const {
    return {Builder, Builder->CreateAdd(V, Other.V)};
  }
  Emitted operator*(uint32_t N) const {
    return {Builder, Builder->CreateMul(V, Builder->getInt32(N))};
  }
  Emitted operator/(uint32_t N) const {
    return {Builder, Builder->CreateUDiv(V, Builder->getInt32(N))};
  }
  Emitted operator%(uint32_t N) const {
    return {Builder, Builder->CreateURem(V, Builder->getInt32(N))};
  }
};

template <typename N> struct Ids {
  std::array<N, 3> Block, Thread;
};

template <typename N> struct Mapped : Ids<N> {
  /// The thread works only if each number is below its limit.
  llvm::SmallVector<std::pair<N, uint32_t>, 3> Limits;
};

/// Cuts each row of blocks into blocks of another size. If both sizes are whole
/// waves, every wave keeps its threads.
struct Resizing {
  Geometry From, To;

  Resizing(const Geometry &From, uint32_t Threads) : From(From), To(From) {
    To.Block = {Threads, 1, 1};
    To.Grid[0] = llvm::divideCeil(From.Grid[0] * volumeOf(From.Block), Threads);
  }

  template <typename N> Mapped<N> operator()(const Ids<N> &New) const {
    uint32_t Size = volumeOf(From.Block);
    N InRow = New.Block[0] * To.Block[0] + New.Thread[0];
    return {{{InRow / Size, New.Block[1], New.Block[2]},
             coordinatesOf(InRow % Size, From.Block)},
            {{InRow, From.Grid[0] * Size}}};
  }
};

/// The kernel's launch, if it is known, no number of a mapping can overflow,
/// and the kernel's blocks may run in any order and at any time.
std::optional<Geometry> remappableLaunch(KernelView &K);

/// Whether the hardware and HIP take \p Launch.
bool isLaunchable(const Geometry &Launch);

/// Whether, in a sample, a thread touches what another writes that is not among
/// the same \p Together threads of its block. The result of such a race is not
/// promised, but a new order would change it more often than the hardware does.
bool seemsToRace(KernelView &K, const TimeModel &Model, uint32_t Together);

/// What \p Map would make of the launch.
template <typename Mapping> LaunchPlan planOf(const Mapping &Map) {
  return {Map.To, [Map](Dim3 Block, Dim3 Thread) {
            Mapped<uint32_t> Old = Map(Ids<uint32_t>{Block, Thread});
            return ThreadPlace{Old.Block, Old.Thread,
                               llvm::all_of(Old.Limits, [](auto &Limit) {
                                 return Limit.first < Limit.second;
                               })};
          }};
}

/// Changes the launch of a kernel that already expects \p To. This invalidates
/// all analyses.
void relaunch(KernelView &K, const Geometry &To);

/// Changes the kernel and its launch. This invalidates all analyses.
void remap(KernelView &K, const Geometry &To,
           llvm::function_ref<Mapped<Emitted>(const Ids<Emitted> &)> Map);

} // namespace hone

#endif
