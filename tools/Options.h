// Kinds of option that several commands have.

#ifndef HONE_TOOLS_OPTIONS_H
#define HONE_TOOLS_OPTIONS_H

#include "jit/model/Json.h"
#include <CLI/CLI.hpp>

namespace hone {

/// Accepts a finite number from \p Least to \p Most.
CLI::Validator numberBetween(double Least, double Most);

/// Accepts one of \p Names, in any case, and gives it as it is spelled there.
CLI::Validator oneOf(llvm::ArrayRef<const char *> Names);

/// An option that sets \p Value, an E or an optional one, by name.
template <NamedEnum E>
CLI::Option *addChoice(CLI::App &App, const char *Name, auto &Value,
                       const char *Help) {
  auto Set = [&Value](const std::string &Text) {
    E Named = *enumNamed<E>(Text);
    Value = Named;
  };
  return App.add_option_function<std::string>(Name, Set, Help)
      ->transform(oneOf(enumNames(E())));
}

/// A time, which may also be given as in "90s", "5m" or "1h".
CLI::Option *addSeconds(CLI::App &App, const char *Name, double &Value,
                        double Least, const char *Help);

constexpr llvm::StringLiteral StandardOutput = "/dev/stdout";

/// A file to write, with "-" for StandardOutput.
CLI::Option *addOutput(CLI::App &App, const char *Name, std::string &Path,
                       const char *Help);

/// --kernel, which may be repeated.
void addKernelGlobs(CLI::App &App, std::vector<std::string> &Globs);

/// The command to run, which ends the options.
void addCommand(CLI::App &App, std::vector<std::string> &Words);

} // namespace hone

#endif
