#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace townsfolk::world {

// Lines and columns count from 1, and columns count characters.
struct Position {
  int line = 1;
  int column = 1;
  // 0 in the file that is being read. In a file that a world includes, it is the number that
  // Diagnostics::add_source gave.
  int source = 0;

  auto operator<=>(const Position&) const = default;
};

struct Diagnostic {
  std::string file;
  Position at;
  std::string message;  // What is wrong, and how to fix it.
  bool operator==(const Diagnostic&) const = default;
};

// Collects every error and warning in a world's files, so that one run reports them all.
class Diagnostics {
 public:
  // Past this many errors, or warnings, the rest are only counted.
  static constexpr std::size_t kListedMax = 1000;

  void error(std::string_view file, Position at, std::string message);
  void warning(std::string_view file, Position at, std::string message);

  // An error or a warning at a position with the number that this returns names this file.
  int add_source(std::string file);
  std::string_view file_of(Position at, std::string_view own_file) const {
    return at.source == 0 ? own_file : sources_[at.source - 1];
  }

  bool ok() const { return error_count_ == 0; }
  std::size_t error_count() const { return error_count_; }
  std::size_t warning_count() const { return warning_count_; }
  // In order of file, line and column.
  std::span<const Diagnostic> errors() const { return errors_; }
  std::span<const Diagnostic> warnings() const { return warnings_; }

  // One line each: `file:line:column: message`, and `file:line:column: warning: message`.
  std::string text() const;

 private:
  std::vector<std::string> sources_;
  std::vector<Diagnostic> errors_;
  std::vector<Diagnostic> warnings_;
  std::size_t error_count_ = 0;
  std::size_t warning_count_ = 0;
};

// A user's text in quotes, on one line, with control characters escaped and its length bounded.
std::string quote(std::string_view text);

// Returns "did you mean 'x'?" for the nearest known name, or a list of the names if none is near.
// Of a long list it gives only the first few.
std::string suggest(std::string_view unknown, std::span<const std::string_view> known);

}  // namespace townsfolk::world
