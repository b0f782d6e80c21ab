#include "tests/runtime/Harness.h"
#include "jit/session/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hone::test {

/// The sanitizer campaigns name another build of the library, and its runtime.
static std::string libraryUnderTest() {
  const char *Other = getenv("HONE_TEST_LIBRARY");
  return Other ? Other : HONE_BINARY_DIR "/lib/libhone.so";
}

bool Ran::isRight() const {
  return Status == 0 && StringRef(Out).ends_with("right\n");
}

KernelReport Ran::kernel(StringRef Name) const {
  auto Found =
      find_if(Written.Kernels, [&](auto &K) { return K.Name == Name; });
  return Found == Written.Kernels.end() ? KernelReport() : *Found;
}

double Ran::figure(const Twine &Name) const {
  double Value = NAN;
  for (StringRef Line : split(Out, '\n'))
    if (Line.consume_front((Name + " ").str()))
      Line.getAsDouble(Value);
  return Value;
}

std::string Site::preload() const {
  return join_items(":", StringRef(getenv("HONE_TEST_SANITIZER")),
                    HasOwnWorker ? Home / "lib/libhone.so"
                                 : libraryUnderTest());
}

Ran Site::run(Words Scenario, const Words &More, const Words &Simulator) {
  std::string ReportPath = Home / "report.json", Preload = preload();
  std::ignore = sys::fs::remove(ReportPath);
  Words Variables = {"HONE_CACHE_DIR=" + cache(), "HONE_REPORT=" + ReportPath};
  append_range(Variables, concat<const std::string>(Environment, More));
  if (any_of(Variables, [](StringRef V) { return V.starts_with("SHIM="); }))
    Preload += ":" HONE_BINARY_DIR "/tests/libruntime-shim.so";
  if (!StringRef(Scenario[0]).contains('/'))
    Scenario[0] = program("runtime-" + Scenario[0]);
  Variables.insert(Variables.begin(), "LD_PRELOAD=" + Preload);

  Ran Result{runSimulated(Scenario, Variables, Simulator), {}};
  consumeError(
      fromJsonText<Report>(readFile(ReportPath)).moveInto(Result.Written));
  return Result;
}

void Site::wrapWorker(StringRef Script) {
  const ExitOnError Check("test support: ");
  for (const char *Name : {"bin", "lib"})
    Check(errorCodeToError(sys::fs::create_directory(Home / Name)));
  Check(errorCodeToError(
      sys::fs::copy_file(libraryUnderTest(), Home / "lib/libhone.so")));
  std::string Worker = Home / "bin/hone-worker";
  writeFile(Worker, ("#!/bin/sh\nWORKER='" + tool("hone-worker") + "'\n" +
                     Script + "\n")
                        .str());
  Check(errorCodeToError(sys::fs::setPermissions(Worker, sys::fs::owner_all)));
  HasOwnWorker = true;
}

Words Site::cacheFiles(StringRef Suffix) const {
  Words Paths = listFiles(cache(), Suffix);
  for (std::string &Path : Paths)
    Path.insert(0, cache() + "/");
  return Paths;
}

} // namespace hone::test
