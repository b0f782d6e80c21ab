// A private array is declared for the largest input. This finds the bytes that
// a launch can both write and read, and closes the gaps between them: at the
// end of each row, at the end of the array, and between its parts.
//
// Legality: the ranges of the indices prove which bytes are never read, or
// never hold a value.

#include "jit/passes/arrays/Array.h"
#include "llvm/IR/PatternMatch.h"
#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace hone {
namespace {

/// A store that goes if nothing else reaches its bytes.
bool isFixedStore(const ArrayAccess &Access) {
  return Access.IsPlain && Access.Writes && Access.At.isConstant();
}

void dropAccesses(PrivateArray &Array,
                  function_ref<bool(ArrayAccess &)> IsDead) {
  erase_if(Array.Accesses, [&](ArrayAccess &Access) {
    bool Drops = Access.IsPlain && IsDead(Access);
    if (Drops)
      Array.Dead.push_back(&Access.instruction());
    return Drops;
  });
}

/// Sees the array as rows of Stride bytes, and keeps the columns in use.
class RowSqueezer {
public:
  RowSqueezer(PrivateArray &Array, int64_t Stride)
      : Array(Array), Stride(Stride), Kept(Stride),
        Grain(commonAlignment(Array.alignment(), Stride).value()) {}

  /// Returns the new stride.
  int64_t run() {
    Interval Used;
    for (const ArrayAccess &Access : Array.Accesses)
      if (!isFixedStore(Access))
        Used = Used.join(columnsOf(Access));
    auto IsUnseen = [&](const ArrayAccess &Access) {
      Interval Own = columnsOf(Access);
      return Own.High < Stride && Used.meet(Own).empty();
    };
    Interval Columns = Used;
    for (const ArrayAccess &Access : Array.Accesses)
      if (!IsUnseen(Access))
        Columns = Columns.join(columnsOf(Access));
    if (Columns.empty() || Columns.High >= Stride)
      return Stride;
    First = alignDown(Columns.Low, Grain);
    Kept = alignTo(Columns.High + 1, Grain) - First;
    if (Kept == Stride)
      return Stride;
    dropAccesses(Array, IsUnseen);
    for (ArrayAccess &Access : Array.Accesses)
      renumber(Access.At);
    Array.Size = divideCeil(Array.Size, Stride) * Kept;
    return Kept;
  }

private:
  /// The whole rows that a term advances by; the rest it advances in the row.
  int64_t rowsOf(const Subscript &T) const {
    return divideFloorSigned(T.Scale + Stride / 4, Stride);
  }

  /// The offset without the rows that its terms add.
  Interval withoutRows(const Offset &At) const {
    Interval Sum{At.Constant, At.Constant};
    for (const Subscript &T : At.Terms)
      Sum = Sum.plus(T.Values, T.Scale - rowsOf(T) * Stride);
    return Sum;
  }

  /// These end past the stride if the access may cross into another row.
  Interval columnsOf(const ArrayAccess &Access) const {
    Interval Sum = withoutRows(Access.At);
    int64_t Low = mod(Sum.Low, Stride);
    return {Low, Low + Sum.High - Sum.Low + Access.Size - 1};
  }

  int64_t renumbered(int64_t Byte) const {
    return Byte / Stride * Kept +
           std::clamp<int64_t>(Byte % Stride - First, 0, Kept - 1);
  }

  void renumber(Offset &At) const {
    int64_t Saved = Stride - Kept;
    At.Constant -=
        First + divideFloorSigned(withoutRows(At).Low, Stride) * Saved;
    for (Subscript &T : At.Terms)
      T.Scale -= rowsOf(T) * Saved;
    erase_if(At.Terms, [](const Subscript &T) { return !T.Scale; });
    At.Step =
        At.isConstant() ? 1 : std::lcm(At.unit(), std::gcd(At.Step, Grain));
    At.Range = {renumbered(At.Range.Low), renumbered(At.Range.High)};
    At.restrict(At.Range);
  }

  PrivateArray &Array;
  int64_t Stride, Kept, First = 0;
  /// Bytes move by multiples of this, so that they stay aligned.
  int64_t Grain;
};

/// The scales of the terms tell the dimensions, also of a flattened array.
void squeezeRows(PrivateArray &Array) {
  constexpr unsigned MaxStrides = 8;
  int64_t Done = 1;
  for (unsigned Round = 0; Round < MaxStrides; ++Round) {
    int64_t Stride = Array.Size;
    for (const ArrayAccess &Access : Array.Accesses)
      for (const Subscript &T : Access.At.Terms) {
        if (std::abs(T.Scale) >= Offset::MaxScale)
          return;
        if (std::abs(T.Scale) > Done)
          Stride = std::min(Stride, std::abs(T.Scale));
      }
    if (Stride == Array.Size)
      return;
    Done = RowSqueezer(Array, Stride).run();
  }
}

/// Whether the access adds to what is there, and so defines no new element.
bool accumulates(const ArrayAccess &Access) {
  auto *Store = dyn_cast<StoreInst>(&Access.instruction());
  if (!Store)
    return false;
  auto Old = m_Load(m_Specific(Store->getPointerOperand()));
  Value *New = Store->getValueOperand();
  return match(New, m_c_Add(Old, m_Value())) ||
         match(New, m_c_FAdd(Old, m_Value())) ||
         match(New, m_Intrinsic<Intrinsic::fma>(m_Value(), m_Value(), Old));
}

/// An index that comes from data has no bound. But past the last byte that is
/// both initialized and read, a load may return anything, and stores may all go
/// to one spare element.
void cutTail(PrivateArray &Array) {
  Interval Written, Reached;
  for (const ArrayAccess &Access : Array.Accesses) {
    if (Access.Writes && !accumulates(Access))
      Written = Written.join(Access.bytes());
    if (!isFixedStore(Access))
      Reached = Reached.join(Access.bytes());
  }
  int64_t Last = Written.meet(Array.readBytes()).High;
  // The spare element costs an instruction a store, so the gain must be large.
  auto Overshoots = [&](const ArrayAccess &Access) {
    return Access.Writes && !isFixedStore(Access) &&
           Access.At.Range.High > Last;
  };
  if (any_of(Array.Accesses, Overshoots) && 3 * (Last + 1) > 2 * Reached.High)
    return;
  dropAccesses(Array,
               [&](ArrayAccess &Access) { return Access.At.Range.Low > Last; });
  // A load goes where a store through its pointer does, to share the address.
  SmallPtrSet<Value *, 8> Redirected;
  for (const ArrayAccess &Access :
       make_filter_range(Array.Accesses, Overshoots))
    Redirected.insert(*Access.Address);
  for (ArrayAccess &Access : Array.Accesses) {
    Offset &At = Access.At;
    if (At.Range.High <= Last)
      continue;
    Array.Strays = true;
    Access.IsBounded = false;
    At.IsClamped = Redirected.contains(*Access.Address);
    At.restrict({0, At.IsClamped ? Last + At.Step : Last});
  }
}

/// Keeps the runs of bytes that are read, and moves them together.
void closeGaps(PrivateArray &Array) {
  struct Run {
    Interval Bytes;
    bool IsRead = false;
    int64_t Shift = 0;
  };
  std::vector<Run> Parts, Runs;
  for (const ArrayAccess &Access : Array.Accesses)
    Parts.push_back({Access.bytes().meet({0, Array.Size - 1}),
                     Access.Reads || !Access.IsPlain});
  sort(Parts, [](Run &A, Run &B) { return A.Bytes.Low < B.Bytes.Low; });
  for (const Run &Part : Parts)
    if (Runs.empty() || Part.Bytes.Low > Runs.back().Bytes.High)
      Runs.push_back(Part);
    else
      Runs.back() = {Runs.back().Bytes.join(Part.Bytes),
                     Runs.back().IsRead || Part.IsRead};

  uint64_t Grain = Array.alignment().value();
  Array.Size = 0;
  for (Run &R : make_filter_range(Runs, std::mem_fn(&Run::IsRead))) {
    R.Shift = alignDown(R.Bytes.Low - Array.Size, Grain);
    Array.Size = R.Bytes.High + 1 - R.Shift;
  }
  auto RunOf = [&](const ArrayAccess &Access) {
    return std::prev(partition_point(Runs, [&](const Run &R) {
      return R.Bytes.Low <= Access.At.Range.Low;
    }));
  };
  dropAccesses(Array,
               [&](ArrayAccess &Access) { return !RunOf(Access)->IsRead; });
  for (ArrayAccess &Access : Array.Accesses)
    Access.At = Access.At.plus(-RunOf(Access)->Shift);
}

} // namespace

void shrink(PrivateArray &Array) {
  if (Array.Escapes || !Array.Obstacle.empty())
    return;
  if (Array.isPlain()) {
    squeezeRows(Array);
    dropAccesses(Array,
                 [](ArrayAccess &Access) { return Access.At.Range.empty(); });
    cutTail(Array);
  }
  closeGaps(Array);
}

} // namespace hone
