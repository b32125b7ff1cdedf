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
#include "server/world/rules/mind_rules.h"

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

behaviour::Type type_of_key(std::string_view key) {
  using enum behaviour::Type::Base;
  if (key == "count" || key == "days") return {kInt32};
  return {key == "speed" ? kDouble : kText};
}

std::optional<NumberColumn::Kind> numbers_in(const Column& column) {
  using enum NumberColumn::Kind;
  if (column.type.list) return kLists;
  if (!column.type.is_number()) return std::nullopt;
  return column.type.is_integer() ? kWhole : kReal;
}

// Gives "true" or "false" for a flag as a spreadsheet writes it, and any other text unchanged.
std::string plain_flag(const std::string& text) {
  const std::string word = base::fold_case(text);
  if (word == "true" || word == "yes" || word == "1") return "true";
  return word == "false" || word == "no" || word == "0" ? "false" : text;
}

// Whether a row, an override, an errand or a tree can send anyone to that own place.
bool is_gone_to(const World& world, const std::string& name) {
  const std::optional<DestinationId> own = world.find_own(name);
  const auto has_row = [&](const Schedule& schedule) {
    return std::ranges::count(schedule.rows, own, &Row::go) > 0;
  };
  const auto goes_there = [&](const Override& rule) { return rule.row.go == own; };
  return world.program.find_text(name) || std::ranges::any_of(world.schedules, has_row) ||
         std::ranges::any_of(world.overrides, goes_there) ||
         (world.minds && std::ranges::count(world.minds->errands, own, &Errand::go) > 0);
}

class TableReader {
 public:
  TableReader(Loading& loading, const YamlNode& entry)
      : loading_(loading), read_(loading.read), entry_(entry) {
    for (const std::string_view key : kColumnKeys) {
      know({Column::Kind::kKey, std::string(key), type_of_key(key)});
    }
    for (const auto& [name, slot] : loading.templates.code().attributes) {
      know({Column::Kind::kAttribute, name, slot.type});
    }
    for (const OwnPlaces& own : loading.world.own_places) know({Column::Kind::kOwnPlace, own.name});
    // An attribute or an own place with this name keeps its column.
    know({Column::Kind::kKey, "radius", {behaviour::Type::Base::kDouble}});
  }

  void read(const std::filesystem::path& file) {
    const auto heading_of = [&](std::string_view cell) {
      const std::string loose = loose_heading(cell);
      if (loose == "name" || loose == "role") return Heading::kMain;
      return known_.contains(loose) ? Heading::kKnown : Heading::kUnknown;
    };
    std::optional<Sheet> sheet = read_sheet(file, heading_of, read_.diagnostics());
    if (!sheet) return;
    std::vector<NumberColumn> number_columns;
    for (std::size_t index = 0; index < sheet->header.cells.size(); ++index) {
      columns_.push_back(read_heading(*sheet, index));
      if (const auto kind = numbers_in(columns_.back())) number_columns.push_back({index, *kind});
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
    if (!names_places(sheet, index)) return {};
    loading_.own_columns.push_back({column.name, heading, at});
    return column;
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
    // A list or a struct is written as in YAML, and so is a range or a choice.
    const bool is_text = column.type == behaviour::Type{behaviour::Type::Base::kText};
    const bool is_yaml = column.kind == Column::Kind::kAttribute &&
                         (is_text ? value.text.starts_with('[') && value.text.ends_with(']')
                                  : value.text.starts_with('[') || value.text.starts_with('{'));
    if (is_yaml) {
      Diagnostics ignored;
      value = parse_yaml(value.text, "", ignored).value_or(value);
      put_at(value, at);
    } else if (column.type.base == behaviour::Type::Base::kBool ||
               (column.kind == Column::Kind::kKey && column.name == "present")) {
      value.text = plain_flag(value.text);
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

void check_own_columns(const Loading& loading) {
  const World& world = loading.world;
  for (const OwnColumn& column : loading.own_columns) {
    if (is_gone_to(world, column.name)) continue;
    std::vector<std::string_view> names(kColumnKeys.begin(), kColumnKeys.end());
    for (const OwnPlaces& own : world.own_places) {
      if (is_gone_to(world, own.name)) names.emplace_back(own.name);
    }
    for (const auto& [name, slot] : world.program.code().attributes) names.emplace_back(name);
    loading.read.error(
        column.at,
        fmt::format("the column {} names places, and nothing has `go: {}`; send people there, "
                    "start its heading with '#' to leave it out, or correct it: {}",
                    quote(column.heading), quote(column.name), suggest(column.heading, names)));
  }
}

}  // namespace townsfolk::world
