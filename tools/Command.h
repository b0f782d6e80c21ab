// A subcommand of `hone`.

#ifndef HONE_TOOLS_COMMAND_H
#define HONE_TOOLS_COMMAND_H

#include "jit/model/Support.h"
#include <CLI/CLI.hpp>

namespace hone {

class Command {
public:
  virtual ~Command() = default;

  /// Declares the options, bound to members.
  virtual void define(CLI::App &App) = 0;
  /// Returns the exit status. An error is printed as one line.
  virtual llvm::Expected<int> run() = 0;

  struct Entry {
    const char *Name, *Description;
    std::unique_ptr<Command> Instance;
  };
  static std::vector<Entry> &all();
};

/// A static object of this type adds a subcommand.
template <typename T> struct RegisterCommand {
  RegisterCommand(const char *Name, const char *Description) {
    Command::all().push_back({Name, Description, std::make_unique<T>()});
  }
};

} // namespace hone

#endif
