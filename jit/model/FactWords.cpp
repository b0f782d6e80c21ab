#include "jit/model/FactWords.h"
#include "jit/model/FactText.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using namespace llvm;

namespace hone {
namespace {

using Phrases = std::vector<std::string>;

/// Such as "x, y and z".
std::string joinNames(ArrayRef<std::string> Names) {
  if (Names.size() == 1)
    return Names[0];
  return join(Names.drop_back(), ", ") + " and " + Names.back();
}

/// A float gets the fewest digits that name it.
std::string shortestValue(const Field &F, uint64_t Bits) {
  constexpr unsigned LeastDigits = 6, MostDigits = 16;
  if (const fltSemantics *Format = floatFormat(F))
    for (unsigned Digits = LeastDigits; Digits <= MostDigits; ++Digits) {
      APFloat Value(*Format, APInt(8 * F.Size, Bits));
      SmallString<32> Text;
      Value.toString(Text, Digits);
      if (Value.isFinite() && Value.bitwiseIsEqual(APFloat(*Format, Text)))
        return Text.str().lower();
    }
  return describeValue(F, Bits);
}

void explainNumber(const FieldFact &Fact, const Field &F,
                   const std::string &Name, Phrases &Out) {
  if (Fact.isExact())
    return Out.push_back(Name + " = " + shortestValue(F, Fact.Bits));
  unsigned Width = 8 * F.Size;
  uint64_t Zeros = Fact.Mask & ~Fact.Bits;
  if (unsigned Low = countr_one(Zeros))
    Out.push_back(formatv("{0} is a multiple of {1}", Name, 1ULL << Low));
  if (unsigned High = countl_one(Zeros << (64 - Width)); High > 1)
    Out.push_back(formatv("0 {0} {1} < {2}", Fact.NonZero ? "<" : "<=", Name,
                          1ULL << (Width - High)));
  else if (High)
    Out.push_back(Name + (Fact.NonZero ? " > 0" : " >= 0"));
  else if (Fact.NonZero)
    Out.push_back(Name + " is not 0");
}

/// Says once what several pointers have in common.
class PointerWords {
public:
  void add(const FieldFact &Fact, const std::string &Name) {
    if (Fact.isExact() && !Fact.Bits)
      return Null.push_back(Name);
    if (unsigned Low = countr_one(Fact.Mask & ~Fact.Bits))
      Aligned[1ULL << Low].push_back(Name);
    if (!Fact.Allocation)
      return;
    Home &Own = Homes[Fact.Allocation];
    Own.Names.push_back(Name);
    Own.Room = std::min(Own.Room, Fact.Room);
    Own.Strays |= Fact.Strays != 0;
  }

  void explain(Phrases &Out) const {
    if (!Null.empty())
      Out.push_back(subject(Null) + "null");
    for (const auto &[Bytes, Names] : reverse(Aligned))
      Out.push_back(subject(Names) + utostr(Bytes) + "-byte aligned");
    explainOverlap(Out);
  }

private:
  /// The pointers into one allocation.
  struct Home {
    Phrases Names;
    uint64_t Room = UINT64_MAX;
    bool Strays = false;
  };

  static std::string subject(ArrayRef<std::string> Names) {
    return joinNames(Names) + (Names.size() == 1 ? " is " : " are ");
  }

  void explainOverlap(Phrases &Out) const {
    Phrases Alone;
    bool Strays = false;
    for (const Home &One : make_second_range(Homes))
      if (One.Names.size() == 1) {
        Alone.push_back(One.Names[0]);
        Strays |= One.Strays;
      }
    // A pointer that strays may stand for an array in another allocation.
    if (Alone.size() > 1)
      Out.push_back(
          joinNames(Alone) +
          (Strays ? " point into different allocations" : " don't overlap"));
    else if (Alone.size() == 1 && Homes.size() > 1)
      Out.push_back(Alone[0] + " has an allocation of its own");
    for (const Home &One : make_second_range(Homes))
      if (One.Names.size() > 1)
        Out.push_back(joinNames(One.Names) + " share an allocation" +
                      (One.Room
                           ? ", at least " + utostr(One.Room) + " bytes apart"
                           : ""));
  }

  Phrases Null;
  std::map<uint64_t, Phrases> Aligned;
  std::map<uint16_t, Home> Homes;
};

void explainSizes(StringRef Name, ArrayRef<Bounds> Sizes, Phrases &Out) {
  auto Sides = [&](uint32_t Bounds::*End) {
    return join(map_range(Sizes,
                          [&](Bounds B) {
                            return B.*End == UINT32_MAX ? "any"
                                                        : utostr(B.*End);
                          }),
                "x");
  };
  if (all_of(Sizes, std::mem_fn(&Bounds::isExact)))
    return Out.push_back((Name + " " + Sides(&Bounds::Min)).str());
  std::string Range;
  if (any_of(Sizes, [](Bounds B) { return B.Min > 1; }))
    Range += " from " + Sides(&Bounds::Min);
  if (any_of(Sizes, [](Bounds B) { return B.Max != UINT32_MAX; }))
    Range += " up to " + Sides(&Bounds::Max);
  if (!Range.empty())
    Out.push_back((Name + Range).str());
}

void explainLaunch(const Specialization &Spec, Phrases &Out) {
  explainSizes("grid", Spec.Grid, Out);
  explainSizes("block", Spec.Block, Out);
  if (Spec.DynamicLds.Max)
    explainSizes("dynamic LDS", Spec.DynamicLds, Out);
}

} // namespace

std::vector<std::string> explainFacts(const Specialization &Spec,
                                      const KernelInfo &Kernel) {
  Phrases Out, Coefficients;
  PointerWords Pointers;
  for (const FieldFact &Fact : Spec.Fields) {
    const Field *F = Kernel.fieldAt(Fact.Offset);
    if (F && F->Kind == FieldKind::Pointer)
      Pointers.add(Fact, Kernel.sourceNameOf(*F));
    else if (F)
      explainNumber(Fact, *F, Kernel.sourceNameOf(*F),
                    F->Matters ? Out : Coefficients);
  }
  explainLaunch(Spec, Out);
  Pointers.explain(Out);
  append_range(Out, Coefficients);
  return Out;
}

std::vector<std::string> explainGeometry(const Geometry &Launch) {
  Specialization Spec;
  Spec.setGeometry(Launch);
  Phrases Out;
  explainLaunch(Spec, Out);
  return Out;
}

} // namespace hone
