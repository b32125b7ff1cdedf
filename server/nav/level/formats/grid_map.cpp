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

// Gives the area of each character of a grid.
class GridLegend {
 public:
  explicit GridLegend(const std::vector<CostRule>& costs) : areas_(costs) {}

  const Areas& areas() const { return areas_; }
  // `character` is one character in UTF-8.
  AreaId area_of(std::string_view character) {
    if (character.size() > 1) return look_up(character);
    std::optional<AreaId>& known = of_byte_[static_cast<unsigned char>(character[0])];
    if (!known) known = look_up(character);
    return *known;
  }

 private:
  AreaId look_up(std::string_view character) {
    const bool is_ground = character == "." || character == "G" || character == "S";
    return areas_.find(character).value_or(is_ground ? kPlainArea : kBlockedArea);
  }

  Areas areas_;
  std::array<std::optional<AreaId>, 256> of_byte_;
};

// Appends a row's cells, and returns their number.
int parse_grid_row(std::string_view line, GridLegend& legend, Grid& grid) {
  int cells = 0;
  for (std::size_t start = 0, end = 0; start < line.size(); start = end) {
    for (++end; end < line.size() && (line[end] & 0xC0) == 0x80;) ++end;
    if (cells >= grid.columns && (line[start] == ' ' || line[start] == '\t')) continue;
    grid.open.push_back(legend.area_of(line.substr(start, end - start)));
    ++cells;
  }
  return cells;
}

}  // namespace

absl::StatusOr<Grid> parse_grid_map(std::string_view text, const std::vector<CostRule>& costs) {
  GridLegend legend(costs);
  Grid grid{.area_costs = legend.areas().costs()};
  int line_number = 0;
  if (absl::Status status = parse_grid_header(text, grid, line_number); !status.ok()) return status;
  for (int row = 0; row < grid.rows; ++row) {
    const int cells = parse_grid_row(take_line(text), legend, grid);
    ++line_number;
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
  if (absl::Status status = legend.areas().check_all_used("character"); !status.ok()) return status;
  return grid;
}

}  // namespace townsfolk::nav
