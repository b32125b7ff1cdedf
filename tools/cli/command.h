#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace townsfolk::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kFailure = 1;  // Bad input, or a failed run.
inline constexpr int kBadUsage = 2;

// Describes the command line without CLI11, which takes long to compile and stays in main.cpp.
struct Option {
  std::string name;        // "--npcs", or "WORLD" for a positional argument.
  std::string value_name;  // "N", as help shows it.
  std::string help;
  // A bool is a flag. A plain value's first content is its default.
  std::variant<bool*, std::string*, std::int64_t*, double*, std::optional<std::string>*,
               std::optional<std::int64_t>*, std::optional<double>*>
      value;
  bool required = false;  // A positional argument is, unless it may be absent.
  // A number outside these is bad usage.
  double least = 0;
  double most = 1e18;
  bool may_be_absent = false;  // For a positional argument.
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  // Keeps alive whatever the options point to, and returns the exit status.
  std::function<int()> run;
};

// Define one at namespace scope in a command's file to add it to the program.
struct Registration {
  explicit Registration(Command (*describe)()) noexcept;
};

std::vector<Command> registered_commands();

// Each prints the message on standard error and returns its exit status.
int fail(std::string_view message);
int bad_usage(std::string_view message);

}  // namespace townsfolk::cli
