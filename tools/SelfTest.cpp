#include "tools/SelfTest.h"
#include "jit/model/Support.h"
#include "jit/session/Installation.h"
#include "runtime/core/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace hone {

/// Uses a private array, a device variable and the launch's hidden arguments.
constexpr StringLiteral SelfTestSource = R"(
#include <hip/hip_runtime.h>
#include <cstdio>
constexpr int Count = 1 << 16;
__device__ int Results[Count];
__host__ __device__ int answer(int Index, int Size) {
  int Table[100];
  for (int I = 0; I < Size; ++I)
    Table[I] = Index / (I + 1);
  return Table[Index % Size];
}
__global__ void selfTest(int Size) {
  for (int I = blockIdx.x * blockDim.x + threadIdx.x; I < Count;
       I += gridDim.x * blockDim.x)
    Results[I] = answer(I, Size);
}
int main() {
  static int Copy[Count];
  selfTest<<<Count / 256, 256>>>(7);
  if (hipError_t Status = hipMemcpyFromSymbol(Copy, Results, sizeof(Copy)))
    return std::puts(hipGetErrorString(Status)), 1;
  for (int I = 0; I < Count; ++I)
    if (Copy[I] != answer(I, 7))
      return std::printf("result %d is wrong\n", I), 1;
}
)";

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

Expected<std::string> SelfTest::run(ArrayRef<std::string> Gpus) {
  std::string Source = pathOf("test.hip"), Program = pathOf("test");
  std::string Hone = installedPath("bin/hone"), Target = "gfx942";
  if (!Gpus.empty())
    Target = StringRef(Gpus.front()).split(':').first;
  if (auto Code = sys::writeFileWithEncoding(Source, SelfTestSource))
    return createFileError(Source, Code);
  if (auto Built =
          execute({Compiler, "-O3", "--offload-arch=" + Target,
                   "-fpass-plugin=" + pluginPath(), Source, "-o", Program});
      !Built)
    return Built;
  if (Gpus.empty()) {
    auto Made = execute({Hone, "compile", Program, "selfTest", "arg0=7"});
    if (!Made)
      return Made;
    return "built a program and compiled a variant, for " + Target;
  }

  std::string ReportPath = pathOf("report.json"), Text;
  if (auto Ran = execute({"/usr/bin/env", "HONE_CACHE=off", "HONE_KERNELS=*",
                          Hone, "run", "--mode", "eager", "--report",
                          ReportPath, "--", Program});
      !Ran)
    return Ran;
  Report Outcome;
  if (Error Problem = contentsOf(ReportPath).moveInto(Text))
    return Problem;
  if (Error Problem = fromJsonText<Report>(Text).moveInto(Outcome))
    return Problem;
  if (Outcome.Kernels.empty())
    return failure("Hone saw no launch; is HIP linked statically?");
  if (const KernelReport &Kernel = Outcome.Kernels[0]; !Kernel.Reason.empty())
    return failure("no variant ran: {0}", Kernel.Reason);
  return "a variant ran on " + Target + ", with right results";
}

} // namespace hone
