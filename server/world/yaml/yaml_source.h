#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Checks of YAML as it is written, for the mistakes that yaml-cpp passes over without an error.
// All offsets count bytes of UTF-8 text with LF line ends.
namespace townsfolk::world {

struct SourceFault {
  std::size_t offset = 0;
  std::string message;  // What is wrong, and how to fix it.
};

// Where the parts of one scalar lie in the text.
struct WrittenScalar {
  std::size_t start = 0;  // The offset of its anchor or tag, if it has one.
  std::string_view tag;
  std::size_t content = 0;  // The offset of its opening quote, or of its first character.
  char quote = 0;           // 0 if it is not quoted.
  // For a quoted scalar: the offset just past the closing quote, or npos if there is none.
  std::size_t end = std::string_view::npos;
};

// `start` is where the parser says that a scalar is.
WrittenScalar written_scalar_at(std::string_view text, std::size_t start);

struct ParsedScalar {
  WrittenScalar written;
  std::string value;
};

// Parses the text again, and returns every scalar in order. Nothing if the syntax is broken.
std::optional<std::vector<ParsedScalar>> find_scalars(const std::string& text);

// Finds these errors: a quote that is never closed, or that swallows later keys or items; a word
// that is dropped as a tag; a NUL; a no-break space in place of a space. `value` is the parser's
// result for the scalar.
std::optional<SourceFault> check_scalar(std::string_view text, const WrittenScalar& scalar,
                                        std::string_view value);

// How far a quoted scalar's later lines must be indented, so that none is taken for a key or item.
std::size_t continuation_indent(std::string_view text, const WrittenScalar& scalar);

// Whether unquoted text has a no-break space where YAML would give a space a meaning.
bool has_misplaced_no_break_space(std::string_view value);

// The start of each line that the parser drops as an unknown directive, because it begins with '%'.
std::vector<std::size_t> find_dropped_lines(const std::string& text);

// Finds where more brackets are open than kYamlDepthMax could ever allow. The parser would read
// ahead through them slowly and without bound.
std::optional<std::size_t> find_runaway_brackets(std::string_view text);

// The quote or no-break space that explains a syntax error, if there is one from `from` to `to`.
std::optional<SourceFault> find_cause_of_error(std::string_view text, std::size_t from,
                                               std::size_t to);

}  // namespace townsfolk::world
