// `hone flags`: what a HIP compile-and-link command needs.

#include "jit/session/Installation.h"
#include "tools/Command.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hone {
namespace {

/// A flag with a space is escaped, for make and eval. Others are left as they
/// are, for $(hone flags).
std::string escapeIfSplit(StringRef Flag) {
  if (none_of(Flag, isSpace))
    return Flag.str();
  std::string Escaped;
  for (char C : Flag) {
    if (isASCII(C) && !isAlnum(C) && !StringRef("/-_.,=").contains(C))
      Escaped += '\\';
    Escaped += C;
  }
  return Escaped;
}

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
    // ccache notices a new file after -fplugin, but not after -fpass-plugin.
    // The driver warns of the last flag in a file that is not HIP, unless it
    // goes straight to the compiler.
    std::vector<std::string> Flags = {"-fplugin=" + Plugin,
                                      "-fpass-plugin=" + Plugin,
                                      "-Xclang=-fhip-kernel-arg-name"};
    if (Rdc)
      Flags.insert(Flags.end(),
                   {"-Xoffload-linker", "--load-pass-plugin=" + Plugin});
    if (Link) {
      // A run path is a list, and -Wl takes one too.
      if (StringRef(Folder).find_first_of(":,") != StringRef::npos)
        return failure("programs cannot be linked to '{0}', which has a colon "
                       "or comma; move Hone, or use `hone run`",
                       Folder);
      Flags.insert(Flags.end(),
                   {"-I" + installedPath("include"), "-L" + Folder,
                    "-Wl,-rpath," + Folder,
                    "-Wl,--push-state,--no-as-needed,-lhone,--pop-state"});
    }
    if (any_of(Folder, isSpace))
      errs() << "hone: Hone's path has a space, at which a shell splits $(hone "
                "flags); put `eval` before the command, or move Hone\n";
    outs() << join(map_range(Flags, escapeIfSplit), " ") << '\n';
    return 0;
  }

  bool Link = false, Rdc = false;
};

RegisterCommand<FlagsCommand>
    RegisterFlags("flags", "Print the flags that build a program for Hone");

} // namespace
} // namespace hone
