#include "runtime/tune/TuningStore.h"
#include "runtime/core/KernelFilter.h"
#include "runtime/core/Observation.h"
#include "runtime/record/DataFile.h"
#include "runtime/record/Document.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hone {
namespace {

constexpr size_t KeyDigits = 16;

bool admitsShape(const Specialization &Spec, const Specialization &Shape) {
  return Spec.ComputeUnits == Shape.ComputeUnits &&
         Spec.admits(smallestLaunchOf(Shape)) &&
         all_of(Shape.Fields, [&](const FieldFact &Value) {
           const FieldFact *Fact = Spec.factAt(Value.Offset);
           return !Fact || Fact->admits(Value.Bits);
         });
}

/// Enough of a kernel's name to recognize its folder by.
std::string folderLabel(StringRef Kernel) {
  std::string Label = readableName(Kernel).substr(0, 40);
  std::replace_if(Label.begin(), Label.end(), std::not_fn(isAlnum), '_');
  return Label;
}

} // namespace

const Candidate *TuningResult::winner() const {
  for (const Candidate &Next : reverse(Candidates))
    if (Next.Outcome == CandidateOutcome::Best)
      return &Next;
  return nullptr;
}

TuningStore::TuningStore(StringRef Root, const CodeObject &Object,
                         const Snapshot &Source, StringRef Kernel) {
  if (Root.empty())
    return;
  std::string Key = formatv("{0} {1} {2}", toHex(Source.Digest, true),
                            Object.targetId(), Kernel);
  Folder = formatv("{0}/{1}-{2}", Root, folderLabel(Kernel),
                   hexDigest(Key).substr(0, KeyDigits));
}

// Not from the JSON, which gains keys as Hone grows.
std::string TuningStore::pathOf(const Specialization &Shape) const {
  Geometry Launch = smallestLaunchOf(Shape);
  std::string Key = utostr(Shape.ComputeUnits);
  for (uint32_t Size : concat<uint32_t>(Launch.Grid, Launch.Block))
    Key += " " + utostr(Size);
  Key += " " + utostr(Launch.DynamicLds);
  for (const FieldFact &Fact : Shape.Fields)
    Key += " " + utostr(Fact.Offset) + "=" + utostr(Fact.Bits);
  return Folder + "/" + hexDigest(Key).substr(0, KeyDigits) + ".json";
}

Expected<std::optional<TuningResult>>
TuningStore::load(const Specialization &Shape) const {
  if (Folder.empty() || !sys::fs::exists(pathOf(Shape)))
    return std::nullopt;
  return readDocument<TuningResult>(pathOf(Shape));
}

Error TuningStore::save(const TuningResult &Result) const {
  if (Folder.empty())
    return failure("there is no home folder; set HONE_TUNING_DIR");
  if (std::error_code Code = sys::fs::create_directories(Folder))
    return createFileError(Folder, Code);
  return replaceFile(pathOf(Result.Shape), documentText(Result));
}

Tuning TuningStore::choicesFor(const Specialization &Spec,
                               function_ref<void(const Twine &)> Warn) const {
  if (Folder.empty())
    return {};
  for (StringRef Name : listFiles(Folder, ".json")) {
    auto Result = readDocument<TuningResult>(Folder + "/" + Name);
    if (!Result)
      Warn("ignoring a tuning result: " + toString(Result.takeError()));
    else if (Result->winner() && admitsShape(Spec, Result->Shape))
      return Result->winner()->Choices;
  }
  return {};
}

} // namespace hone
