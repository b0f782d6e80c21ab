#include "jit/model/FactText.h"
#include "jit/model/Support.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using namespace llvm;

namespace hone {

const fltSemantics *floatFormat(const Field &F) {
  if (F.Kind != FieldKind::Float || F.Size < 4)
    return nullptr;
  return F.Size == 4 ? &APFloat::IEEEsingle() : &APFloat::IEEEdouble();
}

std::string describeValue(const Field &F, uint64_t Bits) {
  if (F.Kind == FieldKind::Integer || !Bits)
    return itostr(SignExtend64(Bits, 8 * F.Size));
  if (const fltSemantics *Format = floatFormat(F)) {
    APFloat Value(*Format, APInt(8 * F.Size, Bits));
    SmallString<32> Text;
    Value.toString(Text);
    if (Value.isFinite())
      return Text.str().str();
  }
  return "0x" + utohexstr(Bits, /*LowerCase=*/true);
}

namespace {

void describeField(const FieldFact &Fact, const Field &F,
                   const std::string &Name, std::vector<std::string> &Out) {
  if (Fact.isExact()) {
    Out.push_back(Name + "=" + describeValue(F, Fact.Bits));
    return;
  }
  unsigned Width = 8 * F.Size;
  uint64_t Zeros = Fact.Mask & ~Fact.Bits;
  if (unsigned Low = countr_one(Zeros))
    Out.push_back(formatv("{0}%{1}=0", Name, 1ULL << Low));
  if (unsigned High = countl_one(Zeros << (64 - Width)); High == 1)
    Out.push_back(Name + ">=0");
  else if (High)
    Out.push_back(formatv("{0}<{1}", Name, 1ULL << (Width - High)));
  if (Fact.NonZero)
    Out.push_back(Name + "!=0");
  if (Fact.Allocation)
    Out.push_back(formatv("{0}@{1}", Name, Fact.Allocation).str() +
                  (Fact.Room ? ":" + utostr(Fact.Room) : ""));
  if (Fact.Readable)
    Out.push_back(formatv("{0}[{1}]", Name, Fact.Readable));
  if (Fact.Strays)
    Out.push_back(formatv("{0}^{1}", Name, Fact.Strays));
}

void describeBounds(StringRef Name, ArrayRef<Bounds> Sizes,
                    std::vector<std::string> &Out) {
  auto Describe = [&](StringRef Relation, uint32_t Bounds::*End) {
    if (all_of(Sizes, [&](Bounds B) { return B.*End == Bounds().*End; }) &&
        Relation != "=")
      return;
    Out.push_back(
        (Name + Relation).str() +
        join(map_range(Sizes, [&](Bounds B) { return utostr(B.*End); }), ","));
  };
  if (all_of(Sizes, std::mem_fn(&Bounds::isExact)))
    return Describe("=", &Bounds::Min);
  Describe(">=", &Bounds::Min);
  Describe("<=", &Bounds::Max);
}

/// Decimal, or hexadecimal after 0x. A leading zero does not mean octal.
template <typename T> bool parseNumber(StringRef Text, T &Value) {
  unsigned Radix = Text.consume_front("0x") ? 16 : 10;
  return to_integer(Text, Value, Radix);
}

Expected<uint64_t> parseValue(const Field &F, StringRef Text) {
  unsigned Width = 8 * F.Size;
  bool IsBits = Text.starts_with("0x") || Text == "0";
  if (F.Kind == FieldKind::Float && !IsBits) {
    const fltSemantics *Format = floatFormat(F);
    if (!Format)
      return failure("give a two-byte float as its bits, such as 0x3c00");
    APFloat Value(*Format);
    if (errorToBool(Value.convertFromString(Text, APFloat::rmNearestTiesToEven)
                        .takeError()))
      return failure("'{0}' is no number", Text);
    return Value.bitcastToAPInt().getZExtValue();
  }
  if (Text == "true" || Text == "false" || Text == "null")
    return Text == "true";
  if (uint64_t Value; parseNumber(Text, Value) && isUIntN(Width, Value))
    return Value;
  if (int64_t Value; parseNumber(Text, Value) && isIntN(Width, Value))
    return Value & maxUIntN(Width);
  return failure("'{0}' is no integer of {1} bits", Text, Width);
}

Error parseFieldRelation(StringRef Text, const Field &F, FieldFact &Fact) {
  auto Know = [&](uint64_t Mask, uint64_t Bits) -> Error {
    Mask &= Fact.fullMask();
    bool Conflicts = (Fact.Bits ^ Bits) & Fact.Mask & Mask;
    Fact.Mask |= Mask;
    Fact.Bits |= Bits;
    if (Conflicts || (Fact.isExact() && !Fact.admits(Fact.Bits)))
      return failure("it contradicts an earlier fact");
    return Error::success();
  };
  if (Text.consume_front("=")) {
    auto Value = parseValue(F, Text);
    return Value ? Know(UINT64_MAX, *Value) : Value.takeError();
  }
  if (F.Kind == FieldKind::Float)
    return failure("a float can only be given a value, with =");
  if (Text == "!=0") {
    Fact.NonZero = true;
    return Know(0, 0);
  }
  if (Text == ">=0")
    return Know(~(Fact.fullMask() >> 1), 0);
  if (Text.consume_front("[")) {
    if (F.Kind != FieldKind::Pointer || !Text.consume_back("]") ||
        !parseNumber(Text, Fact.Readable))
      return failure("expected a pointer and [BYTES]");
    return Error::success();
  }
  if (Text.consume_front("^")) {
    if (F.Kind != FieldKind::Pointer || !parseNumber(Text, Fact.Strays))
      return failure("expected a pointer and ^1");
    return Error::success();
  }
  if (Text.consume_front("@")) {
    auto [Allocation, Room] = Text.split(':');
    if (F.Kind != FieldKind::Pointer)
      return failure("only a pointer lies in an allocation");
    if (!parseNumber(Allocation, Fact.Allocation) ||
        (!Room.empty() && !parseNumber(Room, Fact.Room)))
      return failure("expected @ALLOCATION or @ALLOCATION:BYTES");
    return Error::success();
  }
  bool IsBound = Text.consume_front("<");
  if (!IsBound && !(Text.consume_front("%") && Text.consume_back("=0")))
    return failure(
        "expected =VALUE, %N=0, <N, >=0, !=0, @N, [N] or ^1 after the name");
  uint64_t Power;
  if (!parseNumber(Text, Power) || !isPowerOf2_64(Power))
    return failure("'{0}' is no power of two", Text);
  return Know(IsBound ? -Power : Power - 1, 0);
}

Error parseBounds(StringRef Text, MutableArrayRef<Bounds> Sizes) {
  bool SetsMin = !Text.consume_front("<"), SetsMax = !Text.consume_front(">");
  if (!Text.consume_front("="))
    return failure("expected =, <= or >= after the name");
  SmallVector<StringRef> Parts;
  Text.split(Parts, Text.contains(',') ? ',' : 'x');
  if (Parts.size() > Sizes.size())
    return failure("it has too many dimensions");
  Parts.resize(Sizes.size(), "1");
  for (auto [Part, Size] : zip(Parts, Sizes)) {
    uint32_t Value;
    if (!to_integer(Part, Value, 10) || (!Value && SetsMax && Sizes.size() > 1))
      return failure("'{0}' is no size", Part);
    if (!Size.contains(Value))
      return failure("it contradicts an earlier fact");
    Size = {SetsMin ? Value : Size.Min, SetsMax ? Value : Size.Max};
  }
  return Error::success();
}

/// The field whose name in the source starts \p Text, which loses that name.
/// The longest name wins, and then the one whose case is right.
const Field *takeSourceName(StringRef &Text, const KernelInfo &Kernel) {
  const Field *Best = nullptr;
  auto Rank = [&](const Field &F) {
    return std::pair(F.Name->size(), Text.starts_with(*F.Name));
  };
  for (const Field &F : Kernel.Fields)
    if (F.Name && Text.starts_with_insensitive(*F.Name) &&
        Text.substr(F.Name->size()).find_first_of("=%<>!@[^") == 0 &&
        (!Best || Rank(F) > Rank(*Best)))
      Best = &F;
  if (Best)
    Text = Text.substr(Best->Name->size());
  return Best;
}

Error parseFact(StringRef Text, const KernelInfo &Kernel, Specialization &Spec,
                std::map<uint32_t, FieldFact> &Fields) {
  StringRef Typed = Text.take_while(
      [](char C) { return isAlnum(C) || StringRef("+_.:").contains(C); });
  std::string Name = Typed.lower();
  StringRef Relation = Text.drop_front(Typed.size());
  if (Name == "grid" || Name == "block")
    return parseBounds(Relation.lower(),
                       Name == "grid" ? Spec.Grid : Spec.Block);
  if (Name == "lds")
    return parseBounds(Relation, Spec.DynamicLds);
  auto Numbered = find_if(
      Kernel.Fields, [&](const Field &F) { return Kernel.nameOf(F) == Name; });
  const Field *F = Numbered != Kernel.Fields.end()
                       ? &*Numbered
                       : takeSourceName(Relation = Text, Kernel);
  if (!F)
    return failure("the kernel reads no '{0}'; `hone inspect` lists what it "
                   "reads",
                   Typed);
  auto Entry = Fields.try_emplace(F->Offset, FieldFact{F->Offset, F->Size});
  return parseFieldRelation(Relation.lower(), *F, Entry.first->second);
}

} // namespace

std::vector<std::string> describeFacts(const Specialization &Spec,
                                       const KernelInfo &Kernel) {
  std::vector<std::string> Out;
  for (const FieldFact &Fact : Spec.Fields)
    if (const Field *F = Kernel.fieldAt(Fact.Offset))
      describeField(Fact, *F, Kernel.nameOf(*F), Out);
  describeBounds("grid", Spec.Grid, Out);
  describeBounds("block", Spec.Block, Out);
  describeBounds("lds", Spec.DynamicLds, Out);
  return Out;
}

Expected<Specialization> parseFacts(ArrayRef<std::string> Facts,
                                    const KernelInfo &Kernel) {
  Specialization Spec;
  Spec.Kernel = Kernel.Name;
  std::map<uint32_t, FieldFact> Fields;
  for (const std::string &Fact : Facts) {
    std::string Text = Fact;
    erase_if(Text, isSpace);
    if (Error Problem = parseFact(Text, Kernel, Spec, Fields))
      return inContext("wrong fact '" + Fact + "'", std::move(Problem));
  }
  append_range(Spec.Fields, make_second_range(Fields));
  return Spec;
}

} // namespace hone
