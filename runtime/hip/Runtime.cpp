#include "runtime/hip/Runtime.h"
#include "jit/session/Files.h"
#include "jit/session/Installation.h"
#include "runtime/core/Collector.h"
#include "runtime/hip/entries/DispatchTable.h"
#include "runtime/hip/launch/LaunchRecorder.h"
#include "runtime/record/Trace.h"
#include "llvm/Support/Path.h"
#include <dlfcn.h>
#include <unistd.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {
namespace {

void printLine(const Twine &Line) {
  std::string Text = ("hone: " + Line).str();
  std::replace_if(Text.begin(), Text.end(), iscntrl, ' ');
  std::ignore = writeAll(STDERR_FILENO, Text + "\n");
}

Settings readSettings() {
  std::vector<std::string> Warnings;
  Settings Set = Settings::fromEnvironment(
      [&](const Settings::Complaint &One) { Warnings.push_back(One.line()); });
  if (Set.Log != LogLevel::Quiet)
    for (const std::string &Line : Warnings)
      printLine(Line);
  return Set;
}

/// For what all ranks of a job would say.
LogLevel levelForJob() {
  return launcherRank().value_or(0) ? LogLevel::Info : LogLevel::Warn;
}

/// The installation is found now: later the application may have changed its
/// directory, and the search takes the dynamic loader's lock.
__attribute__((constructor)) void onLoad() {
  installedPath("");
  Dl_info First;
  if (dladdr(dlsym(RTLD_DEFAULT, "hipLaunchKernel"), &First) &&
      sys::path::filename(First.dli_fname).starts_with("libamdhip64"))
    Runtime::get().log(LogLevel::Warn, "",
                       "HIP was loaded first, so launches pass Hone by; link "
                       "-lhone before -lamdhip64, or use `hone run`");
}

/// For a program that launched nothing.
__attribute__((destructor)) void onUnload() { Runtime::finish(); }

} // namespace

Runtime::Runtime()
    : Set(readSettings()),
      Recording(Set.Record.empty() ? nullptr : new LaunchRecorder(*this)),
      Timeline(Set.Trace.empty() ? nullptr : new Trace),
      Home("hone", [this] { prepareHomeThread(); }),
      Cache(Set.Cache == CacheUse::Off ? "" : Set.CacheDir, Set.CacheBytes,
            Set.Cache == CacheUse::ReadOnly),
      Jit(Home, Modules, Cache, Set.Limits,
          [this](Error Problem) { warnOfCache(std::move(Problem)); }),
      IsActive(Set.Use != Mode::Off), Birth(std::chrono::steady_clock::now()) {}

Runtime &Runtime::get() {
  static Runtime *const Only = Instance = new Runtime();
  // No thread waits for this, which needs the dynamic loader's lock.
  if (Only->IsActive && !Only->HasHooks.exchange(true) &&
      !hookDispatchTable()) {
    Only->IsActive = false;
    Only->log(LogLevel::Warn, "",
              "this HIP's dispatch table was not found, so calls could go "
              "unseen; all kernels run as they were built");
  }
  return *Only;
}

/// A child that is forked before this may use HIP, and Hone, as its own.
void Runtime::start() {
  std::call_once(Started, [this] {
    Hot.emplace(Cache, program_invocation_short_name);
    // HIP is torn down by destructors that it has registered by now.
    std::atexit(finish);
    pthread_atfork(nullptr, nullptr, [] {
      Runtime &Hone = *Instance;
      Hone.IsActive = false;
      Hone.IsFinished = true;
      Hone.Jit.abandon();
    });
  });
}

void Runtime::finish() {
  Runtime *Hone = Instance;
  if (!Hone || Hone->IsFinished.exchange(true))
    return;
  Hone->IsActive = false;
  Hone->lingerForCompiles();
  Hone->Home.stop();
  Hone->Jit.stop();
  Hone->Changed.notify_all();
  if (Hone->Hot)
    Hone->warnOfCache(Hone->Hot->save());
  Hone->warnOfIdleExclusions();
  Hone->publishReport();
}

/// A user who misspells a name would go on believing that it is excluded.
void Runtime::warnOfIdleExclusions() {
  if (!Set.Kernels.hasExclusions())
    return;
  Report Own = report();
  auto Symbols = to_vector_of<StringRef>(
      map_range(Own.Kernels, std::mem_fn(&KernelReport::Symbol)));
  if (!Symbols.empty())
    for (StringRef Glob : Set.Kernels.idleExclusions(Symbols))
      log(levelForJob(), "",
          "HONE_KERNELS excludes '" + Glob +
              "', but no kernel of that name was launched");
}

/// A short program would otherwise never get to keep its variants. Only new
/// requests count, so a compile that takes longer is waited for in one run
/// only.
void Runtime::lingerForCompiles() {
  constexpr std::chrono::steady_clock::duration Longest = 500ms;
  std::unique_lock Held(Lock);
  if (HasNewRequests && Set.Cache == CacheUse::On && !HasWarnedOfCache)
    Changed.wait_for(
        Held, std::min(Longest, std::chrono::steady_clock::now() - Birth),
        [&] { return !Pending; });
}

void Runtime::prepareHomeThread() {
  hipStreamCaptureMode Capture = hipStreamCaptureModeRelaxed;
  std::ignore = hip().hipThreadExchangeStreamCaptureMode(&Capture);
  // Also ahead of the destructors that HIP's first launches have registered.
  std::atexit(finish);
  std::lock_guard Held(Lock);
  IsHomeReady = true;
  Changed.notify_all();
}

bool Runtime::awaitHomeThread() {
  std::unique_lock Held(Lock);
  if (!HasWaitedForHome)
    Changed.wait_for(Held, 3s, [&] { return IsHomeReady; });
  HasWaitedForHome = true;
  return IsHomeReady && IsActive;
}

int Runtime::askDevice(hipStream_t Stream) {
  if (int Count = 0; !DeviceCount) {
    if (hip().hipGetDeviceCount(&Count) != hipSuccess || !Count)
      return -1;
    DeviceCount = Count;
  }
  return hip().hipGetStreamDeviceId(plainStream(Stream));
}

bool Runtime::askCapturing(hipStream_t Stream) {
  hipStreamCaptureStatus Status = hipStreamCaptureStatusNone;
  return plainStream(Stream) &&
         (hip().hipStreamIsCapturing(Stream, &Status) != hipSuccess ||
          Status != hipStreamCaptureStatusNone);
}

int &Runtime::offScopesOfThread() {
  static thread_local int Open = 0;
  return Open;
}

void Runtime::changeOffScopes(int Change) {
  offScopesOfThread() += Change;
  OffScopes += Change;
}

void Runtime::setEnabled(const void *Handle, bool Enabled) {
  if (Registry::Handle *Named = Kernels.find(Handle))
    Kernels.setEnabled(*Named, Enabled);
  ++Switches;
}

Runtime::Gpu Runtime::gpu(unsigned Device) {
  std::lock_guard Held(Lock);
  auto [Entry, IsNew] = Gpus.try_emplace(Device);
  if (!IsNew)
    return Entry->second;
  auto Attribute = [&](hipDeviceAttribute_t Which) {
    int Value = 0;
    std::ignore = hip().hipDeviceGetAttribute(&Value, Which, Device);
    return uint32_t(Value);
  };
  char Name[256] = "";
  std::ignore = hip().hipDeviceGetName(Name, sizeof(Name) - 1, Device);
  return Entry->second = {Name,
                          Attribute(hipDeviceAttributeMultiprocessorCount),
                          Attribute(hipDeviceAttributeMaxSharedMemoryPerBlock)};
}

void Runtime::remember(Remembered Entry) {
  if (Entry.State == VariantState::Pending)
    HasNewRequests = true;
  // Jobs are often killed, so it is not saved at exit alone.
  if (Hot->note(std::move(Entry)))
    Home.post([this] { warnOfCache(Hot->save()); }, 2s);
}

void Runtime::warnOfCache(Error Problem) {
  std::string Why = toString(std::move(Problem));
  if (!Why.empty() && !HasWarnedOfCache.exchange(true))
    log(levelForJob(), "",
        "cannot write to the cache: " + Why +
            "; set HONE_CACHE_DIR, or HONE_CACHE=off");
}

bool Runtime::beginRequest() {
  constexpr unsigned MaxVariants = 2048;
  std::lock_guard Held(Lock);
  if (Requests == MaxVariants)
    return false;
  ++Requests;
  ++Pending;
  return true;
}

void Runtime::endRequest() {
  std::lock_guard Held(Lock);
  if (!--Pending)
    Changed.notify_all();
}

unsigned Runtime::pendingRequests() {
  std::lock_guard Held(Lock);
  return Pending;
}

void Runtime::awaitRequests() {
  if (!pendingRequests() || !awaitHomeThread())
    return;
  std::unique_lock Held(Lock);
  Changed.wait(Held, [&] { return !Pending || !IsActive; });
}

Runtime::Removed Runtime::retire(const void *Binary) {
  Removed Gone = Kernels.remove(Binary);
  if (Gone.empty())
    return Gone;
  Executables.flushCounts();
  std::vector<KernelReport> Last;
  Last.reserve(Gone.size());
  for (const auto &Target : Gone)
    Last.push_back(Target->report());
  std::lock_guard Held(Lock);
  for (KernelReport &One : Last) {
    Requests -= One.Variants.size();
    Retired.Kernels.push_back(std::move(One));
  }
  if (Retired.Kernels.size() > 2 * RetiredAfterMerge) {
    Retired = Report::merge(Retired);
    RetiredAfterMerge = Retired.Kernels.size();
  }
  return Gone;
}

Report Runtime::report() {
  Executables.flushCounts();
  Report Own;
  Own.Version = version();
  Own.Use = Set.Use;
  Own.Compiles = Jit.compiles();
  Own.CacheHits = Jit.cacheHits();
  for (const auto &Target : Kernels.kernels())
    Own.Kernels.push_back(Target->report());

  char Host[256] = "";
  gethostname(Host, sizeof(Host) - 1);
  ProcessReport &Process = Own.Processes.emplace_back();
  Process.Program = json::fixUTF8(program_invocation_name);
  Process.Host = Host;
  Process.Pid = getpid();
  Process.Rank = launcherRank();
  std::lock_guard Held(Lock);
  for (const auto &[Device, Described] : Gpus) {
    Process.Gpus.resize(Device + 1);
    Process.Gpus[Device] = Described.Name;
  }
  append_range(Own.Kernels, Retired.Kernels);
  return Report::merge(Own);
}

void Runtime::traceLaunch(const Kernel &Target, const Geometry &Shape,
                          bool IsVariant) {
  Timeline->addLaunch(Target.symbol(), Shape, IsVariant, elapsedMs());
}

void Runtime::publishReport() {
  if (Timeline)
    if (Error Problem = Timeline->appendTo(Set.Trace, report(), elapsedMs()))
      log(LogLevel::Warn, "",
          "cannot write the trace: " + toString(std::move(Problem)));
  if (Set.Report.empty() && !Collector::isListening())
    return;
  Report Own = report();
  Collector::send(Own);
  if (Set.Report.empty())
    return;
  if (Error Problem = Own.write(reportPathOfProcess(Set.Report)))
    log(LogLevel::Warn, "", toString(std::move(Problem)));
}

double Runtime::elapsedMs() const {
  return (std::chrono::steady_clock::now() - Birth) / 1.0ms;
}

void Runtime::log(LogLevel Level, StringRef Symbol, const Twine &Line) {
  if (Level <= Set.Log)
    printLine((Symbol.empty() ? "" : readableName(Symbol) + ": ") + Line);
}

} // namespace hone
