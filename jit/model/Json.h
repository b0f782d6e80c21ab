// JSON for plain structs, from one list of their members:
//
//   struct Range {
//     uint32_t Min, Max;
//     static void members(auto &Self, auto &&Visit) {
//       Visit("min", Self.Min);
//       Visit("max", Self.Max);
//     }
//   };
//
// A member that the text lacks keeps its default, so a stored format can grow.
// An enum is stored by name, and needs an `enumNames(E)` beside it.

#ifndef HONE_JIT_MODEL_JSON_H
#define HONE_JIT_MODEL_JSON_H

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include <array>
#include <concepts>

namespace hone {

template <typename T>
concept JsonStruct =
    requires(T &Value) { T::members(Value, [](const char *, auto &) {}); };

template <typename T>
concept NamedEnum = requires(T Value) { enumNames(Value); };

template <NamedEnum E> llvm::StringRef nameOf(E Value) {
  return enumNames(Value)[static_cast<size_t>(Value)];
}

template <NamedEnum E> std::optional<E> enumNamed(llvm::StringRef Name) {
  auto Names = enumNames(E());
  for (size_t I = 0; I < Names.size(); ++I)
    if (Name.equals_insensitive(Names[I]))
      return static_cast<E>(I);
  return std::nullopt;
}

namespace detail {
template <typename T>
concept Optional = requires(T Value) { Value.has_value(); };
template <typename T>
concept Sequence =
    requires(T Value) { Value[0]; } && !std::convertible_to<T, llvm::StringRef>;
} // namespace detail

/// Keys are sorted, so equal values give equal text.
template <typename T> void encode(const T &Value, llvm::json::OStream &Out) {
  if constexpr (JsonStruct<T>) {
    llvm::SmallVector<llvm::StringRef, 16> Keys;
    T::members(Value, [&](const char *Key, const auto &Member) {
      if constexpr (detail::Optional<decltype(Member)>)
        if (!Member)
          return;
      Keys.push_back(Key);
    });
    llvm::sort(Keys);
    Out.objectBegin();
    for (llvm::StringRef Next : Keys)
      T::members(Value, [&](const char *Key, const auto &Member) {
        if (Next != Key)
          return;
        Out.attributeBegin(Key);
        encode(Member, Out);
        Out.attributeEnd();
      });
    Out.objectEnd();
  } else if constexpr (NamedEnum<T>) {
    Out.value(nameOf(Value));
  } else if constexpr (detail::Optional<T>) {
    Value ? encode(*Value, Out) : Out.value(nullptr);
  } else if constexpr (detail::Sequence<T>) {
    Out.arrayBegin();
    for (const auto &Element : Value)
      encode(Element, Out);
    Out.arrayEnd();
  } else {
    Out.value(Value);
  }
}

template <typename T>
bool decode(const llvm::json::Value &Source, T &Value, llvm::json::Path Path) {
  auto Expect = [&](bool Good, llvm::StringLiteral Otherwise) {
    if (!Good)
      Path.report(Otherwise);
    return Good;
  };
  if constexpr (JsonStruct<T>) {
    const llvm::json::Object *Object = Source.getAsObject();
    bool Good = Expect(Object, "expected object");
    T::members(Value, [&](const char *Key, auto &Member) {
      if (const auto *Found = Good ? Object->get(Key) : nullptr)
        Good = decode(*Found, Member, Path.field(Key));
    });
    return Good;
  } else if constexpr (NamedEnum<T>) {
    auto Found = enumNamed<T>(Source.getAsString().value_or(""));
    Value = Found.value_or(Value);
    return Expect(Found.has_value(), "unknown name");
  } else if constexpr (detail::Optional<T>) {
    return Source.getAsNull() || decode(Source, Value.emplace(), Path);
  } else if constexpr (detail::Sequence<T>) {
    const llvm::json::Array *Array = Source.getAsArray();
    if constexpr (requires { Value.resize(0); })
      Value.resize(Array ? Array->size() : 0);
    bool Good = Expect(Array && Array->size() == Value.size(),
                       "expected array of another size");
    for (size_t I = 0; Good && I < Value.size(); ++I)
      Good = decode((*Array)[I], Value[I], Path.index(I));
    return Good;
  } else if constexpr (std::unsigned_integral<T> && !std::same_as<T, bool>) {
    auto Number = Source.getAsUINT64();
    Value = static_cast<T>(Number.value_or(0));
    return Expect(Number == Value, "expected unsigned integer in range");
  } else {
    return llvm::json::fromJSON(Source, Value, Path);
  }
}

/// One line, unless \p Indent is given.
template <typename T>
std::string toJsonText(const T &Value, unsigned Indent = 0) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  OS.SetBuffered();
  llvm::json::OStream Out(OS, Indent);
  encode(Value, Out);
  Out.flush();
  return Text;
}

/// json::parse, but refuses nesting that would overflow the stack.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef Text);

/// Hands \p Take the unparsed text of each member of an object (\p Open is '{')
/// or element of an array ('['). False if Take is, or if \p Text is no such
/// thing.
bool forEachJsonPart(
    llvm::StringRef Text, char Open,
    llvm::function_ref<bool(llvm::StringRef Key, llvm::StringRef Part)> Take);

namespace detail {
/// Each json::Object takes 4 KB, so a longer text is parsed part by part.
constexpr size_t MaxWholeJson = 16 << 10;

template <typename T>
bool decodeParts(llvm::StringRef Text, T &Value, llvm::json::Path Path) {
  bool Good = true; // Otherwise a part has reported its own error.
  auto Finish = [&](bool IsWellFormed) {
    if (Good && !IsWellFormed)
      Path.report("malformed or incomplete JSON");
    return Good && IsWellFormed;
  };
  if constexpr (JsonStruct<T>) {
    if (Text.size() > MaxWholeJson)
      return Finish(forEachJsonPart(Text, '{', [&](auto Name, auto Part) {
        T::members(Value, [&](const char *Key, auto &Member) {
          if (Name == Key)
            Good = decodeParts(Part, Member, Path.field(Key));
        });
        return Good;
      }));
  } else if constexpr (requires { Value.emplace_back(); }) {
    if (Text.size() > MaxWholeJson) {
      Value.clear();
      return Finish(forEachJsonPart(Text, '[', [&](auto, auto Part) {
        llvm::json::Path Place = Path.index(Value.size());
        return Good = decodeParts(Part, Value.emplace_back(), Place);
      }));
    }
  }
  auto Source = llvm::expectedToOptional(parseJson(Text));
  return Source ? decode(*Source, Value, Path) : Finish(false);
}
} // namespace detail

template <typename T> llvm::Expected<T> fromJsonText(llvm::StringRef Text) {
  llvm::json::Path::Root Root;
  T Value;
  if (detail::decodeParts(Text, Value, Root))
    return Value;
  // The parser can tell the line.
  if (Text.size() <= detail::MaxWholeJson)
    if (llvm::Error Problem = parseJson(Text).takeError())
      return Problem;
  return Root.getError();
}

} // namespace hone

#endif
