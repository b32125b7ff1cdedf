#include "server/world/csv/sheet_numbers.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

namespace townsfolk::world {
namespace {

// Which decimal marks a text, a column or a sheet shows or allows, as bits.
enum Marks : std::uint8_t { kDecimalPoint = 1, kDecimalComma = 2, kEitherMark = 3 };

bool are_digits(absl::string_view text) { return std::ranges::all_of(text, absl::ascii_isdigit); }

// Gives the number with a point, if the cell is a number whose decimal mark is that one.
std::optional<std::string> read_with(Marks mark, const std::string& cell) {
  const char decimal = mark == kDecimalPoint ? '.' : ',';
  const char* other = mark == kDecimalPoint ? "," : ".";
  const std::string plain = absl::StrReplaceAll(
      cell, {{other, " "}, {"\u00a0", " "}, {"\u202f", " "}, {"'", " "}, {"’", " "}, {"−", "-"}});
  const std::size_t start = plain.starts_with('-') || plain.starts_with('+') ? 1 : 0;
  const std::size_t end = std::min(plain.find_first_of("eE"), plain.size());
  const std::size_t point = std::min(plain.find(decimal), end);
  const std::string fraction = point < end ? plain.substr(point + 1, end - point - 1) : "";
  if (point < start || !are_digits(fraction)) return std::nullopt;

  const std::vector<std::string> groups = absl::StrSplit(plain.substr(start, point - start), ' ');
  std::string whole = groups.front();
  if (groups.size() > 1 && (whole.empty() || whole.size() > 3 || whole[0] == '0')) {
    return std::nullopt;
  }
  for (const std::string& group : std::span(groups).subspan(1)) {
    if (group.size() != 3) return std::nullopt;
    whole += group;
  }
  if (!are_digits(whole) || (whole.empty() && fraction.empty())) return std::nullopt;
  return (plain[0] == '-' ? "-" : "") + whole + (fraction.empty() ? "" : ".") + fraction +
         plain.substr(end);
}

int marks_allowed_by(const std::string& cell) {
  return (read_with(kDecimalPoint, cell) ? kDecimalPoint : 0) |
         (read_with(kDecimalComma, cell) ? kDecimalComma : 0);
}

int marks_shown_in(const Sheet& sheet, std::size_t column) {
  int shown = 0;
  for (const Sheet::Row& row : sheet.rows) {
    if (column >= row.cells.size() || are_digits(row.cells[column])) continue;
    const int allowed = marks_allowed_by(row.cells[column]);
    if (allowed != kEitherMark) shown |= allowed;
  }
  return shown;
}

}  // namespace

void normalise_numbers(Sheet& sheet, std::span<const std::size_t> columns, Diagnostics& found) {
  std::vector<int> in_columns;
  int in_sheet = 0;
  for (const std::size_t column : columns) {
    in_sheet |= in_columns.emplace_back(marks_shown_in(sheet, column));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const int usual = in_columns[i] != 0 ? in_columns[i] : in_sheet;
    for (Sheet::Row& row : sheet.rows) {
      if (columns[i] >= row.cells.size() || are_digits(row.cells[columns[i]])) continue;
      std::string& cell = row.cells[columns[i]];
      const std::optional<std::string> with_point = read_with(kDecimalPoint, cell);
      const std::optional<std::string> with_comma = read_with(kDecimalComma, cell);
      // Where commas separate the cells, a point is a decimal point.
      const bool is_plain = usual == 0 && sheet.separator == ',' && cell.find(',') == cell.npos;
      if (!with_point || !with_comma || with_point == with_comma) {
        cell = with_point.value_or(with_comma.value_or(cell));
      } else if (usual == kDecimalPoint || usual == kDecimalComma || is_plain) {
        cell = usual == kDecimalComma ? *with_comma : *with_point;
      } else {
        found.error("", sheet.position(row, columns[i]),
                    fmt::format("row {}, column {}: {} may mean {} or {}; write it with no mark "
                                "between the thousands, and not with three decimals",
                                row.number, quote(sheet.header.cells[columns[i]]), quote(cell),
                                *with_point, *with_comma));
        cell = *with_point;
      }
    }
  }
}

}  // namespace townsfolk::world
