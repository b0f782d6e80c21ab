#include "runtime/hip/launch/Backlog.h"
#include "runtime/hip/launch/Constants.h"

using namespace llvm;

namespace hone::backlog {
namespace {

struct Entry {
  StreamId On;
  Work Kind = Work::Polling;
  bool IsUsed = false;
  uint64_t Obstructions = 0; ///< The launches on its stream that it has met.
};

/// It has no destructor, since a thread may call HIP until its very end.
thread_local std::array<Entry, 32> OwnEntries;
thread_local size_t OwnEnd = 0; ///< No entry from here on is used.
std::atomic<unsigned> Totals[2];

std::atomic<unsigned> &totalOf(Work Kind) { return Totals[unsigned(Kind)]; }

MutableArrayRef<Entry> ownEntries() { return {OwnEntries.data(), OwnEnd}; }

Entry *findOwn(Work Kind, StreamId On) {
  for (Entry &One : ownEntries())
    if (One.IsUsed && One.Kind == Kind && One.On == On)
      return &One;
  return nullptr;
}

void finishIf(function_ref<bool(StreamId)> HasEnded) {
  for (Entry &One : ownEntries())
    if (One.IsUsed && HasEnded(One.On)) {
      One.IsUsed = false;
      --totalOf(One.Kind);
    }
}

} // namespace

void add(Work Kind, StreamId On) {
  if (findOwn(Kind, On))
    return;
  auto *Free = find_if_not(OwnEntries, std::mem_fn(&Entry::IsUsed));
  if (Free == OwnEntries.end())
    return Mirror::loseAll();
  *Free = {On, Kind, true};
  OwnEnd = std::max<size_t>(OwnEnd, Free - OwnEntries.begin() + 1);
  ++totalOf(Kind);
}

void finish(StreamId On) {
  finishIf([&](StreamId Other) { return Other == On; });
}

void finishDevice(int Device) {
  finishIf([&](StreamId Other) { return Other.Device == Device; });
}

bool mayWaitForHost() { return totalOf(Work::Polling) || Mirror::areAllLost(); }

bool hasCopyBeside(StreamId On) {
  unsigned Total = totalOf(Work::Copy);
  return Total && (Total > 1 || !findOwn(Work::Copy, On));
}

bool keepsOrderOn(StreamId On, bool MayAsk) {
  // The program may have waited in a way that Hone does not follow, such as for
  // an event. To ask about a busy stream costs a packet, so that gets rare.
  if (totalOf(Work::Polling) && MayAsk)
    if (Entry *Own = findOwn(Work::Polling, On);
        Own && has_single_bit(++Own->Obstructions))
      isIdle(On);
  return !totalOf(Work::Polling) && !hasCopyBeside(On);
}

bool isIdle(StreamId On) {
  // A blocking stream also waits for the null stream. To ask that one would
  // chain it to all the others. An empty copy only makes this stream take up
  // its own wait, as the caller's work is about to.
  if (On.Stream && hip().hipMemcpyAsync(nullptr, nullptr, 0, hipMemcpyDefault,
                                        On.Stream) != hipSuccess)
    return false;
  if (hip().hipStreamQuery(On.Stream) != hipSuccess)
    return false;
  finish(On);
  return true;
}

} // namespace hone::backlog
