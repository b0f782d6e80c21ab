#include "runtime/record/Recording.h"
#include "jit/model/Support.h"
#include "jit/session/Files.h"
#include "jit/session/Installation.h"
#include "runtime/core/Settings.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hone {
namespace {

/// A process claims a launch with an empty file, and fills it at the end.
bool isOnlyClaimed(const Twine &Path) {
  uint64_t Size;
  return !sys::fs::file_size(Path, Size) && Size == 0;
}

Expected<RecordedLaunch> readLaunch(StringRef Path) {
  auto File = loadFile(Path);
  if (!File)
    return inContext("the recording is damaged", File.takeError());
  auto Launch = RecordedLaunch::parse((*File)->getBuffer());
  if (!Launch)
    return inContext(Path + " is damaged", Launch.takeError());
  return Launch;
}

/// Fills in the launches from the folder's contents.
void takeStock(StringRef Folder, Manifest &Index) {
  Index.Launches = listFiles(Folder, RecordedLaunch::Suffix);
  if (std::erase_if(Index.Launches, [&](StringRef Name) {
        return isOnlyClaimed(Folder + "/" + Name);
      }))
    Index.Loss = "the program ended while a launch was being recorded";
  if (!sys::fs::exists(Folder + "/" + Manifest::NoLossFileName))
    Index.Loss = "a launch could not be saved";
}

} // namespace

Error beginRecording(StringRef Folder, StringRef Program,
                     const Selection &Wanted) {
  if (sys::fs::exists(Folder) && !sys::fs::is_directory(Folder))
    return failure("'{0}' is a file; name a new folder", Folder);
  if (std::error_code Code = sys::fs::create_directories(Folder))
    return createFileError(Folder, Code);
  // Creating the file is also what keeps out a second recorder.
  std::error_code Code = std::make_error_code(std::errc::file_exists);
  if (listFiles(Folder, "").empty())
    Code = createEmptyFile(Folder + "/" + Manifest::NoLossFileName);
  if (Code == std::errc::file_exists)
    return failure("'{0}' is not empty, and a recording is never overwritten; "
                   "name a new folder",
                   Folder);
  if (Code)
    return createFileError(Folder, Code);
  Manifest Index;
  Index.Format = Manifest::CurrentFormat;
  Index.Version = version();
  Index.Program = json::fixUTF8(sys::path::filename(Program));
  Index.Wanted = Wanted;
  Error Problem = Index.write(Folder);
  if (Problem)
    std::ignore = sys::fs::remove(Folder + "/" + Manifest::NoLossFileName);
  return Problem;
}

Expected<Manifest> finishRecording(StringRef Folder, StringRef Loss) {
  Manifest Index;
  HONE_TRY(Manifest::read(Folder).moveInto(Index));
  Index.Loss = Loss;
  takeStock(Folder, Index);
  Index.IsFinished = true;
  HONE_TRY(Index.write(Folder));
  std::ignore = sys::fs::remove(Folder + "/" + Manifest::NoLossFileName);
  return Index;
}

Expected<Recording> Recording::open(StringRef Folder) {
  const char *Mistake = !sys::fs::exists(Folder)         ? "does not exist"
                        : !sys::fs::is_directory(Folder) ? "is no folder"
                        : !sys::fs::exists(Folder + "/" + Manifest::FileName)
                            ? "is no recording"
                            : nullptr;
  if (Mistake)
    return failure("'{0}' {1}; name a folder that `hone record` has made",
                   Folder, Mistake);
  Manifest Index;
  HONE_TRY(Manifest::read(Folder).moveInto(Index));
  if (!Index.IsFinished) {
    Index.Loss = "`hone record` did not finish";
    takeStock(Folder, Index);
  }

  std::multimap<uint64_t, Entry> ByTime;
  for (StringRef Name : Index.Launches) {
    std::string Path = (Folder + "/" + Name).str();
    RecordedLaunch Launch;
    HONE_TRY(readLaunch(Path).moveInto(Launch));
    ByTime.emplace(Launch.TimeNs,
                   Entry{Path, readableName(Launch.Kernel), Launch.Kernel});
  }
  Recording Self{{}, Index.Loss};
  StringMap<unsigned> Counts;
  for (Entry &Next : make_second_range(ByTime))
    Next.Number = ++Counts[Next.Label];
  for (Entry &Next : make_second_range(ByTime)) {
    Next.IsOneOfMany = Counts[Next.Label] > 1;
    if (Next.IsOneOfMany)
      Next.Label += "#" + std::to_string(Next.Number);
    Self.Launches.push_back(std::move(Next));
  }
  return Self;
}

Expected<std::unique_ptr<OpenLaunch>> OpenLaunch::open(StringRef Path) {
  RecordedLaunch Launch;
  HONE_TRY(readLaunch(Path).moveInto(Launch));
  auto File = loadFile(sys::path::parent_path(Path) + "/" + Launch.DataFile);
  if (!File)
    return inContext("the recording is damaged", File.takeError());
  return open(std::move(Launch), DataReader(std::move(*File)));
}

Expected<std::unique_ptr<OpenLaunch>> OpenLaunch::open(RecordedLaunch Launch,
                                                       DataReader Data) {
  std::unique_ptr<OpenLaunch> Self(
      new OpenLaunch{std::move(Launch), std::move(Data), {}, {}, {}});
  HONE_TRY(
      Self->Data.readAll(Self->Launch.Arguments).moveInto(Self->Arguments));
  HONE_TRY(Self->Data.readAll(Self->Launch.Code).moveInto(Self->CodeBytes));
  HONE_TRY(CodeObject::parse(Self->CodeBytes).moveInto(Self->Code));
  const KernelMetadata *Kernel = Self->Code.kernel(Self->Launch.Kernel);
  if (!Kernel || explicitBytes(Kernel->Arguments) != Self->Arguments.size())
    return failure("the recording is damaged: its code has no kernel '{0}' "
                   "with these arguments",
                   briefNameOf(Self->Launch.Kernel));
  return Self;
}

} // namespace hone
