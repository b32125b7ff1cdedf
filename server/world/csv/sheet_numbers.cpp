#include "server/world/csv/sheet_numbers.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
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

bool has_fraction(const std::string& number) {
  const std::size_t point = number.find('.');
  return point != std::string::npos &&
         number.find_first_not_of('0', point + 1) != std::string::npos;
}

int marks_allowed_by(const std::string& cell, bool must_be_whole) {
  int allowed = 0;
  for (const Marks mark : {kDecimalPoint, kDecimalComma}) {
    const std::optional<std::string> number = read_with(mark, cell);
    if (number && !(must_be_whole && has_fraction(*number))) allowed |= mark;
  }
  return allowed;
}

int marks_shown_in(const Sheet& sheet, std::size_t column, bool must_be_whole) {
  int shown = 0;
  for (const Sheet::Row& row : sheet.rows) {
    if (column >= row.cells.size() || are_digits(row.cells[column])) continue;
    const int allowed = marks_allowed_by(row.cells[column], must_be_whole);
    if (allowed != kEitherMark) shown |= allowed;
  }
  return shown;
}

// Rewrites the cells of one column.
class ColumnNormaliser {
 public:
  ColumnNormaliser(const Sheet& sheet, NumberColumn column, int in_sheet, Diagnostics& found)
      : sheet_(sheet),
        column_(column),
        found_(found),
        is_whole_(column.kind == NumberColumn::Kind::kWhole),
        usual_(marks_shown_in(sheet, column.index, false)) {
    // In a column of whole numbers, 1,200 shows that a comma stands between the thousands.
    if (usual_ == 0)
      usual_ = in_sheet | (is_whole_ ? marks_shown_in(sheet, column.index, true) : 0);
  }

  void normalise(Sheet::Row& row) const {
    if (column_.index >= row.cells.size() || are_digits(row.cells[column_.index])) return;
    std::string& cell = row.cells[column_.index];
    if (!cell.starts_with('[')) {
      if (column_.kind != NumberColumn::Kind::kLists) normalise_number(row, cell);
    } else if (is_ambiguous_list(cell)) {
      report(row,
             "is not clear about where each number ends; write it like [0.5, 2500], with a space "
             "after each comma, decimal points, and no mark between the thousands");
      cell.clear();
    }
  }

 private:
  void normalise_number(const Sheet::Row& row, std::string& cell) const {
    const std::optional<std::string> with_point = read_with(kDecimalPoint, cell);
    const std::optional<std::string> with_comma = read_with(kDecimalComma, cell);
    if (!with_point || !with_comma || with_point == with_comma) {
      cell = with_point.value_or(with_comma.value_or(cell));
      return;
    }
    // Where commas separate the cells, a point is a decimal point.
    const bool is_plain = usual_ == 0 && sheet_.separator == ',' && !absl::StrContains(cell, ',');
    const bool is_settled = usual_ == kDecimalPoint || usual_ == kDecimalComma || is_plain;
    const std::string& number = usual_ == kDecimalComma ? *with_comma : *with_point;
    // A whole number with three decimals is more likely a mistake than not.
    if (is_settled && !(is_whole_ && absl::StrContains(number, '.'))) {
      cell = number;
      return;
    }
    report(row, fmt::format("may mean {} or {}; write it with no mark between the thousands, and "
                            "not with three decimals",
                            *with_point, *with_comma));
    cell.clear();
  }

  // True for a list of numbers such as [0,5, 2,5] or [1,000, 2,000].
  bool is_ambiguous_list(const std::string& cell) const {
    if (cell.find_first_not_of("[]0123456789+-.,; ") != std::string::npos) return false;
    const std::vector<std::string> items =
        absl::StrSplit(cell.substr(1, cell.find(']') - 1), absl::ByAnyChar(",;"));
    if (std::ranges::any_of(items, [this](const auto& item) { return may_be_thousands(item); })) {
      return true;
    }
    // One comma makes a range.
    if (items.size() <= 2) return false;
    const auto later = std::span(items).subspan(1);
    const auto is_joined = [](const std::string& item) {
      return !item.empty() && absl::ascii_isdigit(item.front());
    };
    if (std::ranges::none_of(later, is_joined)) return false;
    return sheet_.separator != ',' || !std::ranges::all_of(later, is_joined) ||
           std::ranges::any_of(later, [](const std::string& item) {
             return std::min(item.find('.'), item.size()) == 3;
           });
  }

  // Whether the point of a list's item, such as 1.000, may stand between the thousands.
  bool may_be_thousands(const std::string& item) const {
    const std::string number(absl::StripAsciiWhitespace(item));
    return (is_whole_ || usual_ == kDecimalComma) && absl::StrContains(number, '.') &&
           read_with(kDecimalComma, number);
  }

  void report(const Sheet::Row& row, std::string_view problem) const {
    found_.error("", sheet_.position(row, column_.index),
                 fmt::format("row {}, column {}: {} {}", row.number,
                             quote(sheet_.header.cells[column_.index]),
                             quote(row.cells[column_.index]), problem));
  }

  const Sheet& sheet_;
  NumberColumn column_;
  Diagnostics& found_;
  bool is_whole_;
  // The decimal marks that the column shows, or else the sheet.
  int usual_;
};

}  // namespace

void normalise_numbers(Sheet& sheet, std::span<const NumberColumn> columns, Diagnostics& found) {
  int in_sheet = 0;
  for (const NumberColumn& column : columns) in_sheet |= marks_shown_in(sheet, column.index, false);
  for (const NumberColumn& column : columns) {
    const ColumnNormaliser normaliser(sheet, column, in_sheet, found);
    for (Sheet::Row& row : sheet.rows) normaliser.normalise(row);
  }
}

}  // namespace townsfolk::world
