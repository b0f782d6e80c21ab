// `hone record`: runs a command and saves some of its launches.

#include "runtime/core/Collector.h"
#include "runtime/record/Recording.h"
#include "tools/Command.h"
#include "tools/Options.h"
#include "tools/Spawn.h"
#include "tools/report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <sys/wait.h>

using namespace llvm;

namespace hone {
namespace {

class RecordCommand : public Command {
  void define(CLI::App &App) override {
    auto Number = [&](const char *Name, uint64_t &Value, double Least,
                      const char *Help) {
      App.add_option(Name, Value, Help)
          ->type_name("N")
          ->check(numberBetween(Least, 1e15));
    };
    App.add_option("-o,--out", Folder, "A new folder for the recording")
        ->type_name("DIR")
        ->required();
    addKernelGlobs(App, Globs);
    Number("--skip", Wanted.Skip, 0,
           "Let N launches of each kernel pass first");
    Number("--count", Wanted.Count, 1,
           "Launches for each kernel and shape (default 1)");
    Number("--shapes", Wanted.Shapes, 1, "Shapes for each kernel (default 8)");
    App.add_flag("--whole", Wanted.SavesWhole,
                 "Save large allocations whole, and not only what a kernel is "
                 "proven to reach");
    addCommand(App, Words);
    App.footer(
        "Example: hone record --out recording --kernel 'conv*' -- ./app");
  }

  Error begin() {
    if (StringRef(Folder).rtrim('/').empty())
      return failure("--out needs the name of a new folder");
    Wanted.Kernels = json::fixUTF8(join(Globs, ","));
    HONE_TRY(KernelFilter::parse(Wanted.Kernels).moveInto(Filter));
    // Under a launcher, each rank runs this command.
    Folder = reportPathOfProcess(StringRef(Folder).rtrim('/'));
    IsFolderNew = !sys::fs::exists(Folder);
    HONE_TRY(beginRecording(Folder, Words[0], Wanted));
    SmallString<256> Absolute;
    HONE_TRY(errorCodeToError(sys::fs::real_path(Folder, Absolute)));
    setenv("HONE_RECORD", Absolute.c_str(), 1);
    // The library must be on, but no kernel is specialized.
    setenv("HONE_MODE", "auto", 1);
    setenv("HONE_KERNELS", "-*", 1);
    return Error::success();
  }

  /// Leaves the folder empty, so that the command can be typed again.
  void discard() const {
    for (StringRef Name : {Manifest::FileName, Manifest::NoLossFileName})
      std::ignore = sys::fs::remove(Folder + "/" + Name);
    if (IsFolderNew)
      std::ignore = sys::fs::remove(Folder);
  }

  /// The recorder counts the launches that it could have saved.
  std::string whyNothing(const Report &Run) const {
    if (Run.Kernels.empty())
      return "no kernel launches were reported; `hone doctor PROGRAM` checks "
             "the GPU and the build";
    SmallVector<StringRef> All, Chosen;
    uint64_t Most = 0;
    for (const KernelReport &Kernel : Run.Kernels) {
      All.push_back(Kernel.Symbol);
      if (Filter.selects(Kernel.Symbol)) {
        Chosen.push_back(Kernel.Symbol);
        Most = std::max(Most, Kernel.Launches);
      }
    }
    if (std::string Globs = briefName(Wanted.Kernels); Chosen.empty())
      return formatv("no kernel that ran matches '{0}'; choose from {1}", Globs,
                     listKernels(All, Globs));
    if (!Most)
      return formatv("no launch of {0} is of a kind that can be recorded; "
                     "choose another kernel",
                     listKernels(Chosen));
    if (Most <= Wanted.Skip)
      return formatv(
          "--skip {0} passed over all launches; make it less than {1}",
          Wanted.Skip, Most);
    return formatv(
        "HIP refused each launch of {0}; check hipGetLastError in the program",
        listKernels(Chosen));
  }

  Error finish(int Status, const Collector &Reports) const {
    std::string Loss;
    if (WIFSIGNALED(Status))
      Loss = formatv("the program was ended by signal {0}", WTERMSIG(Status));
    auto Index = finishRecording(Folder, Loss);
    if (!Index)
      return inContext("the recording was cut short", Index.takeError());
    size_t Count = Index->Launches.size();
    if (!Count && Index->Loss.empty()) {
      discard();
      return failure("nothing was recorded: {0}",
                     whyNothing(Report::merge(Reports.received())));
    }
    errs() << formatv("hone: recorded {0} in {1}\n",
                      countOf(Count, "launch", "launches"), printable(Folder));
    if (!Index->Loss.empty())
      return failure("the recording was cut short: {0}", Index->Loss);
    return Error::success();
  }

  Expected<int> run() override {
    HONE_TRY(begin());
    Collector Reports;
    auto Status = runPreloaded(Words);
    if (!Status) {
      discard();
      return Status.takeError();
    }
    Error Problem = finish(*Status, Reports);
    if (!Problem)
      return endLike(*Status);
    errs() << "hone: " << printable(toString(std::move(Problem))) << '\n';
    return std::max(endLike(*Status), 1);
  }

  std::string Folder;
  std::vector<std::string> Globs, Words;
  Selection Wanted;
  KernelFilter Filter;
  bool IsFolderNew = false;
};

RegisterCommand<RecordCommand>
    RegisterRecord("record", "Run a command and save its launches");

} // namespace
} // namespace hone
