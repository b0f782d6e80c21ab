#include "tests/support/Command.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include <sys/resource.h>

using namespace llvm;

namespace hone::test {

static const ExitOnError Check("test support: ");

std::string tool(const Twine &Name) {
  return (HONE_BINARY_DIR "/bin/" + Name).str();
}

std::string program(const Twine &Name) {
  return (HONE_BINARY_DIR "/programs/" + Name).str();
}

std::string readFile(const Twine &Path) {
  auto Buffer = MemoryBuffer::getFile(Path);
  return Buffer ? (*Buffer)->getBuffer().str() : "";
}

void writeFile(const Twine &Path, StringRef Contents) {
  Check(writeToOutput(Path.str(), [&](raw_ostream &OS) {
    OS << Contents;
    return Error::success();
  }));
}

Folder::Folder() {
  SmallString<128> Made;
  Check(errorCodeToError(sys::fs::createUniqueDirectory("hone-test", Made)));
  Path = Made.str();
}

Folder::~Folder() { std::ignore = sys::fs::remove_directories(Path); }

std::string Folder::operator/(const Twine &Name) const {
  return (Path + "/" + Name).str();
}

uint64_t Outcome::total(StringRef Kernel, StringRef Field) const {
  uint64_t Sum = 0;
  for (const json::Object &Dispatch : Dispatches)
    if (Dispatch.getString("kernel")->contains(Kernel))
      Sum += Dispatch.getInteger(Field).value();
  return Sum;
}

/// Debian builds HSA 7 with its assertions, and it then prints these on the
/// simulator, with or without Hone.
static std::string withoutNotesOfHsa(StringRef Text) {
  std::string Kept;
  while (!Text.empty()) {
    StringRef Line = Text.take_front(Text.split('\n').first.size() + 1);
    Text = Text.drop_front(Line.size());
    if (!Line.ends_with(" time stamps may be invalid.\n") &&
        !Line.starts_with(
            "Warning: Resource leak detected by SharedSignalPool"))
      Kept += Line;
  }
  return Kept;
}

Outcome run(const Words &Command, const Words &Environment) {
  constexpr unsigned TimeoutSeconds = 280;
  Folder Scratch;
  Words Line = {"env", "HONE_CACHE_DIR=" + Scratch / "cache",
                "HONE_TUNING_DIR=" + Scratch / "tuning", "HONE_CHECKED=1",
                "HONE_VERIFY=off"};
  append_range(Line, Environment);
  append_range(Line, Command);
  std::string Out = Scratch / "out", Err = Scratch / "err";
  int Status = sys::ExecuteAndWait(
      "/usr/bin/env", SmallVector<StringRef>(Line.begin(), Line.end()),
      std::nullopt, {StringRef(""), StringRef(Out), StringRef(Err)},
      TimeoutSeconds);
  return {Status, readFile(Out), withoutNotesOfHsa(readFile(Err)), {}};
}

Outcome runSimulated(const Words &Command, const Words &Environment,
                     const Words &Options) {
  Folder Scratch;
  Words Line = {tool("hone-sim"), "--stats", Scratch / "stats"};
  append_range(Line, Options);
  Line.emplace_back("--");
  append_range(Line, Command);
  Outcome Result = run(Line, Environment);
  std::string Stats = readFile(Scratch / "stats");
  for (StringRef Text : split(Stats, '\n'))
    if (!Text.empty())
      Result.Dispatches.push_back(*Check(json::parse(Text)).getAsObject());
  return Result;
}

double childSeconds() {
  rusage Usage;
  getrusage(RUSAGE_CHILDREN, &Usage);
  return Usage.ru_utime.tv_sec + Usage.ru_stime.tv_sec +
         1e-6 * (Usage.ru_utime.tv_usec + Usage.ru_stime.tv_usec);
}

} // namespace hone::test
