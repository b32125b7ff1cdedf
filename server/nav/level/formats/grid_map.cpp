#include <absl/strings/ascii.h>

#include "server/nav/level/formats/text.h"
#include "server/nav/level/grid.h"

namespace townsfolk::nav {
namespace {

// Reads up to the line "map", and counts the lines.
absl::Status parse_grid_header(std::string_view& text, Grid& grid, int& line_number) {
  while (!text.empty()) {
    std::string_view line = take_line(text);
    ++line_number;
    const std::string key = absl::AsciiStrToLower(std::string(take_word(line)));
    if (key.empty() || key == "type") continue;
    if (key == "map") {
      if (grid.columns > 0 && grid.rows > 0) return absl::OkStatus();
      return bad_level("line {}: `height N` and `width N` must come before `map`", line_number);
    }
    if (key != "height" && key != "width") {
      return bad_level(
          "line {}: a grid map starts with the lines `type octile`, `height N`, `width N` and "
          "`map`",
          line_number);
    }
    const int cells = to_number<int>(trimmed(line)).value_or(0);
    if (cells < 1 || cells > kGridSideMax) {
      return bad_level("line {}: the {} must be a whole number from 1 to {}", line_number, key,
                       kGridSideMax);
    }
    (key == "height" ? grid.rows : grid.columns) = cells;
  }
  return bad_level("the file ends before the line `map`: it is truncated. Export it again");
}

}  // namespace

absl::StatusOr<Grid> parse_grid_map(std::string_view text) {
  Grid grid;
  int line_number = 0;
  if (absl::Status status = parse_grid_header(text, grid, line_number); !status.ok()) return status;
  for (int row = 0; row < grid.rows; ++row) {
    const std::string_view line = take_line(text);
    ++line_number;
    int cells = 0;
    for (const char letter : line) {
      const bool continues_a_letter = (letter & 0xC0) == 0x80;
      const bool pads = cells >= grid.columns && (letter == ' ' || letter == '\t');
      if (continues_a_letter || pads) continue;
      grid.open.push_back(letter == '.' || letter == 'G' || letter == 'S');
      ++cells;
    }
    if (cells < grid.columns && trimmed(text).empty()) {
      return bad_level(
          "line {}: the file ends after {} of its {} rows: it is truncated. Export it again, or "
          "mend `height`",
          line_number, row, grid.rows);
    }
    if (cells != grid.columns) {
      return bad_level("line {}: this row has {} cells, but `width` is {}. Make them agree",
                       line_number, cells, grid.columns);
    }
  }
  if (!trimmed(text).empty()) {
    return bad_level("line {}: there are more rows than the `height` of {}. Make them agree",
                     line_number + 1, grid.rows);
  }
  return grid;
}

}  // namespace townsfolk::nav
