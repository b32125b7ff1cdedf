#include "tools/cli/command.h"

#include <fmt/core.h>

#include <algorithm>

namespace townsfolk::cli {
namespace {

std::vector<Command (*)()>& describers() {
  static std::vector<Command (*)()> registered;
  return registered;
}

}  // namespace

Registration::Registration(Command (*describe)()) noexcept { describers().push_back(describe); }

std::vector<Command> registered_commands() {
  std::vector<Command> commands;
  for (const auto describe : describers()) commands.push_back(describe());
  std::ranges::sort(commands, {}, &Command::name);
  return commands;
}

int fail(std::string_view message) {
  fmt::print(stderr, "townsfolk: {}\n", message);
  return kFailure;
}

int bad_usage(std::string_view message) {
  fmt::print(stderr, "townsfolk: {}\nRun with --help for the options and an example.\n", message);
  return kBadUsage;
}

}  // namespace townsfolk::cli
