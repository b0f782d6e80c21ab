#include "runtime/core/CheckPlan.h"
#include "jit/model/Support.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hone {
namespace {

constexpr uint64_t PageBytes = 4096;
/// Around each window, for kernels that step a little out of their arrays.
constexpr uint64_t GuardBytes = 16 * PageBytes;

Allocation pagesOf(uint64_t Begin, uint64_t End) {
  Begin = alignDown(Begin, PageBytes);
  return {Begin, alignTo(End, PageBytes) - Begin};
}

/// A pointer argument of one launch.
struct LivePointer {
  bool isAccessed() const { return Use.IsRead || Use.IsWritten; }

  /// The pages of Home that it may reach; none if it may reach other memory.
  std::optional<Allocation> reach() const {
    Allocation Whole = pagesOf(Home.Begin, Home.end());
    if (!Use.Accessed)
      return Home.isClearStart(Address) ? std::optional(Whole) : std::nullopt;
    int64_t Start = int64_t(Address - Whole.Begin), Size = int64_t(Whole.Size),
            Begin = Start + Use.Accessed->Begin,
            End = Start + Use.Accessed->End;
    if (Home.isClearStart(Address) ? End <= 0 || Begin >= Size
                                   : Begin < 0 || End > Size)
      return std::nullopt;
    // A variant may load from anywhere in a small allocation, ahead of the
    // condition that guards the load.
    if (Home.readableFrom(Address))
      return Whole;
    return pagesOf(Whole.Begin + std::max<int64_t>(Begin, 0),
                   Whole.Begin + std::min(End, Size));
  }

  const PointerUse &Use;
  uint64_t Address;
  Allocation Home;
};

/// The pages of \p Home that any of \p Pointers may reach.
Expected<Allocation> pagesToCopy(Allocation Home,
                                 ArrayRef<LivePointer> Pointers) {
  uint64_t Begin = UINT64_MAX, End = 0;
  for (const LivePointer &One : Pointers) {
    if (One.Home.Begin != Home.Begin || !One.isAccessed())
      continue;
    std::optional<Allocation> Pages = One.reach();
    if (!Pages)
      return failure("a pointer may reach beyond its allocation");
    Begin = std::min(Begin, Pages->Begin);
    End = std::max(End, Pages->end());
  }
  return Allocation{Begin, End - Begin};
}

} // namespace

Expected<CheckPlan> CheckPlan::create(const Effects &Does,
                                      std::vector<char> Segment,
                                      const Allocations &Memory) {
  assert(Does.Obstacle.empty() && "the kernel has other effects");
  SmallVector<LivePointer> Pointers;
  for (const PointerUse &Use : Does.Pointers) {
    if (Use.Offset + sizeof(uint64_t) > Segment.size())
      return failure("a pointer lies outside the arguments");
    if (uint64_t Address = support::endian::read64le(&Segment[Use.Offset]))
      Pointers.push_back({Use, Address, Memory.find(Address)});
  }

  CheckPlan Plan;
  Plan.Bytes = GuardBytes;
  SmallVector<Allocation> Copied;
  for (const LivePointer &Written : Pointers) {
    Allocation Home = Written.Home;
    if (!Written.Use.IsWritten || is_contained(Copied, Home))
      continue;
    if (!Home)
      return failure("it writes to memory that is not from hipMalloc or its "
                     "relatives");
    Copied.push_back(Home);
    Window &New = Plan.Windows.emplace_back(Window{{}, Plan.Bytes});
    HONE_TRY(pagesToCopy(Home, Pointers).moveInto(New.Pages));
    Plan.Bytes += New.Pages.Size + GuardBytes;

    // A loop may run up to a pointer that is the end of the allocation.
    auto Moves = [&](const LivePointer &One) {
      return Home.contains(One.Address) ||
             (One.Address == Home.end() && !One.isAccessed());
    };
    auto Compared = make_filter_range(
        Pointers, [](const LivePointer &One) { return One.Use.IsCompared; });
    if (any_of(Compared, Moves) && !all_of(Compared, Moves))
      return failure("it compares pointers into different allocations");
    for (const LivePointer &One : make_filter_range(Pointers, Moves))
      Plan.Moved.emplace_back(One.Use.Offset,
                              New.Offset + One.Address - New.Pages.Begin);
  }
  Plan.Segment = std::move(Segment);
  return Plan;
}

std::vector<char> CheckPlan::argumentsFor(uint64_t Base) const {
  assert(Base % PageBytes == 0);
  std::vector<char> Arguments = Segment;
  for (auto [Offset, Place] : Moved)
    support::endian::write64le(&Arguments[Offset], Base + Place);
  return Arguments;
}

} // namespace hone
