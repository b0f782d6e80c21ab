#include "runtime/core/Settings.h"
#include "jit/model/Support.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

/// Drops what a job script or an editor leaves around a value.
StringRef cleanValue(StringRef Text) {
  Text = Text.trim();
  if (Text.size() >= 2 && Text.front() == Text.back() &&
      StringRef("\"'").contains(Text.front()))
    return Text.drop_front().drop_back().trim();
  return Text;
}

std::optional<bool> parseSwitch(StringRef Text) {
  std::string Word = Text.lower();
  if (is_contained({"1", "true", "on", "yes"}, Word))
    return true;
  if (is_contained({"0", "false", "off", "no"}, Word))
    return false;
  return std::nullopt;
}

/// \p On and \p Off are what "true" and "false" mean.
template <NamedEnum E> auto choiceOf(E On, E Off) {
  return [=](StringRef Text) -> Expected<E> {
    std::string Word = Text.str();
    std::replace(Word.begin(), Word.end(), '_', '-');
    if (auto Named = enumNamed<E>(Word))
      return *Named;
    if (auto Switch = parseSwitch(Text))
      return *Switch ? On : Off;
    return failure("expected one of {0}", join(enumNames(On), ", "));
  };
}

Expected<LogLevel> parseLogLevel(StringRef Text) {
  if (unsigned Level; to_integer(Text, Level, 10) && Level > 1)
    return LogLevel::Debug;
  if (Text.equals_insensitive("warning"))
    return LogLevel::Warn;
  return choiceOf(LogLevel::Info, LogLevel::Quiet)(Text);
}

Expected<CacheUse> parseCacheUse(StringRef Text) {
  if (Text.equals_insensitive("readonly"))
    return CacheUse::ReadOnly;
  return choiceOf(CacheUse::On, CacheUse::Off)(Text);
}

Expected<bool> parseFlag(StringRef Text) {
  if (auto Switch = parseSwitch(Text))
    return *Switch;
  return failure("expected true or false");
}

auto countUpTo(uint64_t Most, StringRef Unit = "") {
  return [=](StringRef Text) -> Expected<uint64_t> {
    Text.consume_back_insensitive(Unit);
    if (uint64_t N; to_integer(Text.rtrim(), N, 10) && N >= 1 && N <= Most)
      return N;
    return failure("expected a whole number from 1 to {0}", Most);
  };
}

/// Reads a list such as "-retile, +copy-tables".
Expected<Tuning> parsePasses(StringRef Text) {
  constexpr bool Optional = true, Required = false;
  static constexpr std::pair<StringLiteral, bool> Registry[] = {
#define HONE_PASS(NAME, FUNCTION, STAGE, NEED) {NAME, NEED},
#include "jit/passes/Passes.def"
  };
  SmallVector<StringRef> Words;
  SplitString(Text, Words, ",; \t\r\n");
  Tuning Chosen;
  for (StringRef Word : Words) {
    bool IsForced = Word.consume_front("+");
    if (!IsForced && !Word.consume_front("-"))
      return failure("write -{0} to skip that pass, or +{0} to force it", Word);
    std::string Name = Word.lower();
    std::replace(Name.begin(), Name.end(), '_', '-');
    if (none_of(Registry,
                [&](auto &Pass) { return Pass.first == Name && Pass.second; }))
      return failure("'{0}' is no optional pass; optimizer.md lists them",
                     Word);
    (IsForced ? Chosen.ForcedPasses : Chosen.SkippedPasses).push_back(Name);
  }
  return Chosen;
}

/// Absolute, since the application may change its directory.
Expected<std::string> parsePath(StringRef Text) {
  SmallString<256> Path;
  sys::fs::expand_tilde(Text, Path);
  if (std::error_code Code = sys::fs::make_absolute(Path))
    return errorCodeToError(Code);
  return Path.str().str();
}

/// Those that `hone run`, ./dev and the tests set or read.
bool isToolVariable(StringRef Name) {
  return Name.starts_with("HONE_TEST_") ||
         is_contained({"HONE_RUN_CHANNEL", "HONE_TOOLCHAIN", "HONE_BUILD_DIR",
                       "HONE_LONG_TESTS", "HONE_FUZZ"},
                      Name);
}

void findUnknown(ArrayRef<StringRef> Known, Settings::Complain Warn) {
  constexpr StringLiteral Prefix = "HONE_";
  for (char **Entry = environ; Entry && *Entry; ++Entry) {
    auto [Name, Value] = StringRef(*Entry).split('=');
    if (!Name.starts_with_insensitive(Prefix) || Value.empty() ||
        is_contained(Known, Name) || isToolVariable(Name))
      continue;
    auto Distance = [&](StringRef To) {
      return Name.edit_distance_insensitive(To);
    };
    StringRef Nearest = *min_element(Known, [&](StringRef A, StringRef B) {
      return Distance(A) < Distance(B);
    });
    bool IsMisspelt =
        Distance(Nearest) <= (Nearest.size() - Prefix.size() + 2) / 4 ||
        any_of(Known, [&](StringRef One) {
          return Name.starts_with((One + "_").str());
        });
    std::string Hint =
        IsMisspelt ? "the nearest is " + Nearest.str()
                   : "HONE_MODE=off turns Hone off; settings.md has the rest";
    Warn({(Name + " is no setting (" + Hint + ")").str(), "it is ignored",
          IsMisspelt});
  }
}

std::string xdgFolder(const char *Variable, StringRef InHome, StringRef Name) {
  if (StringRef Base = getenv(Variable); sys::path::is_absolute(Base))
    return (Base + "/" + Name).str();
  SmallString<256> Home;
  if (!sys::path::home_directory(Home) || Home.empty())
    return "";
  return (Home + "/" + InHome + "/" + Name).str();
}

} // namespace

Expected<uint64_t> parseByteSize(StringRef Text) {
  std::string Lower = Text.trim().lower();
  StringRef Number = StringRef(Lower).take_while(
      [](char C) { return isDigit(C) || C == '.'; });
  StringRef Unit = StringRef(Lower).substr(Number.size()).trim();
  std::ignore = Unit.consume_back("ib") || Unit.consume_back("b");
  size_t Power = Unit.empty() ? 0 : StringRef(" kmgt").find(Unit);
  double Value;
  if (Unit.size() > 1 || Power == StringRef::npos || Number.empty() ||
      Number.getAsDouble(Value) || Value * (1ULL << 10 * Power) > 0x1p60)
    return failure("expected a size such as 500M or 2G");
  if (Number.size() == Lower.size() && Value > 0 && Value < 65536)
    return failure("it needs a unit, as in {0}M or {0}G", Number);
  return uint64_t(Value * (1ULL << 10 * Power));
}

Settings Settings::fromEnvironment(Complain Warn) {
  SmallVector<StringRef> Known;
  auto Read = [&](const char *Name, auto &Value, auto Parse,
                  const char *Instead = "using the default") {
    Known.push_back(Name);
    StringRef Text = cleanValue(getenv(Name));
    Error Problem =
        Text.empty() ? Error::success() : Parse(Text).moveInto(Value);
    if (!Problem)
      return true;
    Warn({formatv("wrong value '{0}' for {1}: {2}", Text, Name,
                  toString(std::move(Problem))),
          Instead});
    return false;
  };
  Settings S;
  S.CacheDir = xdgFolder("XDG_CACHE_HOME", ".cache", "hone");
  S.TuningDir = xdgFolder("XDG_DATA_HOME", ".local/share", "hone/tuning");
  Read("HONE_MODE", S.Use, choiceOf(Mode::Auto, Mode::Off));
  // It may have been meant to keep a kernel from a wrong variant.
  if (!Read("HONE_KERNELS", S.Kernels, KernelFilter::parse,
            "no kernel is specialized"))
    S.Kernels = cantFail(KernelFilter::parse("-*"));
  Read("HONE_LOG", S.Log, parseLogLevel);
  Read("HONE_REPORT", S.Report, parsePath);
  Read("HONE_TRACE", S.Trace, parsePath);
  Read("HONE_RECORD", S.Record, parsePath);
  Read("HONE_CACHE", S.Cache, parseCacheUse);
  Read("HONE_CACHE_DIR", S.CacheDir, parsePath);
  Read("HONE_CACHE_SIZE", S.CacheBytes, parseByteSize);
  Read("HONE_TUNING_DIR", S.TuningDir, parsePath);
  Read("HONE_HOT_LAUNCHES", S.HotLaunches, countUpTo(1'000'000'000));
  Read("HONE_HOT_MS", S.HotMs, countUpTo(1'000'000'000, "ms"));
  Read("HONE_EXACT_VARIANTS", S.ExactVariants, countUpTo(16));
  Read("HONE_TRIALS", S.Trials, parseFlag);
  Read("HONE_FUSION", S.Fuses, parseFlag);
  Read("HONE_RTC", S.Rtc, parseFlag);
  Read("HONE_VERIFY", S.Checks, choiceOf(Verify::On, Verify::Off));
  Read("HONE_COMPILE_SECONDS", S.Limits.Seconds, countUpTo(86'400, "s"));
  Read("HONE_COMPILE_MEMORY", S.Limits.MemoryBytes, parseByteSize);
  Read("HONE_CHECKED", S.Options.Checked, parseFlag);
  Read("HONE_PASSES", S.Passes, parsePasses);
  findUnknown(Known, Warn);
  return S;
}

Expected<Settings> Settings::fromEnvironment() {
  std::string Wrong;
  Settings S = fromEnvironment([&](const Complaint &One) {
    if (One.IsError)
      Wrong = One.Cause;
    else
      errs() << "hone: " << One.line() << '\n';
  });
  if (!Wrong.empty())
    return createStringError(Wrong);
  return S;
}

} // namespace hone
