// hone-sim: replaces itself with a command whose processes see simulated GPUs.

#include "sim/Options.h"
#include <CLI/CLI.hpp>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace fs = std::filesystem;

static int fail(const std::string &Message, int Status = 2) {
  fprintf(stderr, "hone-sim: %s\n", Message.c_str());
  return Status;
}

static fs::path preloadLibrary() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "lib/libhone-sim-preload.so";
}

static void addPreload(const std::string &Library) {
  const char *Others = getenv("LD_PRELOAD");
  std::string List = Others && *Others ? Others + (":" + Library) : Library;
  setenv("LD_PRELOAD", List.c_str(), 1);
}

static int execute(std::vector<std::string> &Command) {
  std::vector<char *> Words(Command.size() + 1);
  std::ranges::transform(Command, Words.begin(),
                         [](std::string &Word) { return Word.data(); });
  execvp(Words[0], Words.data());
  int Cause = errno;
  return fail("cannot run '" + Command[0] + "': " + strerror(Cause),
              Cause == ENOENT ? 127 : 126);
}

static int simulate(sim::Options &Settings, std::vector<std::string> &Command) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    return fail("this processor lacks AVX2 or FMA");
  std::string Library = preloadLibrary();
  if (!fs::exists(Library))
    return fail("cannot find " + Library);
  if (Library.find_first_of(" :") != std::string::npos)
    return fail("cannot preload a path with a space or colon: " + Library);
  if (!Settings.StatsFile.empty()) {
    Settings.StatsFile = fs::absolute(Settings.StatsFile);
    if (open(Settings.StatsFile.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666) <
        0)
      return fail("cannot write '" + Settings.StatsFile +
                  "': " + strerror(errno));
  }
  Settings.exportToEnvironment();
  addPreload(Library);
  return execute(Command);
}

int main(int Count, char **Arguments) try {
  sim::Options Settings;
  std::vector<std::string> Command, ChipNames;
  for (const sim::Chip &Each : sim::Chip::all())
    ChipNames.emplace_back(Each.Name);
  std::string ChipName = Settings.Gpu->Name;
  CLI::App App("Runs a command on simulated AMD GPUs.", "hone-sim");
  App.add_option("--gpu", ChipName,
                 "A small chip that counts instructions, or a whole one that "
                 "also estimates time")
      ->transform(CLI::IsMember(ChipNames, CLI::ignore_case))
      ->capture_default_str();
  App.add_option("--gpus", Settings.Gpus, "How many of them")
      ->check(CLI::Range(1U, sim::MaxGpus))
      ->capture_default_str();
  App.add_option("--stats", Settings.StatsFile,
                 "Append a JSON line of figures for each dispatch")
      ->option_text("FILE");
  App.add_flag("--skew-approx", Settings.SkewApprox,
               "Move inexact results of approximate instructions by 1 ulp");
  App.add_option("--noise", Settings.NoiseSeed,
                 "Vary the estimated times as a GPU does, from this seed")
      ->option_text("SEED");
  App.add_option("command", Command, "The program and its arguments, after --")
      ->option_text("CMD...");
  App.positionals_at_end();
  try {
    App.parse(Count, Arguments);
  } catch (const CLI::Success &Help) {
    return App.exit(Help);
  }
  if (Command.empty())
    return fail("no command to run; see hone-sim --help");
  Settings.Gpu = &sim::Chip::named(ChipName);
  if (Settings.NoiseSeed && !Settings.Gpu->Timing)
    return fail("--noise needs a whole chip, such as --gpu mi300a");
  return simulate(Settings, Command);
} catch (const std::exception &Error) {
  return fail(Error.what());
}
