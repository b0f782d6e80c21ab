#include "kernels/Rtc.h"
#include <algorithm>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <hip/hiprtc.h>
#include <sstream>

namespace kernels {
namespace {

/// Makes the file's kernel a function that the generated one inlines.
constexpr const char *Prelude = R"(
template <int I, typename F> struct Parameter;
template <int I, typename... Ts> struct Parameter<I, void(Ts...)> {
  using Type = __type_pack_element<I, Ts...>;
};
#undef __global__
#define __global__ __device__ __forceinline__
)";

void writeSizes(std::ostream &OS, const char *Name, dim3 Sizes) {
  OS << "#undef " << Name << "\n#define " << Name << " dim3(" << Sizes.x << ','
     << Sizes.y << ',' << Sizes.z << ")\n";
}

/// Overwrites argument \p Index with its own value, a word at a time.
void writeConstants(std::ostream &OS, size_t Index,
                    const Launch::Argument &Argument,
                    const std::vector<void *> &Buffers) {
  for (size_t Offset = 0; Offset < Argument.Size; Offset += sizeof(void *)) {
    size_t Size = std::min(sizeof(void *), Argument.Size - Offset);
    void *Word = nullptr;
    std::memcpy(&Word, static_cast<char *>(Argument.Bytes) + Offset, Size);
    if (std::ranges::count(Buffers, Word) == 0)
      OS << "  { unsigned long Word = " << reinterpret_cast<uintptr_t>(Word)
         << "UL; __builtin_memcpy((char *)&A" << Index << " + " << Offset
         << ", &Word, " << Size << "); }\n";
  }
}

std::string sourceOf(const Workload &Work, const Launch &Known,
                     const std::vector<void *> &Buffers) {
  std::ostringstream Parameters, Constants, Call, Source;
  for (size_t I = 0; I < Known.Arguments.size(); ++I) {
    const char *Comma = I ? ", " : "";
    Parameters << Comma << "Parameter<" << I << ", decltype(" << Known.Spelling
               << ")>::Type "
               << (Known.Arguments[I].IsPointer ? "__restrict__ A" : "A") << I;
    writeConstants(Constants, I, Known.Arguments[I], Buffers);
    Call << Comma << 'A' << I;
  }
  dim3 Block = Known.Sizes.Block;
  Source << Prelude;
  writeSizes(Source, "blockDim", Block);
  writeSizes(Source, "gridDim", Known.Sizes.Grid);
  Source << "#include \"" << Work.File << "\"\n"
         << "extern \"C\" __attribute__((global)) __launch_bounds__("
         << Block.x * Block.y * Block.z << ") void " << Work.Name << "Rtc("
         << Parameters.str() << ") {\n"
         << Constants.str() << "  " << Known.Spelling << '(' << Call.str()
         << ");\n}\n";
  return Source.str();
}

/// Of this thread alone, since the runtime's other threads may spin.
double threadMilliseconds() {
  timespec Now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Now);
  return 1e3 * Now.tv_sec + 1e-6 * Now.tv_nsec;
}

void checkRtc(hiprtcResult Status) {
  if (Status != HIPRTC_SUCCESS)
    throw std::runtime_error(hiprtcGetErrorString(Status));
}

std::string fetch(hiprtcProgram Program, auto GetSize, auto Get) {
  size_t Size;
  checkRtc(GetSize(Program, &Size));
  std::string Bytes(Size, 0);
  checkRtc(Get(Program, Bytes.data()));
  return Bytes;
}

std::string compileSource(const std::string &Source,
                          const std::filesystem::path &Root) {
  hiprtcProgram Program;
  checkRtc(hiprtcCreateProgram(&Program, Source.c_str(), "constants.hip", 0,
                               nullptr, nullptr));
  std::string Include = "-I" + Root.string();
  const char *Flags[] = {"-O3", "-std=c++17", Include.c_str()};
  if (hiprtcCompileProgram(Program, std::size(Flags), Flags) != HIPRTC_SUCCESS)
    throw std::runtime_error(
        fetch(Program, hiprtcGetProgramLogSize, hiprtcGetProgramLog));
  std::string Code = fetch(Program, hiprtcGetCodeSize, hiprtcGetCode);
  checkRtc(hiprtcDestroyProgram(&Program));
  return Code;
}

} // namespace

RtcKernel compileWithConstants(const Workload &Work, const Launch &Known,
                               const std::vector<void *> &Buffers) {
  RtcKernel Result{nullptr, -threadMilliseconds()};
  std::string Code = compileSource(
      sourceOf(Work, Known, Buffers),
      std::filesystem::path(Work.File).parent_path().parent_path());
  Result.CompileMs += threadMilliseconds();
  hipModule_t Module;
  check(hipModuleLoadData(&Module, Code.data()));
  check(hipModuleGetFunction(&Result.Function, Module,
                             (Work.Name + std::string("Rtc")).c_str()));
  return Result;
}

} // namespace kernels
