#include "runtime/record/Recorder.h"
#include "jit/model/Support.h"
#include "jit/session/BlockedSignals.h"
#include "jit/session/Files.h"
#include "llvm/Support/FileSystem.h"
#include <thread>

using namespace llvm;

namespace hone {
namespace {

/// Runs \p Work on a thread that takes none of the application's signals.
Error runAside(function_ref<Error()> Work) {
  std::optional<Error> Result;
  std::thread Aside;
  try {
    BlockedSignals Quiet;
    Aside = std::thread([&] { Result = Work(); });
  } catch (const std::system_error &Problem) {
    Result = failure("cannot start a thread: {0}", Problem.what());
  }
  if (Aside.joinable())
    Aside.join();
  return std::move(*Result);
}

} // namespace

Expected<std::unique_ptr<Recorder>> Recorder::open(StringRef Folder,
                                                   WorkerLimits Limits) {
  Manifest Index;
  HONE_TRY(Manifest::read(Folder).moveInto(Index));
  if (Index.IsFinished)
    return failure("the recording in {0} is finished", Folder);
  std::unique_ptr<Recorder> Self(new Recorder(Limits));
  Self->Folder = Folder;
  Self->Wanted = Index.Wanted;
  HONE_TRY(KernelFilter::parse(Index.Wanted.Kernels).moveInto(Self->Filter));
  return Self;
}

std::optional<std::pair<std::string, uint64_t *>>
Recorder::choose(Subject &Kernel, ArgumentView Arguments,
                 const Geometry &Shape) {
  if (HasStopped || Kernel.Launches++ < Wanted.Skip)
    return std::nullopt;
  const KernelInfo NoFields;
  const KernelInfo &Info = Kernel.Info ? *Kernel.Info : NoFields;
  Specialization Now =
      shapeOf(observe(Info, Arguments, Shape, NoAllocations, 0), Info);
  // A shape whose only launch HIP refused gives up its place.
  std::erase_if(Kernel.Shapes, [](auto &Seen) { return !Seen.second; });
  auto Seen = find_if(Kernel.Shapes, [&](auto &S) { return S.first == Now; });
  if (Seen == Kernel.Shapes.end()) {
    if (Kernel.Shapes.size() >= Wanted.Shapes)
      return std::nullopt;
    Seen = Kernel.Shapes.emplace(Seen, Now, 0);
  }
  if (Seen->second >= Wanted.Count)
    return std::nullopt;
  // All processes of a job give equal launches one name, and the first saves
  // it.
  std::string Key =
      formatv("{0} {1} {2} {3}", hexDigest(Kernel.Object->bytes()),
              Kernel.Kernel->Name, toJsonText(Now), Seen->second++);
  return std::pair(hexDigest(Key).substr(0, 16) + RecordedLaunch::Suffix.str(),
                   &Seen->second);
}

/// Whatever goes wrong here only costs space.
std::optional<ReachedPages> Recorder::prove(const Subject &Kernel,
                                            ArgumentView Arguments,
                                            const Geometry &Shape,
                                            StringRef Segment) {
  if (Wanted.SavesWhole || !Kernel.Info || !Kernel.Info->Refusal.empty())
    return std::nullopt;
  auto Reply = expectedToOptional(Compiler.ask(
      *Kernel.Object,
      {.Spec = observe(*Kernel.Info, Arguments, Shape, NoAllocations, 0),
       .Options = {},
       .WantsOnlyEffects = true}));
  if (!Reply || !Reply->Refusal.empty())
    return std::nullopt;
  return ReachedPages::of(Reply->Does, Segment);
}

Error Recorder::saveInputs(const Subject &Kernel, ArgumentView Arguments,
                           ProgramGpu &Gpu, RecordedLaunch &Launch) {
  using namespace std::chrono;
  HONE_TRY(Gpu.finishWork());
  HONE_TRY(Gpu.describe(Launch));
  if (!Data)
    HONE_TRY(DataWriter::create(Folder).moveInto(Data));
  Launch.Kernel = Kernel.Kernel->Name;
  Launch.Device.Target = Kernel.Object->targetId();
  Launch.TimeNs = nanoseconds(system_clock::now().time_since_epoch()).count();
  Launch.DataFile = Data->name();
  Launch.LoadDelta = Kernel.LoadDelta;
  std::vector<char> Packed = Arguments.pack(Kernel.Kernel->Arguments);
  StringRef Segment(Packed.data(), Packed.size());
  HONE_TRY(Data->store(Kernel.Object->bytes()).moveInto(Launch.Code));
  HONE_TRY(Data->store(Segment).moveInto(Launch.Arguments));
  auto Prove = [&] { return prove(Kernel, Arguments, Launch.Shape, Segment); };
  return saveReachable(Gpu, *Data, *Kernel.Object, Kernel.LoadDelta,
                       *Kernel.Kernel, Segment, Prove)
      .moveInto(Launch.Buffers);
}

Error Recorder::saveOutputs(ProgramGpu &Gpu, RecordedLaunch &Launch,
                            StringRef Path) {
  HONE_TRY(Gpu.finishWork());
  HONE_TRY(saveResults(Gpu, *Data, Launch.Buffers));
  return Data->commit([&] { return replaceFile(Path, Launch.serialize()); });
}

Error Recorder::noteLoss(Error Cause) {
  std::ignore = sys::fs::remove(Folder + "/" + Manifest::NoLossFileName);
  // What room the disk has left is the application's.
  HasStopped = Cause.isA<ECError>() || Cause.isA<FileError>();
  if (!HasStopped)
    return Cause;
  return failure("{0}; recording stops here", toString(std::move(Cause)));
}

Error Recorder::pass(Subject &Kernel, ArgumentView Arguments,
                     const Geometry &Shape, ProgramGpu &Gpu,
                     function_ref<bool()> Submit) {
  auto Chosen = choose(Kernel, Arguments, Shape);
  std::string Path = Chosen ? Folder + "/" + Chosen->first : "";
  std::error_code Claim = Chosen ? createEmptyFile(Path) : std::error_code();
  if (!Chosen || Claim) {
    Submit();
    return Claim && Claim != std::errc::file_exists
               ? noteLoss(errorCodeToError(Claim))
               : Error::success();
  }

  RecordedLaunch Launch;
  Launch.Shape = Shape;
  Error Problem =
      runAside([&] { return saveInputs(Kernel, Arguments, Gpu, Launch); });
  bool WasMade = Submit();
  if (!Problem && WasMade) {
    Problem = runAside([&] { return saveOutputs(Gpu, Launch, Path); });
    if (!Problem)
      return Error::success();
  }
  if (Data)
    Data->rollBack();
  if (Problem)
    Problem = noteLoss(std::move(Problem));
  else
    --*Chosen->second;
  std::ignore = sys::fs::remove(Path);
  return Problem;
}

} // namespace hone
