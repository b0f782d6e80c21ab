// The hone command: parses the command line and runs one subcommand.

#include "jit/session/Installation.h"
#include "tools/Command.h"
#include "llvm/Config/llvm-config.h"

using namespace llvm;
using namespace hone;

std::vector<Command::Entry> &Command::all() {
  static std::vector<Entry> All;
  return All;
}

static int printError(std::string Message, int Status) {
  std::replace(Message.begin(), Message.end(), '\n', ' ');
  errs() << "hone: " << Message << '\n';
  return Status;
}

static int parseAndRun(int Count, char **Arguments) {
  CLI::App App("Specializes HIP kernels for the launches they get.", "hone");
  App.set_version_flag(
      "--version",
      ("hone " + version() + " (LLVM " LLVM_VERSION_STRING ")").str());
  App.require_subcommand(0, 1);
  for (Command::Entry &Entry : Command::all())
    Entry.Instance->define(*App.add_subcommand(Entry.Name, Entry.Description));
  try {
    App.parse(Count, Arguments);
  } catch (const CLI::Success &Request) {
    return App.exit(Request);
  } catch (const CLI::ParseError &Problem) {
    // A mistyped option is the likeliest cause, and CLI11 looks for it last.
    for (const std::string &Extra : App.remaining(/*recurse=*/true))
      if (Extra != "--")
        return printError("unknown argument '" + Extra + "'", 2);
    return printError(Problem.what(), 2);
  }
  for (Command::Entry &Entry : Command::all()) {
    if (!App.got_subcommand(Entry.Name))
      continue;
    Expected<int> Status = Entry.Instance->run();
    return Status ? *Status : printError(toString(Status.takeError()), 1);
  }
  errs() << App.help();
  return 2;
}

int main(int Count, char **Arguments) {
  try {
    return parseAndRun(Count, Arguments);
  } catch (const std::exception &Problem) {
    return printError(Problem.what(), 2);
  }
}
