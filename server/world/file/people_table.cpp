// Turns the rows of a CSV file into entries of `people`.

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/file_scope.h"
#include "base/text.h"
#include "cognition/behaviour/code.h"
#include "server/world/csv/sheet_numbers.h"
#include "server/world/file/loading.h"

namespace townsfolk::world {
namespace {

// The keys of an entry that take one value.
constexpr std::array<std::string_view, 9> kColumnKeys = {
    "role", "name", "key", "count", "home", "schedule", "speed", "days", "present"};

struct Column {
  enum class Kind : std::uint8_t { kUnused, kKey, kAttribute, kOwnPlace };

  Kind kind = Kind::kUnused;
  // The name as the world spells it.
  std::string name;
  behaviour::Type type;
};

// Two spellings of a heading give the same text.
std::string loose_heading(std::string_view heading) {
  return absl::StrReplaceAll(base::fold_case(heading), {{" ", "_"}, {"-", "_"}, {"\u00a0", "_"}});
}

class TableReader {
 public:
  TableReader(Loading& loading, const YamlNode& entry)
      : loading_(loading), read_(loading.read), entry_(entry) {
    for (const std::string_view key : kColumnKeys) {
      const bool is_number = key == "count" || key == "speed" || key == "days";
      know({Column::Kind::kKey,
            std::string(key),
            {is_number ? behaviour::Type::Base::kDouble : behaviour::Type::Base::kText}});
    }
    for (const auto& [name, slot] : loading.templates.code().attributes) {
      know({Column::Kind::kAttribute, name, slot.type});
    }
    for (const OwnPlaces& own : loading.world.own_places) know({Column::Kind::kOwnPlace, own.name});
    // An attribute or an own place with this name keeps its column.
    know({Column::Kind::kKey, "radius", {behaviour::Type::Base::kDouble}});
  }

  void read(const std::filesystem::path& file) {
    const auto is_heading = [&](std::string_view cell) {
      return known_.contains(loose_heading(cell));
    };
    std::optional<Sheet> sheet = read_sheet(file, is_heading, read_.diagnostics());
    if (!sheet) return;
    std::vector<std::size_t> number_columns;
    for (std::size_t index = 0; index < sheet->header.cells.size(); ++index) {
      columns_.push_back(read_heading(*sheet, index));
      if (columns_.back().type.is_number()) number_columns.push_back(index);
    }
    normalise_numbers(*sheet, number_columns, read_.diagnostics());
    if (sheet->rows.empty()) {
      read_.warning(sheet->position(sheet->header, 0), "this table has only a header; add rows");
    }
    for (Sheet::Row& row : sheet->rows) loading_.people.push_back({&entry_, cells_of(*sheet, row)});
  }

 private:
  void know(Column column) { known_.emplace(loose_heading(column.name), std::move(column)); }

  // An exact spelling wins, and a key wins over an attribute.
  std::optional<Column> known_column(const std::string& heading) const {
    const auto [begin, end] = known_.equal_range(loose_heading(heading));
    const auto exact =
        std::find_if(begin, end, [&](const auto& each) { return each.second.name == heading; });
    if (begin == end) return std::nullopt;
    return (exact != end ? exact : begin)->second;
  }

  Column read_heading(const Sheet& sheet, std::size_t index) const {
    const std::string& heading = sheet.header.cells[index];
    const Position at = sheet.position(sheet.header, index);
    // A column of notes starts with '#'.
    if (heading.empty() || heading.starts_with('#')) return {};
    Column column =
        known_column(heading).value_or(Column{Column::Kind::kOwnPlace, base::fold_case(heading)});
    const auto same = std::ranges::find(columns_, column.name, &Column::name);
    if (same != columns_.end()) {
      read_.error(at, fmt::format("columns {} and {} are both {}; remove or rename one",
                                  same - columns_.begin() + 1, index + 1, quote(column.name)));
      return {};
    }
    if (column.kind != Column::Kind::kOwnPlace || known_column(heading)) return column;
    return names_places(sheet, index) ? column : Column{};
  }

  // Reports a column that means nothing. A few wrong names in a column of places get their own
  // errors later.
  bool names_places(const Sheet& sheet, std::size_t index) const {
    const Sheet::Row* first = nullptr;
    for (const Sheet::Row& row : sheet.rows) {
      if (index >= row.cells.size() || row.cells[index].empty()) continue;
      if (loading_.find_place_set(row.cells[index])) return true;
      if (first == nullptr) first = &row;
    }
    const std::string& heading = sheet.header.cells[index];
    std::vector<std::string_view> names;
    for (const auto& [loose, column] : known_) names.emplace_back(column.name);
    std::string message = fmt::format(
        "the column {} is not a key or an attribute, and {}; declare it under 'attributes', start "
        "its heading with '#' to leave it out, or correct it: {}",
        quote(heading),
        first == nullptr
            ? "it is empty"
            : fmt::format("{} in row {} is not a place", quote(first->cells[index]), first->number),
        suggest(heading, names));
    const Position at = sheet.position(sheet.header, index);
    first == nullptr ? read_.warning(at, std::move(message)) : read_.error(at, std::move(message));
    return false;
  }

  YamlNode value_of(const Column& column, std::string text, Position at) const {
    YamlNode value{.kind = YamlNode::Kind::kScalar, .at = at, .text = std::move(text)};
    // A list or a struct is written as in YAML, and so is a range of numbers.
    const bool is_yaml = column.kind == Column::Kind::kAttribute &&
                         column.type != behaviour::Type{behaviour::Type::Base::kText} &&
                         (value.text.starts_with('[') || value.text.starts_with('{'));
    if (is_yaml) {
      Diagnostics ignored;
      value = parse_yaml(value.text, "", ignored).value_or(value);
      put_at(value, at);
    } else if (column.type.base == behaviour::Type::Base::kBool) {
      if (value.text == "1" || value.text == "0") value.text = value.text == "1" ? "true" : "false";
    }
    value.key = column.name;
    value.key_at = at;
    return value;
  }

  static void put_at(YamlNode& node, Position at) {
    node.at = node.key_at = at;
    for (YamlNode& item : node.items) put_at(item, at);
  }

  YamlNode cells_of(const Sheet& sheet, Sheet::Row& row) const {
    const auto map = [at = sheet.position(row, 0)](std::string key) {
      return YamlNode{.kind = YamlNode::Kind::kMap, .at = at, .key = std::move(key), .key_at = at};
    };
    YamlNode cells = map("");
    YamlNode start = map("start");
    YamlNode own = map("own");
    cells.items.reserve(std::ranges::count(columns_, Column::Kind::kKey, &Column::kind) + 2);
    for (std::size_t index = 0; index < row.cells.size(); ++index) {
      if (row.cells[index].empty()) continue;
      const Position at = sheet.position(row, index);
      if (index >= columns_.size() || sheet.header.cells[index].empty()) {
        read_.error(at, fmt::format("row {}, column {} has {} and no heading; add one, or put a "
                                    "cell that holds '{}' in quotes",
                                    at.line, at.column, quote(row.cells[index]), sheet.separator));
        break;
      }
      const Column& column = columns_[index];
      if (column.kind == Column::Kind::kUnused) continue;
      YamlNode& into = column.kind == Column::Kind::kKey         ? cells
                       : column.kind == Column::Kind::kAttribute ? start
                                                                 : own;
      into.items.push_back(value_of(column, std::move(row.cells[index]), at));
    }
    if (!start.items.empty()) cells.items.push_back(std::move(start));
    if (!own.items.empty()) cells.items.push_back(std::move(own));
    row.cells = {};
    return cells;
  }

  Loading& loading_;
  const YamlReader& read_;
  const YamlNode& entry_;
  // By loose_heading().
  std::multimap<std::string, Column> known_;
  std::vector<Column> columns_;
};

}  // namespace

void add_table_rows(Loading& loading, const YamlNode& entry) {
  const YamlReader& read = loading.read;
  for (const char* key : {"name", "key"}) {
    if (const YamlNode* node = entry.find(key)) {
      read.error(
          node->key_at,
          fmt::format("each row needs a '{}' of its own; make it a column of the table", key));
    }
  }
  const YamlNode* from = entry.find("from");
  const std::optional<std::filesystem::path> file = read.path(from);
  if (!file) return;
  if (!base::FileScope::is_file(*file)) {
    read.error(from->at, fmt::format("there is no file {}; give its path from this file's folder",
                                     quote(file->string())));
    return;
  }
  loading.world.files.push_back(*file);
  TableReader(loading, entry).read(*file);
}

}  // namespace townsfolk::world
