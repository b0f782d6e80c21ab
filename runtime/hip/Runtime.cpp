#include "runtime/hip/Runtime.h"
#include "jit/session/Installation.h"
#include "runtime/hip/entries/DispatchTable.h"
#include "runtime/hip/launch/LaunchRecorder.h"
#include "runtime/record/Trace.h"
#include "llvm/Support/Path.h"
#include <dlfcn.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {
namespace {

Settings readSettings() {
  std::vector<std::string> Warnings;
  Settings Set = Settings::fromEnvironment(
      [&](const Settings::Complaint &One) { Warnings.push_back(One.line()); });
  for (const std::string &Line : Warnings)
    Logger{Set.Log}(LogLevel::Warn, "", Line);
  return Set;
}

void prepareHomeThread() {
  ignoreCapturesInThisThread();
  // Also ahead of the destructors that HIP's first launches have registered.
  std::atexit(Runtime::finish);
}

/// The installation is found now: later the application may have changed its
/// directory, and the search takes the dynamic loader's lock.
__attribute__((constructor)) void onLoad() {
  installedPath("");
  Dl_info First;
  if (dladdr(dlsym(RTLD_DEFAULT, "hipLaunchKernel"), &First) &&
      sys::path::filename(First.dli_fname).starts_with("libamdhip64"))
    Runtime::get().Log(LogLevel::Warn, "",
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
      Home("hone", prepareHomeThread), IsActive(Set.Use != Mode::Off),
      Birth(std::chrono::steady_clock::now()) {}

Runtime &Runtime::get() {
  static Runtime *const Only = Instance = new Runtime();
  // No thread waits for this, which needs the dynamic loader's lock.
  if (Only->IsActive && !Only->HasHooks.exchange(true) &&
      !hookDispatchTable()) {
    Only->IsActive = false;
    Only->Log(LogLevel::Warn, "",
              "this HIP's dispatch table was not found, so calls could go "
              "unseen; all kernels run as they were built");
  }
  return *Only;
}

/// A child that is forked before this may use HIP, and Hone, as its own.
void Runtime::start() {
  std::call_once(Started, [this] {
    Variants.start();
    // HIP is torn down by destructors that it has registered by now.
    std::atexit(finish);
    pthread_atfork(nullptr, nullptr, [] {
      Runtime &Hone = *Instance;
      Hone.IsActive = false;
      Hone.IsFinished = true;
      Hone.Variants.abandon();
    });
    Reports.start();
  });
}

void Runtime::finish() {
  Runtime *Hone = Instance;
  if (!Hone || Hone->IsFinished.exchange(true))
    return;
  Hone->IsActive = false;
  Hone->Variants.linger(std::min<std::chrono::steady_clock::duration>(
      500ms, std::chrono::steady_clock::now() - Hone->Birth));
  // The last times come in, and then the verdicts that they bring are stored.
  if (Hone->Home.hasStarted() &&
      Hone->Home.await([Hone] { Hone->Times.collect(); }, 200ms))
    Hone->Home.await([] {}, 200ms);
  Hone->Variants.finish();
  Hone->Checks.memory().stop();
  Hone->Reports.finish();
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

Runtime::Removed Runtime::retire(const void *Binary) {
  Removed Gone = Kernels.remove(Binary);
  if (Gone.empty())
    return Gone;
  std::vector<KernelReport> Fused = Executables.forget(Gone);
  for (const auto &Target : Gone) {
    KernelReport Last = Target->report();
    Variants.forget(Last.Variants.size());
    Reports.keep(std::move(Last));
  }
  for (KernelReport &Last : Fused)
    Reports.keep(std::move(Last));
  return Gone;
}

void Runtime::traceLaunch(const Kernel &Target, const Geometry &Shape,
                          bool IsVariant) {
  Timeline->addLaunch(Target.symbol(), Shape, IsVariant, elapsedMs());
}

double Runtime::elapsedMs() const {
  return (std::chrono::steady_clock::now() - Birth) / 1.0ms;
}

} // namespace hone
