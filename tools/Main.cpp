// The hone command: parses the command line and runs one subcommand.

#include "jit/session/Installation.h"
#include "tools/Command.h"
#include "tools/report/Text.h"
#include "llvm/Config/llvm-config.h"

using namespace llvm;
using namespace hone;

std::vector<Command::Entry> &Command::all() {
  static std::vector<Entry> All;
  return All;
}

static int printError(std::string Message, int Status) {
  std::replace(Message.begin(), Message.end(), '\n', ' ');
  errs() << "hone: " << printable(Message) << '\n';
  return Status;
}

static std::string explainMistake(const CLI::App &App,
                                  const CLI::ParseError &Problem) {
  auto Chosen = App.get_subcommands();
  std::string Help = formatv("; see `hone {0}--help`",
                             Chosen.empty() ? "" : Chosen[0]->get_name() + " ");
  // A mistyped option is the likeliest cause, and CLI11 looks for it last.
  for (const std::string &Extra : App.remaining(/*recurse=*/true)) {
    if (Extra == "--")
      continue;
    if (Chosen.empty() && !Extra.starts_with('-'))
      return formatv("unknown command '{0}'{1}", Extra,
                     Extra.find('/') == Extra.npos
                         ? Help
                         : "; to run a program, put `hone run --` before it");
    return formatv("unknown argument '{0}'{1}", Extra, Help);
  }
  return Problem.what() + Help;
}

static int parseAndRun(int Count, char **Arguments) {
  CLI::App App("Specializes HIP kernels for the launches they get.", "hone");
  App.set_version_flag(
      "--version",
      ("hone " + version() + " (LLVM " LLVM_VERSION_STRING ")").str());
  App.require_subcommand(0, 1);
  sort(Command::all(),
       [](auto &A, auto &B) { return StringRef(A.Name) < B.Name; });
  for (Command::Entry &Entry : Command::all())
    Entry.Instance->define(*App.add_subcommand(Entry.Name, Entry.Description));
  App.footer("`hone COMMAND --help` has each command's options.");
  try {
    App.parse(Count, Arguments);
  } catch (const CLI::Success &Request) {
    std::ostringstream Text;
    App.exit(Request, Text);
    outs() << Text.str();
    return 0;
  } catch (const CLI::ParseError &Problem) {
    return printError(explainMistake(App, Problem), 2);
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
    int Status = parseAndRun(Count, Arguments);
    outs().flush();
    std::error_code Lost = outs().error();
    outs().clear_error();
    return Lost ? printError("cannot write the output: " + Lost.message(), 1)
                : Status;
  } catch (const std::exception &Problem) {
    return printError(Problem.what(), 2);
  }
}
