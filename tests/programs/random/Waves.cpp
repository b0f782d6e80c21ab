// The statements of random kernels whose results show the order in which the
// lanes of one wave act. Each wave has cells of its own, since the order
// between waves may change.

#include "tests/programs/random/Generator.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace hone::test {

static constexpr int64_t CellsOfEachWave = 128;

/// The name of a new pointer to the first cell.
std::string KernelGenerator::cellsOfWave(const Type &Element) {
  size_t Cells = addBuffer(Element, true);
  Buffers[Cells].Length =
      Items / Threads * divideCeil(Threads, 64) * CellsOfEachWave;
  std::string Name = freshName("C");
  line("auto *{0} = {1} + Wave * {2};", Name, Buffers[Cells].Text,
       CellsOfEachWave);
  return Name;
}

/// Several lanes store to one place, and the highest wins.
void KernelGenerator::scatter() {
  std::string Cells = cellsOfWave(typeOf('u'));
  std::string Place = expand(
      pick({"$u % 64", "Lane / $s", "Lane % $s", "(Lane + $s) / 4", "0"}), 1);
  std::string Store =
      formatv(pick({"{0}[{1}] = {2};", "{0}[{1}] = {2};",
                    "*(volatile unsigned *)({0} + {1}) = {2};",
                    "__atomic_store_n({0} + {1}, {2}, __ATOMIC_RELAXED);"}),
              Cells, Place, expand("$u + Item", 1));
  line("{0}{1}", chance(40) ? expand("if $c ", 1) : "", Store);
}

void KernelGenerator::addFloatsAtomically() {
  std::string Cells = cellsOfWave(typeOf('f'));
  std::string Place =
      expand(pick({"Lane % $s", "Lane / $s", "0", "$u % 3"}), 1);
  line("{0}atomicAdd({1} + {2}, as<float>({3}));",
       chance(30) ? expand("if $c ", 1) : "", Cells, Place,
       expand(pick({"$U", "$u"}), 1));
}

/// Each lane in turn reads what the one before has written.
void KernelGenerator::passAlong() {
  Index Turns = smallSize();
  if (Here.Repeats * Turns.High > 2 * MaxRepeats)
    return assign();
  std::string Cells = cellsOfWave(typeOf('u')), Again = Cells;
  if (size_t First = Buffers.size() - 1; chance(30)) {
    Again = cellsOfWave(typeOf('u'));
    Buffers.back().AliasOf = First;
  }
  Index Turn = openLoop(Turns);
  line(
      pick(
          {"if (Lane == {2}) {0}[Lane + 1] -= 3 * {1}[Lane];",
           "if (Lane == {2}) ((volatile unsigned *){0})[Lane + 1] -= 3 * "
           "((volatile unsigned *){1})[Lane];",
           "if (Lane == {2}) __atomic_store_n({0} + Lane + 1, 3 * "
           "__atomic_load_n({1} + Lane, __ATOMIC_RELAXED), __ATOMIC_RELAXED);",
           "if (Lane % 4 == {2} % 4) {0}[Lane / 4] = 5 * {1}[Lane / 4] + Lane;",
           "{0}[Lane + 1] += {1}[Lane] >> 1;"}),
      Cells, Again, Turn.Text);
  close();
}

/// Each lane writes a few cells that its neighbours write too.
void KernelGenerator::writeWindows() {
  Index Width = smallSize();
  if (Here.Repeats * Width.High > 2 * MaxRepeats)
    return assign();
  std::string Cells = cellsOfWave(typeOf('u'));
  if (chance(15)) {
    Index Step = openLoop(Width);
    line("{0}[Lane + {1}] = 64 * Item + {1};", Cells, Step.Text);
    return close();
  }
  line("if (Lane {0}) {1}[0] = Item;", expand(pick({"== $s", "< $s"})), Cells);
  line("if (Lane == {0}) {1}[0] += 7;", smallSize().Text, Cells);
  line("{0}[Lane + 1] = Item;", Cells);
  line("{0}[Lane + 1 + {1}] = -Item;", Cells, Width.Text);
}

} // namespace hone::test
