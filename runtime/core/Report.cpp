#include "runtime/core/Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <map>
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

void mergeVariant(VariantReport &Sum, const VariantReport &New) {
  uint64_t Launches = Sum.Launches + New.Launches;
  bool FromCache = Sum.FromCache && New.FromCache;
  // No other process's launches may hide that one found a difference.
  if (Sum.State != VariantState::Differs &&
      (New.Launches > Sum.Launches || Sum.State == VariantState::Pending ||
       New.State == VariantState::Differs))
    Sum = New;
  Sum.Launches = Launches;
  Sum.FromCache = FromCache;
}

/// Where each of a kernel's variants is. Every rank may bring its own.
using VariantPositions = StringMap<size_t>;

std::string keyOf(const VariantReport &V) {
  return toJsonText(V.Choices) + join(V.Facts, "\n") + toJsonText(V.Fused);
}

void mergeKernel(KernelReport &Sum, const KernelReport &New,
                 VariantPositions &Positions) {
  Sum.Launches += New.Launches;
  Sum.SpecializedLaunches += New.SpecializedLaunches;
  Sum.StreamLaunches += New.StreamLaunches;
  if (Sum.SpecializedLaunches)
    Sum.Reason.clear();
  DeviceTime::add(Sum.Time, New.Time);
  if (!Sum.OriginalUs)
    Sum.OriginalUs = New.OriginalUs;
  for (uint32_t Device : New.Devices)
    if (!is_contained(Sum.Devices, Device))
      Sum.Devices.insert(lower_bound(Sum.Devices, Device), Device);
  if (Positions.empty())
    for (auto [Index, V] : enumerate(Sum.Variants))
      Positions.try_emplace(keyOf(V), Index);
  for (const VariantReport &V : New.Variants) {
    auto [Entry, IsNew] = Positions.try_emplace(keyOf(V), Sum.Variants.size());
    if (IsNew)
      Sum.Variants.push_back(V);
    else
      mergeVariant(Sum.Variants[Entry->second], V);
  }
}

std::optional<uint32_t> numberInEnvironment(const char *Name) {
  uint32_t Value;
  return to_integer(getenv(Name), Value, 10) ? std::optional(Value)
                                             : std::nullopt;
}

} // namespace

void DeviceTime::add(std::optional<DeviceTime> &Sum,
                     const std::optional<DeviceTime> &More) {
  if (!More)
    return;
  DeviceTime Old = Sum.value_or(DeviceTime());
  Sum = {Old.OriginalUs + More->OriginalUs, Old.ActualUs + More->ActualUs};
}

Report Report::merge(ArrayRef<Report> Parts) {
  Report Sum;
  std::map<std::array<StringRef, 3>, size_t> Positions;
  std::map<size_t, VariantPositions> Variants;
  for (const Report &Part : Parts) {
    Sum.Version = Part.Version;
    Sum.Use = Part.Use;
    Sum.Compiles += Part.Compiles;
    Sum.CacheHits += Part.CacheHits;
    Sum.Synchronizations += Part.Synchronizations;
    append_range(Sum.Processes, Part.Processes);
    for (const KernelReport &K : Part.Kernels) {
      auto [Entry, IsNew] = Positions.try_emplace(
          {K.Symbol, K.Snapshot, K.Target}, Sum.Kernels.size());
      if (IsNew)
        Sum.Kernels.push_back(K);
      else
        mergeKernel(Sum.Kernels[Entry->second], K, Variants[Entry->second]);
    }
  }
  for (const KernelReport &K : Sum.Kernels)
    DeviceTime::add(Sum.Time, K.Time);
  auto Rank = [](const KernelReport &K) {
    return std::pair(K.Time ? K.Time->OriginalUs : 0, K.Launches);
  };
  stable_sort(Sum.Kernels, [&](auto &A, auto &B) { return Rank(A) > Rank(B); });
  return Sum;
}

Error Report::write(StringRef Path) const {
  return writeOutput(Path, File, toJsonText(*this, /*Indent=*/2) + "\n");
}

std::optional<uint32_t> launcherRank() {
  // The innermost launcher comes first: mpirun may run inside a Slurm job.
  static constexpr std::pair<const char *, const char *> Launchers[] = {
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"PALS_RANKID", "PALS_RANKID"},
      {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
      {"RANK", "WORLD_SIZE"},
      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
  for (auto [RankName, SizeName] : Launchers) {
    auto Rank = numberInEnvironment(RankName);
    auto Size = numberInEnvironment(SizeName);
    if (Rank && Size)
      return *Rank || *Size != 1 ? Rank : std::nullopt;
  }
  return std::nullopt;
}

std::string reportPathOfProcess(StringRef Path) {
  SmallVector<StringRef> Pieces;
  size_t NameStart = Path.rfind('/') + 1;
  Path.substr(NameStart).split(Pieces, "%p");
  std::string Own =
      Path.take_front(NameStart).str() + join(Pieces, utostr(getpid()));
  if (auto Rank = launcherRank())
    Own.insert(Own.size() - sys::path::extension(Own).size(),
               "." + utostr(*Rank));
  return Own;
}

} // namespace hone
