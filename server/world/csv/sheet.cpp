#include "server/world/csv/sheet.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <csv.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/file_scope.h"
#include "base/text.h"
#include "server/world/yaml/yaml.h"

namespace townsfolk::world {
namespace {

constexpr std::size_t kTitleRowsMax = 20;
constexpr std::string_view kSeparators = ",;\t|";

std::string without_outer_spaces(absl::string_view cell) {
  for (std::size_t size = 0; size != cell.size();) {
    size = cell.size();
    cell =
        absl::StripAsciiWhitespace(absl::StripSuffix(absl::StripPrefix(cell, "\u00a0"), "\u00a0"));
  }
  return std::string(cell);
}

// The rows that libcsv finds with one separator.
class RowParser {
 public:
  RowParser(char separator, std::size_t rows_max) : rows_max_(rows_max) {
    csv_init(&parser_, kStrictOptions);
    csv_set_delim(&parser_, separator);
    csv_set_space_func(&parser_, [](unsigned char byte) { return byte == ' ' ? 1 : 0; });
  }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

  // Stops soon after it has more rows than the limit. Gives false at a misplaced quote.
  bool parse(std::string_view text) {
    constexpr std::size_t kPieceBytes = 4096;
    while (!text.empty()) {
      if (rows.size() > rows_max_) return true;
      const std::size_t size = std::min(kPieceBytes, text.size());
      const std::size_t taken = csv_parse(&parser_, text.data(), size, end_cell, end_row, this);
      if (taken < size && !take_bare_quote()) return false;
      text.remove_prefix(std::min(taken + 1, size));
    }
    return csv_fini(&parser_, end_cell, end_row, this) == 0;
  }

  // Where the parser has stopped.
  Position position() const { return {open_.number, static_cast<int>(open_.cells.size()) + 1}; }

  std::vector<Sheet::Row> rows;

 private:
  static constexpr unsigned char kStrictOptions = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL;

  // A quote is text in a cell that does not start with one, as in 6". A quoted cell is read
  // strictly, because a quote that is never closed would otherwise take in the rows after it.
  bool take_bare_quote() {
    if (parser_.quoted != 0 || csv_error(&parser_) != CSV_EPARSE) return false;
    csv_set_opts(&parser_, CSV_REPALL_NL);
    const bool is_taken = csv_parse(&parser_, "\"", 1, end_cell, end_row, this) == 1;
    csv_set_opts(&parser_, kStrictOptions);
    return is_taken;
  }

  static void end_cell(void* bytes, std::size_t size, void* self) {
    std::vector<std::string>& cells = static_cast<RowParser*>(self)->open_.cells;
    std::string cell = without_outer_spaces({static_cast<const char*>(bytes), size});
    // One cell beyond the limit is enough for the error.
    if (cells.size() <= kSheetColumnsMax) {
      cells.push_back(std::move(cell));
    } else if (!cell.empty()) {
      cells.back() = std::move(cell);
    }
  }

  static void end_row(int /*last*/, void* self) {
    RowParser& parser = *static_cast<RowParser*>(self);
    std::vector<std::string>& cells = parser.open_.cells;
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (!cells.empty()) {
      parser.rows.push_back(
          {parser.open_.number,
           {std::make_move_iterator(cells.begin()), std::make_move_iterator(cells.end())}});
    }
    cells.clear();
    ++parser.open_.number;
  }

  csv_parser parser_{};
  std::size_t rows_max_;
  Sheet::Row open_;
};

struct HeaderGuess {
  // The headings that are known count two each, and a main one adds one. Then come all the cells.
  std::pair<std::size_t, std::size_t> score;
  char separator = ',';
  std::size_t row = 0;
};

std::size_t score_headings(const std::vector<std::string>& cells, const HeadingTest& heading_of) {
  std::size_t known = 0;
  bool has_main = false;
  for (const std::string& cell : cells) {
    const Heading heading = heading_of(cell);
    if (heading != Heading::kUnknown) ++known;
    has_main = has_main || heading == Heading::kMain;
  }
  return 2 * known + (has_main ? 1 : 0);
}

HeaderGuess find_header(std::string_view text, const HeadingTest& heading_of) {
  HeaderGuess best;
  for (const char separator : kSeparators) {
    RowParser parser(separator, kTitleRowsMax);
    parser.parse(text);
    for (std::size_t row = 0; row < parser.rows.size() && row <= kTitleRowsMax; ++row) {
      const std::vector<std::string>& cells = parser.rows[row].cells;
      const std::pair score(score_headings(cells, heading_of), cells.size());
      // Of two rows with as many headings, the later one is data.
      const bool is_better = separator == best.separator && best.score.first > 0
                                 ? score.first > best.score.first
                                 : score > best.score;
      if (is_better) best = {score, separator, row};
    }
  }
  return best;
}

bool check_cells(const Sheet& sheet, const Sheet::Row& row, Diagnostics& found) {
  if (row.cells.size() > kSheetColumnsMax) {
    found.error("", sheet.position(row, kSheetColumnsMax),
                fmt::format("a table has at most {} columns; remove some", kSheetColumnsMax));
    return false;
  }
  const auto bad = std::ranges::find_if(row.cells, [](const std::string& cell) {
    return !base::is_utf8(cell) || cell.find('\0') != std::string::npos;
  });
  if (bad == row.cells.end()) return true;
  const Position at = sheet.position(row, bad - row.cells.begin());
  found.error("", at,
              fmt::format("row {}, column {} is not UTF-8 text; save the sheet as 'CSV UTF-8'",
                          at.line, at.column));
  return false;
}

}  // namespace

std::optional<Sheet> read_sheet(const std::filesystem::path& file, const HeadingTest& heading_of,
                                Diagnostics& found) {
  Sheet sheet{found.add_source(file.string())};
  const auto refuse = [&](Position at, std::string message) {
    found.error(file.string(), at, std::move(message));
    return std::nullopt;
  };
  absl::StatusOr<std::string> bytes = base::FileScope::read(file, kSheetBytesMax);
  if (!bytes.ok()) return refuse({}, std::string(bytes.status().message()));
  if (bytes->starts_with("PK\3\4") || bytes->starts_with("\xd0\xcf\x11\xe0")) {
    return refuse({}, "this is a workbook, and not a CSV file; save its sheet as 'CSV UTF-8'");
  }
  const std::optional<std::string> text = decode_file(*std::move(bytes), file.string(), found);
  if (!text) return std::nullopt;

  const HeaderGuess header = find_header(*text, heading_of);
  sheet.separator = header.separator;
  RowParser parser(header.separator, kSheetRowsMax + header.row + 1);
  if (!parser.parse(*text)) {
    const Position at = parser.position();
    return refuse(at,
                  fmt::format("row {}, column {} has a quote that is misplaced or never closed; "
                              "put the cell in quotes, and double each quote inside it",
                              at.line, at.column));
  }
  if (header.score.first == 0) {
    return refuse({}, "no row of this table is a header; add one, such as `name,role,home`");
  }
  if (parser.rows.size() - header.row - 1 > kSheetRowsMax) {
    return refuse({}, fmt::format("a table has at most {} rows; split it, or give rows a 'count'",
                                  kSheetRowsMax));
  }
  sheet.rows = std::move(parser.rows);
  sheet.rows.erase(sheet.rows.begin(),
                   sheet.rows.begin() + static_cast<std::ptrdiff_t>(header.row));
  for (const Sheet::Row& row : sheet.rows) {
    if (!check_cells(sheet, row, found)) return std::nullopt;
  }
  sheet.header = std::move(sheet.rows.front());
  sheet.rows.erase(sheet.rows.begin());
  std::erase_if(sheet.rows, [&](const Sheet::Row& row) {
    return std::ranges::equal(row.cells, sheet.header.cells, {}, base::fold_case, base::fold_case);
  });
  return sheet;
}

}  // namespace townsfolk::world
