#include "tools/cli/framework/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <sstream>
#include <utility>

namespace townsfolk::cli {
namespace {

std::vector<Command (*)()>& describers() {
  static std::vector<Command (*)()> registered;
  return registered;
}

std::vector<std::string> held_warnings;
std::map<std::string, std::string, std::less<>> option_origins;

int report_error(std::string_view message, std::string_view advice, int status) {
  log_held_warnings();
  std::string text(message);
  const auto origin = option_origins.find(message.substr(0, message.find(':')));
  if (origin != option_origins.end()) text.replace(0, origin->first.size(), origin->second);
  if (app::log_format() == app::LogFormat::kText) {
    text = fmt::format("townsfolk: {}\n{}", text, advice);
  }
  print_lines(app::LogLevel::kError, text);
  return status;
}

}  // namespace

Registration::Registration(Command (*describe)()) noexcept { describers().push_back(describe); }

std::vector<Command> registered_commands() {
  std::vector<Command> commands;
  for (const auto describe : describers()) commands.push_back(describe());
  std::ranges::sort(commands, {}, &Command::name);
  return commands;
}

void print_lines(app::LogLevel level, std::string_view lines) {
  std::istringstream text{std::string(lines)};
  for (std::string line; std::getline(text, line);) {
    if (app::log_format() == app::LogFormat::kJson) {
      app::log_at(level, line);
    } else {
      // fmt::print would throw once the terminal or the log's reader has gone.
      line += '\n';
      std::fwrite(line.data(), 1, line.size(), stderr);
    }
  }
}

void hold_warning(std::string line) { held_warnings.push_back(std::move(line)); }

void log_held_warnings() {
  for (const std::string& line : std::exchange(held_warnings, {})) app::log_warning(line);
}

void note_origin(const std::string& option, const std::string& origin) {
  option_origins[option] = origin;
}

int fail(std::string_view message) { return report_error(message, "", kFailure); }

int bad_usage(std::string_view message) {
  return report_error(message, "Run with --help for the options and an example.", kBadUsage);
}

}  // namespace townsfolk::cli
