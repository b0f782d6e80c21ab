// Bounds for indices that are no induction variables, and so have none in LLVM:
// the top of a stack, a place in a ring or a heap, the length of a list that is
// appended to, or an entry of a permutation. Each range starts empty and grows
// until nothing changes.

#ifndef HONE_JIT_PASSES_ARRAYS_INDEXRANGES_H
#define HONE_JIT_PASSES_ARRAYS_INDEXRANGES_H

#include "jit/passes/arrays/Comparisons.h"
#include <deque>

namespace hone {

/// The kernel must not change while this is in use.
class IndexRanges {
public:
  explicit IndexRanges(KernelView &K) : K(K) {}

  /// The values that the integer \p V can have at \p Place.
  llvm::ConstantRange rangeAt(llvm::Value &V, llvm::Instruction &Place);

private:
  struct Node;

  /// The values of a node that get past some comparisons, plus a constant.
  struct Input {
    Node *Source;
    llvm::SmallVector<std::pair<PassedComparison, Node *>, 0> Passed;
    int Addend = 0;
    bool IsRepeat = false; ///< Whether it comes round a loop.

    llvm::ConstantRange range() const;
  };

  /// An integer, or for an alloca all the integers in it.
  struct Node {
    llvm::Value *Subject;
    llvm::ConstantRange Limit, Range; ///< What LLVM knows, and what is found.
    llvm::SmallVector<Input, 2> Inputs = {};
    /// Whether the result is one of the inputs, and not computed from them.
    bool IsChoice = true;
    std::optional<llvm::ConstantRange> Travel = {};

    /// With \p Widens, assumes the worst of what comes round a cycle.
    llvm::ConstantRange evaluate(bool Widens) const;
  };

  Node &nodeOf(llvm::Value &V, unsigned Width);
  Input inputOf(llvm::Value &V, const UseSite &Site);
  void connect(Node &N);
  void connectContents(Node &N, llvm::AllocaInst &Array);
  void solve();

  KernelView &K;
  std::deque<Node> Nodes;
  llvm::DenseMap<std::pair<llvm::Value *, unsigned>, Node *> Known;
  /// The nodes that are not solved yet, each after its inputs if it can be.
  std::vector<Node *> Open;
  unsigned Depth = 0;
};

} // namespace hone

#endif
