#include "tools/Options.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {

CLI::Validator numberBetween(double Least, double Most) {
  auto Check = [=](const std::string &Text) -> std::string {
    double Value;
    if (to_float(Text, Value) && Value >= Least && Value <= Most)
      return "";
    return formatv("'{0}' is no number from {1} to {2}", Text,
                   format("%.10g", Least), format("%.10g", Most));
  };
  return {Check, ""};
}

CLI::Validator oneOf(ArrayRef<const char *> Names) {
  std::vector<StringRef> All(Names.begin(), Names.end());
  auto Check = [All](std::string &Text) -> std::string {
    for (StringRef Name : All)
      if (Name.equals_insensitive(StringRef(Text).trim())) {
        Text = Name;
        return "";
      }
    return formatv("'{0}' is none of {1}", Text, join(All, ", "));
  };
  return {Check, ""};
}

CLI::Option *addSeconds(CLI::App &App, const char *Name, double &Value,
                        double Least, const char *Help) {
  const std::map<std::string, double> Units = {
      {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  return App.add_option(Name, Value, Help)
      ->type_name("SECONDS")
      ->transform(CLI::AsNumberWithUnit(Units).description(""))
      ->check(numberBetween(Least, 1e6));
}

CLI::Option *addOutput(CLI::App &App, const char *Name, std::string &Path,
                       const char *Help) {
  return App.add_option(Name, Path, Help)
      ->type_name("FILE")
      ->transform([](const std::string &Text) {
        return Text == "-" ? StandardOutput.str() : Text;
      });
}

void addKernelGlobs(CLI::App &App, std::vector<std::string> &Globs) {
  App.add_option("--kernel", Globs,
                 "Only the kernels that match; may be repeated")
      ->option_text("GLOB")
      ->allow_extra_args(false);
}

void addCommand(CLI::App &App, std::vector<std::string> &Words) {
  App.add_option("command", Words, "The program and its arguments, after --")
      ->option_text("...")
      ->required();
  App.positionals_at_end();
}

} // namespace hone
