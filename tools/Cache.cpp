// `hone cache`: lists, verifies, prunes and clears the disk cache.

#include "runtime/core/Profile.h"
#include "tools/Command.h"
#include "tools/Options.h"
#include "tools/report/Text.h"

using namespace llvm;

namespace hone {
namespace {

/// What an entry holds, in a few words; an error if it is not usable.
Expected<std::string> describeEntry(const DiskCache &Cache,
                                    const DiskCache::File &File) {
  if (File.Kind == EntryKind::Temporary)
    return "being written, or left by a writer that died";
  Message Entry;
  HONE_TRY(Cache.read(File.Name).moveInto(Entry));
  if (File.Kind == EntryKind::Profile) {
    std::vector<Remembered> Hot;
    HONE_TRY(fromJsonText<decltype(Hot)>(Entry.Text).moveInto(Hot));
    return formatv("hot specializations: {0}", Hot.size()).str();
  }
  CompileReply Reply;
  HONE_TRY(CompileReply::fromMessage(std::move(Entry)).moveInto(Reply));
  if (!Reply.Result)
    return "refused: " + Reply.Refusal;
  CodeObject Object;
  HONE_TRY(CodeObject::parse(Reply.Result->Object).moveInto(Object));
  if (Object.kernels().empty())
    return failure("it holds no kernel");
  return briefNameOf(Reply.Symbol.empty() ? Object.kernels()[0].Name
                                          : Reply.Symbol) +
         " for " + Object.targetId().str();
}

std::string describeTotal(ArrayRef<DiskCache::File> Files) {
  uint64_t Bytes = 0;
  for (const DiskCache::File &File : Files)
    Bytes += File.Bytes;
  return formatv("{0}, {1:N} bytes", countOf(Files.size(), "file", "files"),
                 Bytes);
}

class CacheCommand : public Command {
  void define(CLI::App &App) override {
    App.add_option("action", Action,
                   "list (default); verify: check every entry; prune: remove "
                   "damaged and old entries; clear: remove all")
        ->type_name("")
        ->transform(oneOf({"list", "verify", "prune", "clear"}));
    App.add_option("--dir", Folder, "The cache, instead of HONE_CACHE_DIR")
        ->type_name("DIR");
    App.add_option("--size", Size,
                   "What prune leaves at most, instead of HONE_CACHE_SIZE")
        ->type_name("SIZE");
    App.footer("Example: hone cache prune --size 100M");
  }

  Expected<int> run() override {
    Settings Set;
    HONE_TRY(Settings::fromEnvironment().moveInto(Set));
    if (Size && Action != "prune")
      return failure("--size goes with `hone cache prune`");
    if (Size)
      HONE_TRY(inContext("wrong size '" + *Size + "'",
                         parseByteSize(*Size).moveInto(Set.CacheBytes)));
    if (Folder.empty())
      Folder = Set.CacheDir;
    if (Folder.empty())
      return failure("there is no home folder; set HONE_CACHE_DIR");
    DiskCache Cache(Folder, Set.CacheBytes);
    std::vector<DiskCache::File> Files;
    HONE_TRY(Cache.list().moveInto(Files));
    if (Action == "list" || Action == "verify")
      return show(Cache, Files);
    HONE_TRY(shrink(Cache, Files, Set.CacheBytes));
    return 0;
  }

  int show(const DiskCache &Cache, ArrayRef<DiskCache::File> Files) const {
    size_t Unusable = 0;
    for (const DiskCache::File &File : Files) {
      auto Contents = describeEntry(Cache, File);
      if (Contents && Action == "verify")
        continue;
      Unusable += !Contents;
      outs() << formatv("{0} {1,9}  {2:%F %R}  ", File.Name, File.Bytes,
                        File.LastUse);
      outs() << printable(Contents
                              ? *Contents
                              : "unusable: " + toString(Contents.takeError()))
             << '\n';
    }
    outs() << formatv("{0}: {1}, {2} unusable\n", Folder, describeTotal(Files),
                      Unusable);
    return Action == "verify" && Unusable;
  }

  Error shrink(const DiskCache &Cache, ArrayRef<DiskCache::File> Files,
               uint64_t Bytes) const {
    std::vector<DiskCache::File> Removed;
    for (const DiskCache::File &File : Files) {
      if (Action == "prune" &&
          !errorToBool(describeEntry(Cache, File).takeError()))
        continue;
      HONE_TRY(Cache.remove(File));
      Removed.push_back(File);
    }
    DiskCache::Pruned Old;
    HONE_TRY(Cache.prune(Bytes).moveInto(Old));
    append_range(Removed, Old.Removed);
    outs() << formatv("{0}: removed {1}\n", Folder, describeTotal(Removed));
    return Error::success();
  }

  std::string Action = "list", Folder;
  std::optional<std::string> Size;
};

RegisterCommand<CacheCommand>
    RegisterCache("cache", "List, verify, prune or clear the disk cache");

} // namespace
} // namespace hone
