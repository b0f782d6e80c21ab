// `hone flags`: what a HIP compile-and-link command needs.

#include "jit/session/Installation.h"
#include "tools/Command.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hone {
namespace {

class FlagsCommand : public Command {
  void define(CLI::App &App) override {
    App.add_flag("--link", Link,
                 "Also link libhone, for its API or to do without `hone run`");
    App.add_flag("--rdc", Rdc, "Add what -fgpu-rdc needs");
    App.footer("Example: hipcc $(hone flags) -O3 app.hip -o app");
  }

  Expected<int> run() override {
    std::string Plugin = pluginPath(), Folder = installedPath("lib");
    if (!sys::fs::exists(Plugin))
      return failure("the plugin {0} is missing", Plugin);
    outs() << "-fpass-plugin=" << Plugin;
    if (Rdc)
      outs() << " -Xoffload-linker --load-pass-plugin=" << Plugin;
    if (Link)
      outs() << " -I" << installedPath("include") << " -L" << Folder
             << " -Wl,-rpath," << Folder
             << " -Wl,--push-state,--no-as-needed,-lhone,--pop-state";
    outs() << '\n';
    return 0;
  }

  bool Link = false, Rdc = false;
};

RegisterCommand<FlagsCommand>
    RegisterFlags("flags", "Print the flags that build a program for Hone");

} // namespace
} // namespace hone
