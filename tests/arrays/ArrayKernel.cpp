#include "tests/arrays/ArrayKernel.h"
#include "llvm/Support/FormatVariadic.h"
#include <rapidcheck.h>

using namespace llvm;

namespace hone::test {

unsigned draw(unsigned Count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, Count));
}

namespace {

struct ElementType {
  const char *Name;
  unsigned Bytes;
};
constexpr ElementType Scalars[] = {
    {"i8", 1},    {"i16", 2},    {"half", 2},      {"i32", 4},
    {"float", 4}, {"double", 8}, {"<2 x i32>", 8}, {"<4 x float>", 16}};
constexpr ElementType Record = {"{i32, i16, i16, float}", 12};

constexpr const char *PrivatePointer = "ptr addrspace(5)";

constexpr const char *Callee = R"(
define internal void @flip(ptr %p) noinline nounwind {
  %old = load i8, ptr %p
  %new = xor i8 %old, 85
  store i8 %new, ptr %p
  ret void
}
)";

struct Pointer {
  std::string Type, Name;
};

/// Two arrays of Rows x Columns elements, of which a corner is used. Scalars
/// live in allocas too, and are left to mem2reg.
class ArrayKernelWriter {
public:
  std::string write(Dim3 Block) {
    line("%x = call i32 @llvm.amdgcn.workitem.id.x()");
    line("%y = call i32 @llvm.amdgcn.workitem.id.y()");
    line("%row = mul i32 %y, {0}", Block[0]);
    line("%thread = add i32 %row, %x");
    line("store i32 %thread, ptr addrspace(5) %hash");
    for (const char *Array : {"%a", "%b"})
      initialize(Array);
    for (unsigned Left = 2 + draw(6); Left; --Left)
      statement(2);
    for (const char *Array : {"%a", "%b"})
      if (draw(3))
        forEachWord(Array, [&](const Pointer &P, ElementType Word) {
          mixIn(value("load {0}, {1} {2}", Word.Name, P.Type, P.Name), Word);
        });
    line("store i32 {0}, ptr addrspace(1) {1}", hash(),
         value("getelementptr i32, ptr addrspace(1) %out, i32 %thread"));

    std::string Head = Callee;
    Head += "define amdgpu_kernel void @kernel(ptr addrspace(1) %in, "
            "ptr addrspace(1) %out, i32 %zero) {\n";
    for (auto [Name, Type] : Variables)
      Head +=
          formatv("  {0} = alloca {1}, align 16, addrspace(5)\n", Name, Type);
    return Head + Body + "  ret void\n}\n";
  }

private:
  template <typename... Ts> void line(const char *Format, Ts &&...Parts) {
    Body += "  " + formatv(Format, Parts...).str() + "\n";
  }
  template <typename... Ts>
  std::string value(const char *Format, Ts &&...Parts) {
    std::string Name = fresh("%v");
    line("{0} = {1}", Name, formatv(Format, Parts...));
    return Name;
  }
  std::string fresh(const char *Prefix) {
    return Prefix + std::to_string(++Names);
  }
  std::string variable(const char *Type, const std::string &Initial) {
    Variables.emplace_back(fresh("%m"), Type);
    set(Type, Variables.back().first, Initial);
    return Variables.back().first;
  }
  void set(const char *Type, const std::string &Name, const std::string &To) {
    line("store {0} {1}, ptr addrspace(5) {2}", Type, To, Name);
  }
  std::string get(const char *Type, const std::string &Name) {
    return value("load {0}, ptr addrspace(5) {1}", Type, Name);
  }

  std::string hash() { return get("i32", "%hash"); }
  std::string stirred() {
    set("i32", "%hash",
        value("add i32 {0}, 12345", value("mul i32 {0}, 1103515245", hash())));
    return value("lshr i32 {0}, 9", hash());
  }
  std::string coin() {
    return value("icmp eq i32 {0}, 0", value("and i32 {0}, 1", stirred()));
  }

  void mixIn(const std::string &Loaded, ElementType Type) {
    unsigned Words = (Type.Bytes + 3) / 4, Bits = 8 * Type.Bytes / Words;
    std::string All = value("bitcast {0} {1} to <{2} x i{3}>", Type.Name,
                            Loaded, Words, Bits);
    for (unsigned N = 0; N < Words; ++N) {
      std::string Word = value("extractelement <{0} x i{1}> {2}, i32 {3}",
                               Words, Bits, All, N);
      if (Bits < 32)
        Word = value("zext i{0} {1} to i32", Bits, Word);
      set("i32", "%hash",
          value("add i32 {0}, {1}", value("mul i32 {0}, 31", hash()), Word));
    }
  }

  /// Into the input, with room for a whole row after it.
  std::string input() {
    return value("getelementptr <4 x i32>, ptr addrspace(1) %in, i32 {0}",
                 value("and i32 {0}, 127", stirred()));
  }

  /// Repeats \p Body until it returns a true condition.
  void repeat(function_ref<std::string()> Trip) {
    std::string Label = fresh("loop");
    line("br label %{0}\n{0}:", Label);
    line("br i1 {1}, label %{0}.end, label %{0}\n{0}.end:", Label, Trip());
  }

  void count(const std::string &Trips,
             function_ref<void(const std::string &)> Trip) {
    std::string Counter = variable("i32", "0");
    repeat([&] {
      std::string Now = get("i32", Counter);
      Trip(Now);
      std::string Next = value("add nsw i32 {0}, 1", Now);
      set("i32", Counter, Next);
      return value("icmp sge i32 {0}, {1}", Next, Trips);
    });
  }

  void sometimes(function_ref<void()> Then) {
    std::string Label = fresh("if");
    line("br i1 {1}, label %{0}, label %{0}.end\n{0}:", Label, coin());
    Then();
    line("br label %{0}.end\n{0}.end:", Label);
  }

  /// An index below \p Limit.
  std::string index(unsigned Limit) {
    switch (draw(5)) {
    case 0:
      return std::to_string(draw(Limit));
    case 1: // The whole wave has the same one.
      return value("urem i32 {0}, {1}", value("add i32 %zero, {0}", draw(99)),
                   Limit);
    case 2: // It has no provable bound.
      if (HasHiddenBounds)
        return value("xor i32 {0}, %zero", index(Limit));
      [[fallthrough]];
    case 3:
      return value("sub i32 {0}, {1}", Limit - 1,
                   value("urem i32 {0}, {1}", stirred(), Limit));
    default:
      return value("urem i32 {0}, {1}", stirred(), Limit);
    }
  }

  Pointer advance(const Pointer &P, const std::string &Type,
                  const std::string &Index) {
    return {P.Type, value("getelementptr inbounds {0}, {1} {2}, i32 {3}", Type,
                          P.Type, P.Name, Index)};
  }
  Pointer flat(const Pointer &P) {
    if (P.Type == "ptr")
      return P;
    return {"ptr", value("addrspacecast {0} {1} to ptr", P.Type, P.Name)};
  }

  Pointer elementAt(const char *Array, const std::string &Row,
                    const std::string &Column) {
    Pointer P{PrivatePointer, Array};
    if (IsFlat)
      P = flat(P);
    if (draw(2))
      return advance(advance(P, RowType, Row), Element.Name, Column);
    return advance(P, Element.Name,
                   value("add nsw i32 {0}, {1}",
                         value("mul nsw i32 {0}, {1}", Row, Columns), Column));
  }
  Pointer anyRow() { return elementAt(anyArray(), index(UsedRows), "0"); }
  const char *anyArray() { return draw(2) ? "%a" : "%b"; }

  Pointer anyElement() {
    const char *Array = anyArray();
    std::string Row = index(UsedRows);
    Pointer P = elementAt(Array, Row, index(UsedColumns));
    if (!HasChoices || draw(3))
      return P;
    if (draw(2)) {
      std::string Test = coin();
      return {P.Type, value("select i1 {0}, {1} {2}, {1} {3}", Test, P.Type,
                            P.Name, anyElement().Name)};
    }
    std::string Chosen = variable(P.Type.c_str(), P.Name);
    sometimes([&] { set(P.Type.c_str(), Chosen, anyElement().Name); });
    return {P.Type, get(P.Type.c_str(), Chosen)};
  }

  /// The type in which elements are normally accessed.
  ElementType word() const {
    return Element.Bytes == 12 ? Scalars[3] : Element;
  }

  void forEachWord(const char *Array,
                   function_ref<void(const Pointer &, ElementType)> Visit) {
    auto Each = [&](unsigned Trips,
                    function_ref<void(const std::string &)> Trip) {
      if (Trips > 4 || draw(2))
        return count(std::to_string(Trips), Trip);
      for (unsigned N = 0; N < Trips; ++N)
        Trip(std::to_string(N));
    };
    Each(UsedRows, [&](const std::string &Row) {
      Each(UsedColumns, [&](const std::string &Column) {
        Pointer P = elementAt(Array, Row, Column);
        for (unsigned N = 0; N < Element.Bytes / word().Bytes; ++N)
          Visit(advance(P, word().Name, std::to_string(N)), word());
      });
    });
  }

  void storeInput(const Pointer &P, ElementType Type) {
    line("store {0} {1}, {2} {3}", Type.Name,
         value("load {0}, ptr addrspace(1) {1}", Type.Name, input()), P.Type,
         P.Name);
  }

  void transfer(const char *Kind, const Pointer &To, const Pointer &From,
                const std::string &Bytes) {
    line("call void @llvm.{0}({1} {2}, {3} {4}, i32 {5}, i1 false)", Kind,
         To.Type, To.Name, From.Type, From.Name, Bytes);
  }

  void initialize(const char *Array) {
    switch (draw(5)) {
    case 0:
      return transfer("memset", {PrivatePointer, Array},
                      {"i8", std::to_string(draw(100))},
                      std::to_string(Rows * Columns * Element.Bytes));
    case 1:
      return count(std::to_string(UsedRows), [&](const std::string &Row) {
        Pointer To = elementAt(Array, Row, "0");
        transfer("memcpy", To, {"ptr addrspace(1)", input()},
                 std::to_string(UsedColumns * Element.Bytes));
      });
    default:
      forEachWord(Array, [&](auto &P, auto Word) { storeInput(P, Word); });
    }
  }

  void loadOrStore() {
    Pointer P = anyElement();
    ElementType Type = Scalars[draw(std::size(Scalars))];
    if (!HasMixedTypes || Element.Bytes % Type.Bytes)
      Type = word();
    if (Type.Bytes < Element.Bytes)
      P = advance(P, Type.Name, index(Element.Bytes / Type.Bytes));
    if (draw(2))
      return storeInput(P, Type);
    std::string Old = value("load {0}, {1} {2}", Type.Name, P.Type, P.Name);
    if (Type.Name[0] == 'i' && draw(2))
      return line("store {0} {1}, {2} {3}", Type.Name,
                  value("add {0} {1}, 7", Type.Name, Old), P.Type, P.Name);
    mixIn(Old, Type);
  }

  void walkRow() {
    Pointer First = anyRow();
    Pointer End = advance(First, Element.Name, std::to_string(UsedColumns));
    const char *Type = First.Type.c_str();
    std::string Walker = variable(Type, First.Name);
    repeat([&] {
      Pointer Now{Type, get(Type, Walker)};
      mixIn(value("load {0}, {1} {2}", word().Name, Type, Now.Name), word());
      std::string Next = advance(Now, Element.Name, "1").Name;
      set(Type, Walker, Next);
      return value("icmp eq {0} {1}, {2}", Type, Next, End.Name);
    });
  }

  void appendToRow() {
    Pointer First = anyRow();
    std::string Length = variable("i32", "0");
    count(std::to_string(UsedColumns), [&](const std::string &) {
      sometimes([&] {
        std::string Now = get("i32", Length);
        storeInput(advance(First, Element.Name, Now), word());
        set("i32", Length, value("add i32 {0}, 1", Now));
      });
    });
  }

  /// An index that only the tests on the way keep within a row.
  void moveCursor() {
    Pointer First = anyRow();
    std::string Cursor = variable("i32", std::to_string(draw(UsedColumns)));
    count(value("add i32 %zero, 40"), [&](const std::string &) {
      std::string Now = get("i32", Cursor);
      storeInput(advance(First, Element.Name, Now), word());
      std::string Up = value("add i32 {0}, {1}", Now, 1 + draw(2));
      std::string Fits = value("icmp {0} i32 {1}, {2}", draw(2) ? "slt" : "ult",
                               Up, UsedColumns);
      set("i32", Cursor,
          value("select i1 {0}, i32 {1}, i32 {2}", Fits, Up,
                draw(2) ? Now : "0"));
      sometimes([&] {
        std::string Top = get("i32", Cursor);
        std::string Down =
            value("sext i1 {0} to i32", value("icmp ne i32 {0}, 0", Top));
        set("i32", Cursor, value("add i32 {0}, {1}", Top, Down));
      });
    });
  }

  /// An index that is kept in a third array.
  void followPermutation() {
    Variables.emplace_back(fresh("%m"), "[20 x i32]");
    Pointer Table{PrivatePointer, Variables.back().first};
    count("3", [&](const std::string &N) {
      set("i32", advance(Table, "i32", N).Name, index(UsedColumns));
    });
    std::string Column = get("i32", advance(Table, "i32", index(3)).Name);
    storeInput(advance(anyRow(), Element.Name, Column), word());
  }

  void transferPartOfRow() {
    Pointer Row = anyRow();
    std::string Bytes =
        value("mul i32 {0}, {1}", index(UsedColumns + 1), Element.Bytes);
    if (draw(2))
      return transfer("memset", Row, {"i8", "9"}, Bytes);
    transfer("memcpy", Row, {"ptr addrspace(1)", input()}, Bytes);
  }

  /// A use that keeps the array's bytes in order.
  void orderedUse() {
    Pointer P = anyRow();
    switch (draw(3)) {
    case 0:
      return line("call void @flip(ptr {0})", flat(P).Name);
    case 1:
      return line("store volatile i8 3, {0} {1}", P.Type, P.Name);
    default:
      transfer("memmove", P, anyRow(), index(UsedColumns * Element.Bytes));
    }
  }

  void statement(unsigned Depth) {
    auto Inner = [&] { statement(Depth - 1); };
    unsigned Kind = draw(15);
    if (Kind == 0 && Depth)
      return sometimes(Inner);
    if (Kind == 1 && Depth)
      return count(index(5), [&](const std::string &) { Inner(); });
    if (Kind == 2 && HasChoices)
      return walkRow();
    if (Kind == 3)
      return appendToRow();
    if (Kind == 4 && HasMixedTypes) {
      Pointer To = anyElement();
      return transfer("memmove", To, anyElement(),
                      std::to_string(Element.Bytes));
    }
    if (Kind == 5 && !draw(3))
      return orderedUse();
    if (Kind == 6)
      return moveCursor();
    if (Kind == 7)
      return followPermutation();
    if (Kind == 8)
      return transferPartOfRow();
    loadOrStore();
  }

  const ElementType Element = draw(9) ? Scalars[draw(8)] : Record;
  const bool IsFlat = draw(2), HasMixedTypes = draw(2), HasChoices = !draw(3),
             HasHiddenBounds = draw(2);
  const unsigned UsedRows = draw(2) ? 1 : 1 + draw(4),
                 UsedColumns = 1 + draw(UsedRows == 1 ? 16 : 6);
  const unsigned Rows = UsedRows + draw(2) * draw(5),
                 Columns = UsedColumns + draw(3) * draw(9);
  const std::string RowType = formatv("[{0} x {1}]", Columns, Element.Name);
  const std::string Whole =
      Rows == 1 ? RowType : formatv("[{0} x {1}]", Rows, RowType).str();

  std::vector<std::pair<std::string, std::string>> Variables = {
      {"%a", Whole}, {"%b", Whole}, {"%hash", "i32"}};
  std::string Body;
  unsigned Names = 0;
};

} // namespace

std::string drawArrayKernel(Dim3 Block) {
  return ArrayKernelWriter().write(Block);
}

} // namespace hone::test
