// The ways to hold a private array, each with its price.

#ifndef HONE_JIT_PASSES_ARRAYS_STORAGE_H
#define HONE_JIT_PASSES_ARRAYS_STORAGE_H

#include "jit/passes/arrays/Array.h"

namespace hone {

/// What a way of holding an array costs one thread.
struct Price {
  /// What an access costs beyond its one instruction, in instructions.
  static constexpr double LdsDelay = 1, MemoryDelay = 7;

  double Instructions = 0, Delay = 0;
  uint64_t Vgprs = 0;
  uint64_t LdsBytes = 0; ///< For the whole block.

  void add(double Weight, double Plain, double Accesses = 0, double Each = 0) {
    Instructions += Weight * (Plain + Accesses);
    Delay += Weight * Accesses * Each;
  }
};

class Storage {
public:
  Storage(const PrivateArray &Array, Placement Place, llvm::StringRef Layout)
      : Array(Array), Place(Place), Layout(Layout) {}
  virtual ~Storage() = default;

  /// Makes the memory. \p Builder is at the start of the kernel.
  virtual void create(llvm::IRBuilder<> &Builder) = 0;
  /// Redoes a plain access at \p Builder, and returns what it loads. Gives any
  /// other access its new address.
  virtual llvm::Value *redo(llvm::IRBuilder<> &Builder,
                            const ArrayAccess &Access) = 0;

  const PrivateArray &Array;
  const Placement Place;
  const llvm::StringRef Layout; ///< For the report.
  Price Cost;
};

/// Holds a plain array in cells of a few bytes that need not be adjacent. An
/// access is redone in pieces that each lie within one cell.
class CellStorage : public Storage {
public:
  CellStorage(const PrivateArray &Array, Placement Place,
              llvm::StringRef Layout, int64_t CellBytes)
      : Storage(Array, Place, Layout), CellBytes(CellBytes),
        Cells(llvm::divideCeil(Array.Size, CellBytes)) {}

  llvm::Value *redo(llvm::IRBuilder<> &Builder,
                    const ArrayAccess &Access) final;

  /// The sizes worth trying: none so large that it is mostly used in part.
  static llvm::SmallVector<int64_t, 4> cellSizes(const PrivateArray &Array);

protected:
  struct Piece {
    Offset Cell;         ///< Where its cell starts.
    llvm::Value *Within; ///< How many bytes into the cell it starts.
    llvm::IntegerType *Ty;
  };

  virtual llvm::Value *load(llvm::IRBuilder<> &Builder, const Piece &P) = 0;
  virtual void store(llvm::IRBuilder<> &Builder, const Piece &P,
                     llvm::Value *V) = 0;

  int64_t pieceBytes(const ArrayAccess &Access) const;

  const int64_t CellBytes, Cells;

private:
  Piece pieceAt(llvm::IRBuilder<> &Builder, const Offset &At,
                llvm::IntegerType *Ty) const;
};

/// Holds an array's bytes in order, behind one pointer.
class LinearStorage : public Storage {
public:
  using Storage::Storage;

  llvm::Value *redo(llvm::IRBuilder<> &Builder,
                    const ArrayAccess &Access) final;

protected:
  void priceAccesses(double Delay);

  llvm::Value *Base = nullptr;
  llvm::Align Alignment = Array.alignment();
};

using Offers = std::vector<std::unique_ptr<Storage>>;

// Each of these adds the ways that can hold the array. They change no IR.

void offerRegisters(const PrivateArray &Array, Offers &Found);
void offerLds(const PrivateArray &Array, const KernelView &K, Offers &Found);
void offerTable(const PrivateArray &Array, Offers &Found);
void offerScratch(const PrivateArray &Array, Offers &Found);

/// The number of threads in a block, at most; none if the facts give no limit.
std::optional<uint32_t> mostThreads(const LaunchShape &Launch);

} // namespace hone

#endif
