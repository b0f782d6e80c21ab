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

#ifndef HONE_JIT_MODEL_RECORD_H
#define HONE_JIT_MODEL_RECORD_H

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include <array>
#include <concepts>

namespace hone {

template <typename T>
concept Record =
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

template <typename T> llvm::json::Value encode(const T &Value) {
  if constexpr (Record<T>) {
    llvm::json::Object Object;
    T::members(Value, [&](const char *Key, const auto &Member) {
      if (auto Encoded = encode(Member); !Encoded.getAsNull())
        Object[Key] = std::move(Encoded);
    });
    return Object;
  } else if constexpr (NamedEnum<T>) {
    return nameOf(Value);
  } else if constexpr (detail::Optional<T>) {
    return Value ? encode(*Value) : nullptr;
  } else if constexpr (detail::Sequence<T>) {
    llvm::json::Array Array;
    for (const auto &Element : Value)
      Array.push_back(encode(Element));
    return Array;
  } else {
    return Value;
  }
}

template <typename T>
bool decode(const llvm::json::Value &Source, T &Value, llvm::json::Path Path) {
  auto Expect = [&](bool Good, llvm::StringLiteral Otherwise) {
    if (!Good)
      Path.report(Otherwise);
    return Good;
  };
  if constexpr (Record<T>) {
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

/// One line of JSON, with sorted keys: equal values give equal text.
template <typename T> std::string toJsonText(const T &Value) {
  return llvm::formatv("{0}", encode(Value));
}

/// json::parse, but refuses nesting that would overflow the stack.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef Text);

template <typename T> llvm::Expected<T> fromJsonText(llvm::StringRef Text) {
  auto Source = parseJson(Text);
  if (!Source)
    return Source.takeError();
  llvm::json::Path::Root Root;
  T Value;
  if (!decode(*Source, Value, Root))
    return Root.getError();
  return Value;
}

} // namespace hone

#endif
