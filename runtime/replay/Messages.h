// What hone-replayer and its client send each other.

#ifndef HONE_RUNTIME_REPLAY_MESSAGES_H
#define HONE_RUNTIME_REPLAY_MESSAGES_H

#include "jit/model/Variant.h"
#include "runtime/hsa/DeviceInfo.h"
#include "runtime/replay/Compare.h"
#include "runtime/replay/Roofline.h"

namespace hone {

enum class ReplayAction : uint8_t {
  Restore, ///< Comes first, and once.
  Verify,
  Time,
  TimeCold,
  CountWork,
  MeasurePeaks
};
inline auto enumNames(ReplayAction) {
  return std::array{"restore",   "verify",     "time",
                    "time-cold", "count-work", "measure-peaks"};
}

struct ReplayRequest {
  ReplayAction Action = ReplayAction::Restore;
  uint32_t Gpu = 0;
  bool MayMove = false; ///< As for Stage::claimAddresses.
  Tolerance Allowed;
  /// The kernel to run: 0 is the original, and variants count up from 1.
  uint32_t Kernel = 0;
  /// The next variant, at its first use. Its code is the message's object.
  std::optional<Variant> New;

  static void members(auto &Self, auto &&Visit) {
    Visit("action", Self.Action);
    Visit("gpu", Self.Gpu);
    Visit("may_move", Self.MayMove);
    Visit("tolerance", Self.Allowed);
    Visit("kernel", Self.Kernel);
    Visit("new", Self.New);
  }
};

struct ReplayReply {
  /// After a failure the process's memory and GPU are in no known state.
  std::string Failure;
  /// The process's own mappings lie where the recorded memory must go.
  bool NeedsNewLayout = false;
  DeviceInfo Device;
  double Nanoseconds = 0;
  LaunchWork Work;
  PeakRates Peak;

  static void members(auto &Self, auto &&Visit) {
    Visit("failure", Self.Failure);
    Visit("needs_new_layout", Self.NeedsNewLayout);
    Visit("device", Self.Device);
    Visit("nanoseconds", Self.Nanoseconds);
    Visit("work", Self.Work);
    Visit("peak", Self.Peak);
  }
};

} // namespace hone

#endif
