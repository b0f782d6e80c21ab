#include "runtime/hip/graphs/GraphDisposal.h"
#include "runtime/hip/Runtime.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace hone {

void GraphDisposal::add(hipGraphExec_t Executable, int Device,
                        ArrayRef<UsedStream> Streams) {
  if (Streams.empty()) {
    succeeded(hip().hipGraphExecDestroy(Executable));
    return;
  }
  std::lock_guard Held(Lock);
  Waiting[Executable] = {Device, to_vector<1>(Streams), Streams.size()};
  // Also those that had to be put off.
  for (auto &[Graph, One] : Waiting)
    erase_if(One.Unmarked,
             [&](UsedStream Used) { return mark(Graph, One.Device, Used); });
}

// An event on the null stream makes other streams wait for each other. One on a
// stream that has been destroyed fails, and that stream's work has ended.
bool GraphDisposal::mark(hipGraphExec_t Executable, int Device,
                         UsedStream Used) {
  if (Hone.Gpus.Captures || Used != UsedStream(Used.Stream) ||
      (!Used.Stream && backlog::mayWaitForHost()))
    return false;
  DeviceScope Scope(Device);
  std::optional<Timer::Events> Pair = Hone.Times.acquire(Device);
  if (Pair)
    std::ignore = Hone.Times.watchAround(
        *Pair, Used.Stream, [] { return hipSuccess; },
        [this, Executable](std::optional<double>) {
          // HIP lets go of the graph a little after its end.
          Hone.Home.post([this, Executable] { endStream(Executable); }, 200ms);
        });
  return Pair.has_value();
}

void GraphDisposal::endStream(hipGraphExec_t Executable) {
  std::lock_guard Held(Lock);
  auto Found = Waiting.find(Executable);
  if (Found == Waiting.end() || --Found->second.Busy)
    return;
  DeviceScope Scope(Found->second.Device);
  succeeded(hip().hipGraphExecDestroy(Executable));
  Waiting.erase(Found);
}

void GraphDisposal::abandonAll() {
  std::lock_guard Held(Lock);
  Waiting.clear();
}

} // namespace hone
