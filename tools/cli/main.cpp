#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>

#include "tools/cli/framework/command.h"
#include "tools/cli/framework/settings.h"

namespace townsfolk::cli {
namespace {

// Only records the given values. A required setting may still come from a variable or a file.
void add_option(CLI::App& parser, const Option& option, bool is_setting,
                std::vector<Setting>& flags) {
  const auto note = [&option, &flags](const std::string& text) {
    flags.push_back({&option, text, option.name});
  };
  if (std::holds_alternative<bool*>(option.value)) {
    parser.add_flag(option.name, option.help)->each(note);
  } else if (std::holds_alternative<Texts*>(option.value)) {
    CLI::Option* added = parser.add_option(option.name, option.help);
    // A flag takes one value each time that it is given.
    if (added->get_positional()) added->expected(0, -1)->allow_extra_args();
    added->take_all()->each(note);
    added->type_name(option.value_name);
  } else {
    CLI::Option* added = parser.add_option_function<std::string>(option.name, note, option.help);
    added->type_name(option.value_name);
    added->required(option.is_needed() && !is_setting);
  }
}

int run_command_line(int argc, char** argv) {
  CLI::App program("Keeps a game world's ambient population alive.", "townsfolk");
  program.set_version_flag("--version", "townsfolk " TOWNSFOLK_VERSION);
  program.footer("Example:\n  townsfolk new my-town && townsfolk serve my-town/world.yaml");
  program.require_subcommand(0, 1);
  const std::vector<Command> commands = registered_commands();
  std::vector<Setting> flags;
  for (const Command& command : commands) {
    CLI::App& parser = *program.add_subcommand(command.name, command.summary);
    parser.footer("Example:\n  " + command.example);
    for (const Option& option : command.options) {
      add_option(parser, option, command.has_settings, flags);
    }
  }
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& failure) {
    return failure.get_exit_code() == 0 ? program.exit(failure) : bad_usage(failure.what());
  }
  for (const Command& command : commands) {
    if (program.got_subcommand(command.name)) return run_with_flags(command, flags);
  }
  fmt::print(stderr, "{}", program.help());
  return kBadUsage;
}

}  // namespace
}  // namespace townsfolk::cli

int main(int argc, char** argv) {
  using townsfolk::cli::fail;
  try {
    const int status = townsfolk::cli::run_command_line(argc, argv);
    return std::fflush(stdout) == 0 ? status : fail("cannot write to standard output");
  } catch (const std::bad_alloc&) {
    return fail("out of memory; try fewer NPCs or a smaller level");
  } catch (const std::exception& failure) {
    return fail(failure.what());
  }
}
