// Small arrays in device memory of which each block could keep a copy in LDS.

#ifndef HONE_JIT_PASSES_MEMORY_TABLES_H
#define HONE_JIT_PASSES_MEMORY_TABLES_H

#include "jit/passes/KernelView.h"
#include "llvm/IR/IRBuilder.h"

namespace hone {

struct Table {
  /// A pointer argument, or a variable.
  llvm::Value *Base;
  llvm::SmallVector<llvm::Instruction *> Accesses;
  /// The guard has found this many bytes from Base to be there. They are a
  /// multiple of the alignment, which is from 4 to 16.
  uint64_t Bytes = 0;
  llvm::Align Alignment;
  /// Whether the accesses are proved to stay within them.
  bool HoldsAll = false;
};

/// The tables that the accesses which \p Qualify go to.
std::vector<Table>
findTables(KernelView &K,
           llvm::function_ref<bool(llvm::Instruction &)> Qualify);

/// Leaves those of \p Tables whose copies pay for \p Pass, and joins blocks if
/// fewer copies pay more. That invalidates all analyses.
void chooseTables(KernelView &K, std::vector<Table> &Tables,
                  llvm::StringRef Pass);

/// Makes a variable in LDS for \p T.
llvm::GlobalVariable *createCopy(KernelView &K, const Table &T);

/// Sends \p Access to \p Copy. One that falls outside still goes to the table.
/// A masked load needs its mask only there.
void redirectToCopy(llvm::Instruction &Access, const Table &T,
                    llvm::GlobalVariable &Copy);

/// \p T's base, computed anew at \p Builder.
llvm::Value *baseOf(const Table &T, llvm::IRBuilder<> &Builder);

/// Deals \p Count elements to the threads of the block, and calls \p Visit for
/// each round with a thread's element and whether that is one of them.
void dealOut(
    KernelView &K, uint64_t Count, llvm::IRBuilder<> &Builder,
    llvm::function_ref<void(llvm::Value *Index, llvm::Value *IsIn)> Visit);

/// What __syncthreads does.
void createBarrier(llvm::IRBuilder<> &Builder);

} // namespace hone

#endif
