#include "runtime/core/Profile.h"
#include "llvm/ADT/ScopeExit.h"
#include <thread>

using namespace llvm;

namespace hone {

Profile::Profile(DiskCache &Cache, StringRef Program)
    : Cache(Cache), FileName(DiskCache::nameFor(EntryKind::Profile, Program)) {
  for (Remembered &Entry : load())
    Earlier[Entry.Spec.Kernel].push_back(std::move(Entry));
}

std::vector<Remembered> Profile::load() const {
  auto File = expectedToOptional(Cache.read(FileName));
  if (!File)
    return {};
  return expectedToOptional(fromJsonText<std::vector<Remembered>>(File->Text))
      .value_or(std::vector<Remembered>());
}

ArrayRef<Remembered> Profile::recall(StringRef Symbol) const {
  auto Found = Earlier.find(Symbol);
  if (Found == Earlier.end())
    return {};
  return Found->second;
}

bool Profile::note(Remembered Entry) {
  if (is_contained(recall(Entry.Spec.Kernel), Entry))
    return false;
  std::lock_guard Guard(Lock);
  Changes.push_back(std::move(Entry));
  return Changes.size() == 1;
}

Error Profile::save() {
  std::lock_guard OneAtATime(SaveLock);
  std::vector<Remembered> All;
  {
    std::lock_guard Guard(Lock);
    All.swap(Changes);
  }
  if (All.empty())
    return Error::success();
  // Saving unclaimed may lose a peer's news, which costs it a cold start.
  for (int Try = 0; Try < 5 && !Cache.tryClaim(FileName); ++Try)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  auto Release = make_scope_exit([&] { Cache.release(FileName); });

  std::vector<Remembered> Stored = load(), Kept;
  std::reverse(All.begin(), All.end());
  append_range(All, Stored);
  StringMap<std::vector<const Remembered *>> ByKernel;
  for (const Remembered &Entry : All) {
    auto &Newer = ByKernel[Entry.Spec.Kernel];
    if (Newer.size() == MaxForKernel || any_of(Newer, [&](auto *Other) {
          return Other->Code == Entry.Code && Other->Spec == Entry.Spec;
        }))
      continue;
    Newer.push_back(&Entry);
    if (Entry.State != VariantState::Failed && Kept.size() < MaxEntries)
      Kept.push_back(Entry);
  }
  if (std::is_permutation(Kept.begin(), Kept.end(), Stored.begin(),
                          Stored.end()))
    return Error::success();
  return Cache.write(FileName, {toJsonText(Kept), ""});
}

} // namespace hone
