#include "runtime/core/Report.h"
#include "jit/session/Output.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <map>
#include <unistd.h>

using namespace llvm;

namespace hone {
namespace {

void mergeVariant(std::vector<VariantReport> &All, const VariantReport &New) {
  auto Same = find_if(All, [&](const VariantReport &V) {
    return V.Facts == New.Facts && V.Choices == New.Choices;
  });
  if (Same == All.end())
    return All.push_back(New);
  uint64_t Launches = Same->Launches + New.Launches;
  bool FromCache = Same->FromCache && New.FromCache;
  if (New.Launches > Same->Launches || Same->State == VariantState::Pending)
    *Same = New;
  Same->Launches = Launches;
  Same->FromCache = FromCache;
}

void mergeKernel(KernelReport &Sum, const KernelReport &New) {
  Sum.Launches += New.Launches;
  Sum.SpecializedLaunches += New.SpecializedLaunches;
  if (Sum.SpecializedLaunches)
    Sum.Reason.clear();
  if (!Sum.OriginalUs)
    Sum.OriginalUs = New.OriginalUs;
  for (uint32_t Device : New.Devices)
    if (!is_contained(Sum.Devices, Device))
      Sum.Devices.insert(lower_bound(Sum.Devices, Device), Device);
  for (const VariantReport &V : New.Variants)
    mergeVariant(Sum.Variants, V);
}

std::optional<uint32_t> numberInEnvironment(const char *Name) {
  uint32_t Value;
  return to_integer(getenv(Name), Value, 10) ? std::optional(Value)
                                             : std::nullopt;
}

} // namespace

Report Report::merge(ArrayRef<Report> Parts) {
  Report Sum;
  std::map<std::array<StringRef, 3>, size_t> Positions;
  for (const Report &Part : Parts) {
    Sum.Version = Part.Version;
    Sum.Use = Part.Use;
    Sum.Compiles += Part.Compiles;
    Sum.CacheHits += Part.CacheHits;
    append_range(Sum.Processes, Part.Processes);
    for (const KernelReport &K : Part.Kernels) {
      auto [Entry, IsNew] = Positions.try_emplace(
          {K.Symbol, K.Snapshot, K.Target}, Sum.Kernels.size());
      if (IsNew)
        Sum.Kernels.push_back(K);
      else
        mergeKernel(Sum.Kernels[Entry->second], K);
    }
  }
  stable_sort(Sum.Kernels,
              [](auto &A, auto &B) { return A.Launches > B.Launches; });
  return Sum;
}

Error Report::write(StringRef Path) const {
  return writeOutput(Path, formatv("{0:2}\n", encode(*this)).str());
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
  Path.split(Pieces, "%p");
  std::string Own = join(Pieces, utostr(getpid()));
  if (auto Rank = launcherRank())
    Own.insert(Own.size() - sys::path::extension(Own).size(),
               "." + utostr(*Rank));
  return Own;
}

} // namespace hone
