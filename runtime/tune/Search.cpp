#include "runtime/tune/Search.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {

std::vector<Tuning> SearchSpace::neighbours(const Tuning &From) const {
  std::vector<Tuning> All;
  auto Vary = [&](auto Member, auto... Values) {
    ((All.emplace_back(From).*Member = Values), ...);
  };
  Vary(&Tuning::MergeThreads, 4U, 1U);
  Vary(&Tuning::UnrollBudget, 4000U, 100U);
  for (size_t Array = 0; Array < Arrays; ++Array)
    for (auto Place :
         {Placement::Registers, Placement::Lds, Placement::Scratch}) {
      std::vector<Placement> &Places = All.emplace_back(From).Arrays;
      Places.resize(std::max(Places.size(), Array + 1));
      Places[Array] = Place;
    }
  Vary(&Tuning::Scheduler, Schedule::Latency, Schedule::Occupancy);
  Vary(&Tuning::WavesPerUnit, 1U, MaxWaves / 2, MaxWaves, 2U);
  Vary(&Tuning::MergeThreads, 2U);
  Vary(&Tuning::UnrollBudget, 16'000U, 1500U, 0U);
  Vary(&Tuning::UseOverlap, !From.UseOverlap);
  for (uint32_t Offset : Scalars) {
    std::vector<uint32_t> &Unused = All.emplace_back(From).UnusedFields;
    if (!std::erase(Unused, Offset))
      Unused.insert(lower_bound(Unused, Offset), Offset);
  }
  return All;
}

std::optional<Tuning> Search::next(const SearchSpace &Space,
                                   const TuningResult &SoFar) {
  auto IsNew = [&](const Tuning &Next) {
    return Next != Tuning() && none_of(SoFar.Candidates, [&](const auto &Old) {
             return Old.Choices == Next;
           });
  };
  if (auto First = find_if(Space.Ranked, IsNew); First != Space.Ranked.end())
    return *First;
  const Candidate *Best = SoFar.winner();
  std::vector<Tuning> Near = Space.neighbours(Best ? Best->Choices : Tuning());
  for (size_t Left = Near.size(); Left; --Left) {
    Position %= Near.size();
    if (const Tuning &Next = Near[Position++]; IsNew(Next))
      return Next;
  }
  return std::nullopt;
}

std::string describeChoices(const Tuning &Choices, const KernelInfo *Kernel) {
  std::vector<std::string> Parts;
  if (Choices.MergeThreads)
    Parts.push_back("merge " + utostr(*Choices.MergeThreads));
  if (Choices.UnrollBudget)
    Parts.push_back("unroll " + utostr(*Choices.UnrollBudget));
  if (Choices.WavesPerUnit)
    Parts.push_back("waves " + utostr(*Choices.WavesPerUnit));
  if (Choices.Scheduler)
    Parts.push_back("schedule for " + nameOf(*Choices.Scheduler).str());
  for (auto [Index, Place] : enumerate(Choices.Arrays))
    if (Place != Placement::Automatic)
      Parts.push_back(formatv("array {0} in {1}", Index + 1, nameOf(Place)));
  if (!Choices.UseOverlap)
    Parts.emplace_back("without overlap facts");
  for (uint32_t Offset : Choices.UnusedFields) {
    const Field *F = Kernel ? Kernel->fieldAt(Offset) : nullptr;
    Parts.push_back("without " + (F ? Kernel->sourceNameOf(*F)
                                    : "the field at byte " + utostr(Offset)));
  }
  for (const std::string &Pass : Choices.ForcedPasses)
    Parts.push_back("with " + Pass);
  for (const std::string &Pass : Choices.SkippedPasses)
    Parts.push_back("without " + Pass);
  return Parts.empty() ? "default" : join(Parts, ", ");
}

} // namespace hone
