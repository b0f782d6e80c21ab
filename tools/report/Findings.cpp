#include "tools/report/Findings.h"
#include "runtime/record/Document.h"
#include "llvm/Support/FileSystem.h"
#include <set>

using namespace llvm;

namespace hone {
namespace {

/// A report need not state a kernel's device time. That then follows from the
/// trials, if every variant that ran had one.
std::optional<DeviceTime> timeOf(const KernelReport &Kernel) {
  if (Kernel.Time)
    return Kernel.Time;
  DeviceTime Sum;
  uint64_t Timed = 0;
  for (const VariantReport &V : Kernel.Variants) {
    if (!V.Launches)
      continue;
    if (!V.OriginalUs || !V.VariantUs)
      return std::nullopt;
    Timed += V.Launches;
    Sum.OriginalUs += V.Launches * *V.OriginalUs;
    Sum.ActualUs += V.Launches * *V.VariantUs;
  }
  if (!Kernel.OriginalUs && !Timed)
    return std::nullopt;
  double Rest =
      (Kernel.Launches - std::min(Timed, Kernel.Launches)) *
      (Kernel.OriginalUs ? *Kernel.OriginalUs : Sum.OriginalUs / Timed);
  return DeviceTime{Sum.OriginalUs + Rest, Sum.ActualUs + Rest};
}

class FindingsReader {
public:
  Error readPath(StringRef Path) {
    if (!sys::fs::is_directory(Path))
      return readOne(Path, /*WasNamed=*/true);
    std::set<std::string> Files;
    std::error_code Code;
    for (sys::fs::recursive_directory_iterator Entry(Path, Code, false), End;
         !Code && Entry != End; Entry.increment(Code))
      if (StringRef(Entry->path()).ends_with_insensitive(".json"))
        Files.insert(Entry->path());
    for (StringRef File : Files)
      HONE_TRY(readOne(File, /*WasNamed=*/false));
    return Code ? createFileError(Path, Code) : Error::success();
  }

  Findings take() {
    for (Report &Run : Runs)
      for (KernelReport &Kernel : Run.Kernels)
        Kernel.Time = timeOf(Kernel);
    if (!Runs.empty())
      All.Run = Report::merge(Runs);
    return std::move(All);
  }

private:
  Error readOne(StringRef Path, bool WasNamed) {
    // A file that is named twice must not count twice.
    sys::fs::UniqueID Identity;
    if (!sys::fs::getUniqueID(Path, Identity) && !Seen.insert(Identity).second)
      return Error::success();
    auto File = loadFile(Path);
    if (!File)
      return File.takeError();
    StringRef Source = textOf(**File);
    if (formatOf<Report>(Source))
      return decodeDocument<Report>(Source, Path).moveInto(Runs.emplace_back());
    if (formatOf<TuningResult>(Source))
      return decodeDocument<TuningResult>(Source, Path)
          .moveInto(All.Tunings.emplace_back());
    if (formatOf<BenchResults>(Source)) {
      BenchResults Results;
      HONE_TRY(decodeDocument<BenchResults>(Source, Path).moveInto(Results));
      append_range(All.Benchmarks, Results.Launches);
    } else if (WasNamed) {
      return failure("{0} is {1}; name a file from `hone run --report`, `hone "
                     "bench --save` or `hone tune`",
                     Path,
                     Source.empty()
                         ? "empty"
                         : "no run report, benchmark or tuning result");
    }
    return Error::success();
  }

  Findings All;
  std::vector<Report> Runs;
  std::set<sys::fs::UniqueID> Seen;
};

} // namespace

Expected<Findings> Findings::read(ArrayRef<std::string> Paths) {
  FindingsReader Reader;
  for (StringRef Path : Paths)
    HONE_TRY(Reader.readPath(Path));
  return Reader.take();
}

} // namespace hone
