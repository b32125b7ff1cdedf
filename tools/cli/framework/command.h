#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "server/app/log.h"

namespace townsfolk::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kFailure = 1;  // Bad input, or a failed run.
inline constexpr int kBadUsage = 2;

// The values of an argument or a flag that may be given any number of times.
struct Texts {
  std::vector<std::string> items;

  // Makes room for one more value, as std::optional does for its only one.
  std::string& emplace() { return items.emplace_back(); }
};

// Describes the command line without CLI11, which takes long to compile and stays in main.cpp.
struct Option {
  std::string name;        // "--npcs", or "WORLD" for a positional argument.
  std::string value_name;  // "N", as help shows it.
  std::string help;
  // Where the value is stored. A bool is a flag. A value that is not optional starts as its
  // default.
  std::variant<bool*, std::string*, std::int64_t*, double*, std::optional<std::string>*,
               std::optional<std::int64_t>*, std::optional<double>*, Texts*>
      value;
  bool required = false;  // See also is_needed().
  // A number below `least` or above `most` is a usage error.
  double least = 0;
  double most = 1e18;
  bool may_be_absent = false;  // Makes a positional argument optional.
  // Hides the secret part of a value before it is shown.
  std::string (*shown_as)(std::string_view) = nullptr;

  bool is_needed() const { return required || (!name.starts_with('-') && !may_be_absent); }
};

inline std::vector<Option> join_options(std::initializer_list<std::vector<Option>> lists) {
  std::vector<Option> all;
  for (const std::vector<Option>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  // Keeps alive whatever the options point to, and returns the exit status.
  std::function<int()> run;
  // Whether the options can also come from variables and a file: see with_settings().
  bool has_settings = false;
};

// Define one at namespace scope in a command's file to add it to the program.
struct Registration {
  explicit Registration(Command (*describe)()) noexcept;
};

std::vector<Command> registered_commands();

// Prints whole lines on standard error. If the log is JSON, each line becomes a log entry.
void print_lines(app::LogLevel level, std::string_view lines);
// Holds back a warning that arises before the log's format is known.
void hold_warning(std::string line);
// Logs the warnings that were held back.
void log_held_warnings();

// From now on, a message that begins with that option's name tells where its value came from.
void note_origin(const std::string& option, const std::string& origin);

// Prints the message on standard error, and returns kFailure.
int fail(std::string_view message);
// Prints the message and a hint about --help on standard error, and returns kBadUsage.
int bad_usage(std::string_view message);

}  // namespace townsfolk::cli
