#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>

#include "tools/cli/command.h"

namespace townsfolk::cli {
namespace {

// Numbers are decimal, where CLI11 would read 010 as eight.
template <typename Number>
Number parse_option_number(const Option& option, const std::string& text) {
  constexpr bool kWhole = std::is_integral_v<Number>;
  Number number{};
  bool valid = false;
  if constexpr (kWhole) {
    valid = absl::SimpleAtoi(text, &number);
  } else {
    valid = absl::SimpleAtod(text, &number);
  }
  const auto value = static_cast<double>(number);
  if (valid && value >= option.least && value <= option.most) return number;
  throw CLI::ValidationError(option.name,
                             fmt::format("'{}' is not a {}number from {:.15g} to {:.15g}", text,
                                         kWhole ? "whole " : "", option.least, option.most));
}

template <typename Value>
void store_option(const Option& option, const std::string& text, Value& value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    value = text;
  } else if constexpr (std::is_arithmetic_v<Value>) {
    value = parse_option_number<Value>(option, text);
  } else {
    store_option(option, text, value.emplace());
  }
}

template <typename Value>
void add_option(CLI::App& parser, const Option& option, Value* value) {
  if constexpr (std::is_same_v<Value, bool>) {
    parser.add_flag_callback(option.name, [value] { *value = true; }, option.help);
  } else {
    const auto store = [&option, value](const std::string& text) {
      store_option(option, text, *value);
    };
    CLI::Option* added = parser.add_option_function<std::string>(option.name, store, option.help);
    added->type_name(option.value_name);
    const bool positional = !option.name.starts_with('-');
    added->required(option.required || (positional && !option.may_be_absent));
  }
}

int run_command_line(int argc, char** argv) {
  CLI::App program("Keeps a game world's ambient population alive.", "townsfolk");
  program.set_version_flag("--version", "townsfolk " TOWNSFOLK_VERSION);
  program.footer("Example:\n  townsfolk new my-town && townsfolk serve my-town/world.yaml");
  program.require_subcommand(0, 1);
  const std::vector<Command> commands = registered_commands();
  for (const Command& command : commands) {
    CLI::App& parser = *program.add_subcommand(command.name, command.summary);
    parser.footer("Example:\n  " + command.example);
    for (const Option& option : command.options) {
      std::visit([&](auto* value) { add_option(parser, option, value); }, option.value);
    }
  }
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& failure) {
    return failure.get_exit_code() == 0 ? program.exit(failure) : bad_usage(failure.what());
  }
  for (const Command& command : commands) {
    if (program.got_subcommand(command.name)) return command.run();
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
