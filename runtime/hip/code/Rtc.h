// Gives a snapshot to the code that an application compiles with hipRTC.
//
// hipRTC cannot load the plugin: its clang may hide its LLVM, or be another
// than Hone's, and the application's compile would then fail. It is only asked
// to embed its bitcode. The worker builds that with the plugin when the
// application loads the code, which may be in a later run, from its own cache.

#ifndef HONE_RUNTIME_HIP_CODE_RTC_H
#define HONE_RUNTIME_HIP_CODE_RTC_H

#include <string>

namespace hone {

/// At most one member is set, and none for code that is not hipRTC's.
struct RtcCode {
  std::string Rebuilt;  ///< To be loaded in place of the application's.
  std::string WhyPlain; ///< Why it stays without a snapshot.
};

/// \p Image is what the application gives to hipModuleLoadData.
RtcCode rebuildRtcCode(const void *Image);

} // namespace hone

#endif
