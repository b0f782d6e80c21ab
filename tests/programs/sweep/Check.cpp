#include "tests/programs/sweep/Check.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace hone::test {

void checkSweep(ArrayRef<unsigned> Numbers, const Build &How, bool Merged,
                Tally &Found) {
  Folder Scratch;
  Words Launcher = {program("sweep-launcher"),
                    program(Twine("sweep") + How.flag() + ".co")};
  for (unsigned Number : Numbers)
    Launcher.push_back(utostr(Number));
  if (Merged)
    Launcher.emplace_back("--merged");
  if (How.Flags != FloatFlags::Default)
    Launcher.emplace_back("--other-rounding");
  auto Note = [&](const Twine &Fault) {
    Found.Faults.push_back(
        (How.name() + (Merged ? " merged: " : ": ") + Fault).str());
  };
  auto Run = [&](const char *Mode) {
    Words Line = {tool("hone-sim"), "--skew-approx", "--gpu", How.Gpu, "--"};
    append_range(Line, Launcher);
    Outcome Result = run(
        Line,
        {"LD_PRELOAD=" + tool("../lib/libhone.so"),
         "HONE_MODE=" + std::string(Mode), "HONE_CACHE=off", "HONE_CHECKED=0",
         Merged ? "HONE_PASSES=+merge-threads" : "HONE_PASSES=-retile",
         "HONE_REPORT=" + Scratch / Mode});
    if (Result.Status != 0)
      Note(Twine("the launcher failed in mode ") + Mode + ": " + Result.Err);
    return Result.Out;
  };

  std::string Off = Run("off"), On = Run("eager");
  StringSet<> OffLines;
  for (StringRef Line : split(Off, '\n')) {
    OffLines.insert(Line);
    if (Line.starts_with("wrong"))
      Note("with Hone off, " + Line);
  }
  for (StringRef Line : split(On, '\n'))
    if (!OffLines.contains(Line))
      Note("only with Hone on, " + Line);

  auto Whole = fromJsonText<Report>(readFile(Scratch / "eager"));
  if (!Whole)
    return Note(toString(Whole.takeError()));
  for (const KernelReport &Kernel : Whole->Kernels)
    Found.add(Kernel.Name, Kernel);
}

} // namespace hone::test
