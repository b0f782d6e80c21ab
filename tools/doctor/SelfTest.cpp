#include "tools/doctor/SelfTest.h"
#include "jit/model/Support.h"
#include "jit/session/Installation.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include <SelfTestSource.h>

using namespace llvm;

namespace hone {

static Expected<std::string> contentsOf(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return createFileError(Path, Buffer.getError());
  return (*Buffer)->getBuffer().str();
}

SelfTest::~SelfTest() {
  if (!Folder.empty())
    std::ignore = sys::fs::remove_directories(Folder);
}

std::string SelfTest::pathOf(StringRef Name) const {
  return (Folder + "/" + Name).str();
}

Expected<std::string> SelfTest::execute(ArrayRef<StringRef> Line) {
  constexpr unsigned TimeoutSeconds = 120;
  std::string Log = pathOf("log"), Cause;
  std::ignore = sys::fs::remove(Log);
  int Status =
      sys::ExecuteAndWait(Line.front(), Line, std::nullopt,
                          {StringRef(""), StringRef(Log), StringRef(Log)},
                          TimeoutSeconds, 0, &Cause);
  auto Output = contentsOf(Log);
  if (Output && Status != 0)
    return failure("`{0}` failed: {1}{2}", join(Line, " "), Cause,
                   StringRef(*Output).trim());
  return Output;
}

Expected<std::string> SelfTest::findCompiler() {
  if (auto Code = sys::fs::createUniqueDirectory("hone-doctor", Folder)) {
    Folder.clear();
    return failure("cannot make a temporary folder: {0}; check TMPDIR",
                   Code.message());
  }
  std::string Rocm = sys::Process::GetEnv("ROCM_PATH").value_or("/opt/rocm");
  auto Found = sys::findProgramByName("hipcc");
  if (!Found)
    Found = sys::findProgramByName("hipcc", {Rocm + "/bin"});
  if (!Found)
    return failure("hipcc was not found; add ROCm's bin folder to PATH");
  Compiler = *Found;
  auto Banner = execute({Compiler, "--version"});
  if (!Banner)
    return Banner;
  StringRef Version = StringRef(*Banner).split("clang version ").second;
  Version = Version.take_until(isSpace);
  if (Version.split('.').first != utostr(LLVM_VERSION_MAJOR))
    return failure("{0} is clang '{1}', but the plugin is for {2}; put the "
                   "matching ROCm first on PATH, or build Hone with this one",
                   Compiler, Version, LLVM_VERSION_MAJOR);
  return formatv("{0}, clang {1}", Compiler, Version);
}

Expected<std::string> SelfTest::build(ArrayRef<std::string> Gpus) {
  std::string Source = pathOf("test.hip"), Program = pathOf("test");
  SetVector<StringRef> Targets;
  for (StringRef Gpu : Gpus)
    Targets.insert(Gpu.split(':').first);
  if (Gpus.empty())
    Targets.insert("gfx942");
  if (auto Code = sys::writeFileWithEncoding(Source, SelfTestSource))
    return createFileError(Source, Code);
  std::string Plugin = "-fpass-plugin=" + pluginPath();
  std::vector<std::string> Options;
  for (StringRef Target : Targets)
    Options.push_back(("--offload-arch=" + Target).str());
  SmallVector<StringRef> Line = {Compiler, "-std=c++17", "-O3", Plugin,
                                 Source,   "-ldl",       "-o",  Program};
  append_range(Line, Options);
  HONE_TRY(execute(Line).takeError());
  if (!Gpus.empty())
    return "built a program for " + join(Targets, ", ");
  HONE_TRY(hone({"compile", Program, "timed", "arg1=7"}).takeError());
  return "built a program and compiled a variant, for " + join(Targets, ", ");
}

Expected<std::string> SelfTest::hone(ArrayRef<StringRef> Arguments,
                                     bool Verifies) {
  std::string Hone = installedPath("bin/hone");
  std::string Cache = "HONE_CACHE_DIR=" + pathOf("cache");
  std::string Tuning = "HONE_TUNING_DIR=" + pathOf("tuning");
  SmallVector<StringRef> Line = {"/usr/bin/env",
                                 Cache,
                                 Tuning,
                                 "HONE_CACHE=on",
                                 "HONE_KERNELS=*",
                                 "HONE_TRIALS=on",
                                 Verifies ? "HONE_VERIFY=on"
                                          : "HONE_VERIFY=off",
                                 "HONE_HOT_LAUNCHES=2",
                                 Hone};
  append_range(Line, Arguments);
  return execute(Line);
}

std::string SelfTest::lastOutput() const {
  return expectedToOptional(contentsOf(pathOf("log"))).value_or("");
}

} // namespace hone
