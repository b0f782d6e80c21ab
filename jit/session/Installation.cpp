#include "jit/session/Installation.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <dlfcn.h>
#include <link.h>

using namespace llvm;

namespace hone {

static std::string findInstallationRoot() {
  Dl_info Info;
  link_map *Self = nullptr;
  dladdr1(reinterpret_cast<void *>(&findInstallationRoot), &Info,
          reinterpret_cast<void **>(&Self), RTLD_DL_LINKMAP);
  SmallString<256> File;
  std::ignore =
      sys::fs::real_path(*Self->l_name ? Self->l_name : "/proc/self/exe", File);
  return sys::path::parent_path(sys::path::parent_path(File)).str();
}

StringRef version() { return HONE_VERSION; }

std::string installedPath(StringRef Relative) {
  // Never destroyed: other threads may ask while the process exits.
  static const auto *Root = new std::string(findInstallationRoot());
  return (*Root + "/" + Relative).str();
}

} // namespace hone
