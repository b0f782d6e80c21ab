// Writes a random kernel and its launches, as a workload for kernels/Harness.h.
//
// Every kernel is deterministic. Work is split into items; an item writes only
// slots that it owns, reads other slots only of buffers that nobody writes, and
// meets other threads only across barriers, through commuting atomics or within
// its wave. Signed arithmetic stays within known ranges. Arguments that are
// shift counts, divisors or converted floats may have any value.

#ifndef HONE_TESTS_PROGRAMS_RANDOM_GENERATOR_H
#define HONE_TESTS_PROGRAMS_RANDOM_GENERATOR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/FormatVariadic.h"
#include <random>

namespace hone::test {

class KernelGenerator {
public:
  explicit KernelGenerator(unsigned Seed);

  /// The kernel is named "random<Seed>_". Call once.
  std::string generate();

private:
  /// An element type. Arithmetic on it happens in the type of its Domain: one
  /// of u (unsigned), l (uint64_t), f (float) and d (double).
  struct Type {
    const char *Name;
    char Domain;
    double Low, High; ///< Of a buffer's first contents.
  };
  /// A signed expression that stays within [Low, High].
  struct Index {
    std::string Text;
    int64_t Low, High;
  };
  struct Parameter {
    std::string TypeName, Name;
    std::vector<std::string> Values; ///< For each launch.
    bool IsMember;                   ///< Of the struct argument.
  };
  struct Buffer {
    Type Element;
    std::string Text;
    bool IsWritten;
    int64_t Length = 1;
    /// An earlier buffer whose memory it shares, from element Shift on.
    std::optional<size_t> AliasOf{};
    int64_t Shift = 0;
    /// The argument that tells how far beyond the first element its pointer is.
    std::optional<size_t> Displacement{};
  };
  struct Variable {
    char Domain;
    std::string Name;
  };
  struct PrivateArray {
    Type Element;
    std::string Name;
    std::vector<Index> Extents;
  };
  /// What the statement that is being written can see.
  struct Scope {
    std::vector<Index> Indexes;
    std::vector<Variable> Variables;
    std::vector<PrivateArray> Arrays;
    int64_t Repeats = 1;    ///< How often it may run for one item.
    bool IsUniform = false; ///< Whether the whole block gets here together.
    unsigned Depth = 0;
  };

  // Generator.cpp: chance, parameters, buffers and the frame of the kernel.
  int64_t between(int64_t Low, int64_t High);
  bool chance(unsigned Percent) { return between(0, 99) < Percent; }
  template <typename Range> auto pick(const Range &Choices) {
    return *(std::begin(Choices) + between(0, std::size(Choices) - 1));
  }
  template <typename T> T pick(std::initializer_list<T> Choices) {
    return pick<std::initializer_list<T>>(Choices);
  }
  std::string freshName(llvm::StringRef Stem);
  std::string parameter(llvm::StringRef TypeName, bool MayVary,
                        llvm::function_ref<std::string()> Draw);
  /// A new argument: \p Value, or in later launches anything from 1 to that.
  Index sizeArgument(int64_t Value, bool MayVary = true);
  Type someType();
  static Type typeOf(char Domain);
  size_t addBuffer(Type Element, bool IsWritten);
  void addBuffers();
  void chooseGeometry();
  void openElementwise();
  void openTiled();
  void openCooperative();
  std::string signature(std::string &Struct) const;
  std::string hostMemory(std::string &Results);
  std::string hostLaunches() const;

  // Expressions.cpp.
  /// Replaces $u, $l, $f and $d by expressions of those domains, their capitals
  /// by arguments, $c by a condition, $i by an Index and $s by a small size.
  std::string expand(llvm::StringRef Pattern, unsigned Depth = 3);
  std::string expression(char Domain, unsigned Depth);
  std::string leaf(char Domain);
  std::string anyArgument(char Domain);
  Index smallSize();
  Index index(unsigned Depth = 2);
  std::string indexBelow(const Index &Limit);
  std::string readInput(Buffer &Input);
  std::string ownSlot(const Buffer &Output);
  std::string element(const PrivateArray &Array);

  // Statements.cpp.
  template <typename... Ts> void line(const char *Format, Ts &&...Values) {
    Body.append(2 * Here.Depth + 2, ' ');
    Body += llvm::formatv(Format, std::forward<Ts>(Values)...).str() + '\n';
  }
  /// Writes "Head {", and starts a scope that lasts until close.
  void open(const std::string &Head);
  void close();
  Index openLoop(const Index &Count);
  void store(llvm::StringRef Place, const Type &Element, llvm::StringRef Value);
  void statements(unsigned Count);
  void statement();
  void declare();
  void assign();
  void branch();
  void loop();
  void privateArray();
  void writeOutput();
  void countAtomically();
  void exchange();
  void reduce();
  void shuffle();
  void reduceWave();
  void takeTurns();
  void filterBytes();
  void keepResults();

  // Waves.cpp: statements whose results show the order within a wave.
  std::string cellsOfWave(const Type &Element);
  void scatter();
  void addFloatsAtomically();
  void passAlong();
  void writeWindows();

  unsigned Seed;
  std::mt19937_64 Random;
  unsigned Launches = 1, Names = 0;
  std::array<int64_t, 3> Grid{1, 1, 1}, Block{1, 1, 1};
  int64_t Threads = 1; ///< In a block.
  int64_t Items = 1, MaxRepeats = 1, DynamicLds = 0;
  /// Item I owns Slots elements of each written buffer, from OwnStart on and
  /// OwnStep apart.
  int64_t Slots = 1;
  std::string OwnStart, OwnStep;
  unsigned MemberPercent = 0;
  std::vector<Type> Palette;
  std::vector<Parameter> Parameters;
  std::vector<Buffer> Buffers;
  std::vector<size_t> Inputs, Outputs;
  std::vector<Index> SmallSizes;
  Scope Here;
  std::vector<Scope> Outer;
  std::string Body;
};

} // namespace hone::test

#endif
