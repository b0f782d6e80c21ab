// The life of a variant, from its request to its verdict:
//
//   pending --> checking --------------> trial --> active
//      |          |   `--> suspect ------^  |       ^  |
//      v          v          |              |       |  v
//    failed     differs <----'              `-----> slower
//
// A variant serves launches in `trial` and `active` only. One that is
// `checking` or `suspect` may also fail, if it must be checked and cannot be.

#ifndef HONE_RUNTIME_CORE_LIFECYCLE_H
#define HONE_RUNTIME_CORE_LIFECYCLE_H

#include <array>
#include <cstdint>
#include <optional>

namespace hone {

enum class VariantState : uint8_t {
  Pending,  ///< It is being compiled or loaded.
  Checking, ///< Its results are yet to be compared with the original's.
  Suspect,  ///< They differed, so the original is compared with itself.
  Trial,    ///< It is being timed.
  Active,
  Slower, ///< It lost its last trial.
  Differs,
  Failed
};
inline auto enumNames(VariantState) {
  return std::array{"pending", "checking", "suspect", "trial",
                    "active",  "slower",   "differs", "failed"};
}

enum class VariantEvent : uint8_t {
  Loaded,
  Cleared,    ///< It passed its check, or may go without one.
  Mismatched, ///< Its results were not the original's.
  Convicted,  ///< That is known to be the variant's fault.
  Won,
  Lost,
  Failed
};

/// The state after \p Event; none if that cannot happen in \p State.
constexpr std::optional<VariantState> stateAfter(VariantState State,
                                                 VariantEvent Event) {
  using S = VariantState;
  using E = VariantEvent;
  constexpr struct {
    S From;
    E On;
    S To;
  } Steps[] = {{S::Pending, E::Loaded, S::Checking},
               {S::Pending, E::Failed, S::Failed},
               {S::Checking, E::Cleared, S::Trial},
               {S::Checking, E::Mismatched, S::Suspect},
               {S::Checking, E::Convicted, S::Differs},
               {S::Checking, E::Failed, S::Failed},
               {S::Suspect, E::Cleared, S::Trial},
               {S::Suspect, E::Convicted, S::Differs},
               {S::Suspect, E::Failed, S::Failed},
               {S::Trial, E::Won, S::Active},
               {S::Trial, E::Lost, S::Slower},
               {S::Active, E::Lost, S::Slower},
               {S::Slower, E::Won, S::Active}};
  for (auto [From, On, To] : Steps)
    if (From == State && On == Event)
      return To;
  return std::nullopt;
}

} // namespace hone

#endif
