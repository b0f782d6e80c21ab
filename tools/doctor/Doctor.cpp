// `hone doctor`: checks what Hone depends on, and says how to mend it.

#include "jit/session/Installation.h"
#include "runtime/core/Settings.h"
#include "tools/Command.h"
#include "tools/compile/Binary.h"
#include "tools/doctor/HardwareChecks.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <hip/hip_runtime_api.h>
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

/// What a check found; an error says what is wrong and what to do about it.
using Finding = Expected<std::string>;

Finding checkInstallation() {
  for (const std::string &Path : {pluginPath(), libraryPath(), workerPath()})
    if (!sys::fs::exists(Path))
      return failure("{0} is missing; install Hone again", Path);
  return formatv("{0} for LLVM {1}, in {2}", version(), LLVM_VERSION_STRING,
                 installedPath(""));
}

Finding checkCache(const Settings &Chosen) {
  const std::string &Folder = Chosen.CacheDir;
  if (Chosen.Cache == CacheUse::Off || Folder.empty())
    return "off, so each run compiles again";
  if (Chosen.Cache == CacheUse::ReadOnly)
    return Folder + " (read-only)";
  StringRef Existing = Folder;
  while (!Existing.empty() && !sys::fs::exists(Existing))
    Existing = Existing.rsplit('/').first;
  if (!sys::fs::is_directory(Existing + "/") ||
      !sys::fs::can_write(Existing + "/"))
    return failure("cannot write to {0}; set HONE_CACHE_DIR to another folder",
                   Folder);
  return Folder;
}

Finding explainNoGpu() {
  int Driver = open("/dev/kfd", O_RDWR | O_CLOEXEC);
  if (Driver < 0 && errno == ENOENT)
    return "none; programs can be built and inspected here, but not run";
  if (Driver < 0)
    return failure("cannot open /dev/kfd: {0}; join the group that owns it, "
                   "usually 'render'",
                   errnoAsErrorCode().message());
  close(Driver);
  return failure("HIP finds none; check HIP_VISIBLE_DEVICES and "
                 "ROCR_VISIBLE_DEVICES, and that ROCm supports the GPU");
}

/// The HIP library that programs on this machine would get.
class InstalledHip {
public:
  Finding load() {
    for (const char *Suffix : {"", ".7", ".6"})
      if (!Handle)
        Handle =
            dlopen((Twine("libamdhip64.so") + Suffix).str().c_str(), RTLD_LAZY);
    if (!Handle)
      return failure("{0}; add ROCm's lib folder to LD_LIBRARY_PATH",
                     dlerror());
    int Version = 0;
    std::ignore =
        find<decltype(hipRuntimeGetVersion)>("hipRuntimeGetVersion")(&Version);
    if (Version == 0)
      return "found";
    int Major = Version / 10000000, Minor = Version / 100000 % 100;
    if (std::pair(Major, Minor) < std::pair(6, 3))
      return failure("{0}.{1} is too old; use ROCm 6.3 or later", Major, Minor);
    return formatv("{0}.{1}", Major, Minor);
  }

  /// Also adds each GPU's target to \p Targets.
  Finding describeGpus(std::vector<std::string> &Targets) const {
    auto *Describe =
        find<decltype(hipGetDeviceProperties)>("hipGetDevicePropertiesR0600");
    std::vector<std::string> Names;
    for (hipDeviceProp_t Gpu;
         Describe && Describe(&Gpu, Targets.size()) == hipSuccess;) {
      Targets.emplace_back(Gpu.gcnArchName);
      Names.push_back(formatv("{0} ({1})", +Gpu.name, Targets.back()));
    }
    if (Names.empty())
      return explainNoGpu();
    return join(Names, ", ");
  }

private:
  template <typename F> F *find(const char *Name) const {
    return Handle ? reinterpret_cast<F *>(dlsym(Handle, Name)) : nullptr;
  }

  void *Handle = nullptr;
};

Finding checkBinary(StringRef Path, ArrayRef<std::string> Gpus) {
  auto Binary = HipBinary::open(Path);
  if (!Binary)
    return Binary.takeError();
  SetVector<StringRef> Targets;
  size_t Kernels = 0, Refused = 0;
  for (const CodeObject &Object : Binary->objects()) {
    auto Source = Object.snapshot();
    if (!Source)
      return inContext(Path + ", in the code object with " +
                           briefNameOf(Object.kernels().front().Name),
                       Source.takeError());
    Targets.insert(Object.processor());
    Kernels += Source->Kernels.size();
    Refused += count_if(Source->Kernels,
                        [](const KernelInfo &K) { return !K.Refusal.empty(); });
  }
  bool IsGeneric =
      any_of(Targets, [](auto T) { return T.contains("generic"); });
  for (StringRef Gpu : Gpus)
    if (StringRef Wanted = Gpu.split(':').first;
        !Targets.contains(Wanted) && !IsGeneric)
      return failure("{0} has no code for this GPU; build it with "
                     "--offload-arch={1}",
                     Path, Wanted);
  std::string Text = formatv("{0} has snapshots of {1} kernels, for {2}", Path,
                             Kernels, join(Targets, ", "));
  if (Refused)
    Text +=
        formatv("; {0} are left alone, and `hone inspect` says why", Refused);
  return Text;
}

class DoctorCommand : public Command {
  void define(CLI::App &App) override {
    App.add_option("binary", Path, "A program or library to check as well");
    App.footer("The output is meant to be pasted into a bug report.");
  }

  bool show(StringRef Subject, Finding Result) {
    bool IsGood = bool(Result);
    Problems += !IsGood;
    outs() << formatv("{0,-8}{1,-13}", IsGood ? "ok" : "PROBLEM", Subject)
           << (IsGood ? *Result : toString(Result.takeError())) << '\n';
    outs().flush();
    return IsGood;
  }

  Expected<int> run() override {
    bool IsInstalled = show("Hone", checkInstallation());
    Settings Chosen = Settings::fromEnvironment([&](const auto &One) {
      show("settings", One.IsError ? Finding(createStringError(One.Cause))
                                   : Finding(One.line()));
    });
    show("cache", checkCache(Chosen));
    InstalledHip Hip;
    std::vector<std::string> Gpus;
    if (show("HIP", Hip.load()))
      show("GPU", Hip.describeGpus(Gpus));
    if (!Path.empty())
      show("binary", checkBinary(Path, Gpus));
    if (SelfTest Test; show("compiler", Test.findCompiler()) && IsInstalled &&
                       show("self-test", Test.build(Gpus)) && !Gpus.empty())
      checkHardware(Test, [&](StringRef Subject, Finding Result) {
        show(Subject, std::move(Result));
      });
    return Problems ? 1 : 0;
  }

  std::string Path;
  unsigned Problems = 0;
};

RegisterCommand<DoctorCommand>
    RegisterDoctor("doctor", "Check the GPU, ROCm, the compiler and a binary");

} // namespace
} // namespace hone
