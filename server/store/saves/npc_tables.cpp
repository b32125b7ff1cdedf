#include "server/store/saves/npc_tables.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/random.h"
#include "base/state_stream.h"

namespace townsfolk::store {

const char* const kNpcTablesSchema = R"(
CREATE TABLE npc_rows (id INTEGER PRIMARY KEY, name TEXT, class INTEGER, home INTEGER,
  x_cm INTEGER, y_cm INTEGER, z_cm INTEGER, layout INTEGER, attribute_values TEXT);
CREATE TABLE npc_classes (id INTEGER PRIMARY KEY, role TEXT, activity TEXT, indoors INTEGER,
  creature INTEGER);
CREATE TABLE npc_homes (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE npc_layouts (layout INTEGER, position INTEGER, kind TEXT, name TEXT,
  PRIMARY KEY (layout, position)) WITHOUT ROWID;
CREATE VIEW attributes (npc, kind, name, value) AS
  SELECT r.id, l.kind, l.name, v.value
  FROM npc_rows AS r CROSS JOIN json_each(r.attribute_values) AS v
  CROSS JOIN npc_layouts AS l ON l.layout = r.layout AND l.position = v.key;
CREATE VIEW npcs (id, name, role, home, activity, x, y, z, indoors, creature, attributes) AS
  SELECT r.id, r.name, c.role, h.name, c.activity, x_cm / 100.0, y_cm / 100.0, z_cm / 100.0,
    c.indoors, c.creature,
    (SELECT json_group_object(kind, json(items)) FROM
      (SELECT kind, json_group_object(name, value) AS items FROM attributes WHERE npc = r.id
       GROUP BY kind))
  FROM npc_rows AS r LEFT JOIN npc_classes AS c ON c.id = r.class
  LEFT JOIN npc_homes AS h ON h.id = r.home;
)";

namespace {

struct Table {
  std::string_view name;
  // A letter for each column: i for an integer, and t for a text.
  std::string_view types;
};
enum TableIndex : std::size_t { kNpcRows, kNpcClasses, kNpcHomes, kNpcLayouts };
constexpr std::array<Table, 4> kTables = {{{"npc_rows", "itiiiiiit"},
                                           {"npc_classes", "ittii"},
                                           {"npc_homes", "it"},
                                           {"npc_layouts", "iitt"}}};

// One statement for many rows takes much less time than one for each.
constexpr std::size_t kRowsPerStatement = 64;
constexpr std::size_t kRowsPerBatch = 32 * kRowsPerStatement;

// The hashes of rows are added up, because rows are not read in the order in which they were
// written.
class RowHash {
 public:
  explicit RowHash(std::size_t table) : hash_(table) {}

  void add(std::int64_t number) { hash_ = combine(hash_, number); }
  void add(std::string_view text) { add(text.empty() ? 0 : hash_bytes(view_of(text))); }
  std::uint64_t value() const { return hash_; }

 private:
  std::uint64_t hash_;
};

void append_json(std::string_view text, std::string& json) {
  const auto needs_escape = [](unsigned char each) {
    return each < 0x20 || each == '"' || each == '\\';
  };
  json += '"';
  while (!text.empty()) {
    const std::size_t plain = std::ranges::find_if(text, needs_escape) - text.begin();
    json += text.substr(0, plain);
    if (plain < text.size()) json += fmt::format("\\u{:04x}", static_cast<int>(text[plain]));
    text.remove_prefix(std::min(plain + 1, text.size()));
  }
  json += '"';
}

// A number that was a float is written as a float: 0.1, and not 0.10000000149011612.
void append_json(double number, std::string& json) {
  if (!std::isfinite(number)) {
    json += "null";
    return;
  }
  std::array<char, 32> digits{};
  char* const first = digits.data();
  char* const last = first + digits.size();
  const bool single = std::abs(number) < 0x1p23 && static_cast<float>(number) == number;
  json.append(first, single ? std::to_chars(first, last, static_cast<float>(number)).ptr
                            : std::to_chars(first, last, number).ptr);
}

std::pair<const void*, std::size_t> address_of(std::string_view text) {
  return {text.data(), text.size()};
}

std::string insert_statement(const Table& table, std::size_t rows) {
  const std::string row =
      "(" + absl::StrJoin(std::vector<std::string>(table.types.size(), "?"), ",") + ")";
  return fmt::format("INSERT INTO {} VALUES {}", table.name,
                     absl::StrJoin(std::vector<std::string>(rows, row), ","));
}

}  // namespace

RowMaker::RowMaker(std::function<void(Rows)> sink) : sink_(std::move(sink)) {
  for (std::size_t table = 0; table < kTables.size(); ++table) rows_.push_back({table});
}

template <typename... Values>
void RowMaker::add_row(std::size_t table, const Values&... values) {
  Rows& rows = rows_[table];
  const std::size_t cells_max = kRowsPerBatch * sizeof...(values);
  rows.cells.reserve(cells_max);
  const auto cell_of = [&rows](const auto& value) -> Rows::Cell {
    if constexpr (std::is_integral_v<std::remove_cvref_t<decltype(value)>>) {
      return {static_cast<std::int64_t>(value)};
    } else {
      if (!value.empty()) rows.texts += value;
      return {std::ssize(rows.texts) - std::ssize(value), value.size()};
    }
  };
  rows.cells.insert(rows.cells.end(), {cell_of(values)...});
  if (rows.cells.size() == cells_max) sink_(std::exchange(rows, {table}));
}

std::int64_t RowMaker::class_of(const sim::NpcRecord& npc) {
  const Class key{address_of(npc.role), address_of(npc.activity), npc.indoors, npc.creature};
  if (last_class_.second >= 0 && key == last_class_.first) return last_class_.second;
  const auto [entry, is_new] = classes_.try_emplace(key, classes_.size());
  if (is_new)
    add_row(kNpcClasses, entry->second, npc.role, npc.activity, npc.indoors, npc.creature);
  last_class_ = *entry;
  return entry->second;
}

// A layout is a list of the kinds and names of attributes.
std::int64_t RowMaker::layout_of(const sim::NpcRecord& npc) {
  if (npc.attributes.empty()) return 0;
  layout_.clear();
  for (const auto& attribute : npc.attributes) {
    layout_.push_back(address_of(attribute.kind));
    layout_.push_back(address_of(attribute.name));
  }
  if (layout_ == last_layout_.first) return last_layout_.second;
  const auto [entry, is_new] = layouts_.try_emplace(layout_, layouts_.size() + 1);
  for (std::size_t i = 0; is_new && i < npc.attributes.size(); ++i) {
    add_row(kNpcLayouts, entry->second, i, npc.attributes[i].kind, npc.attributes[i].name);
  }
  last_layout_ = *entry;
  return entry->second;
}

void RowMaker::add(const sim::NpcRecord& npc) {
  values_.clear();
  for (const auto& attribute : npc.attributes) {
    values_ += values_.empty() ? '[' : ',';
    std::visit([this](auto value) { append_json(value, values_); }, attribute.value);
  }
  if (!values_.empty()) values_ += ']';
  const auto centimetres = [&](int axis) { return std::llround(npc.position[axis] * 100.0); };
  const std::int64_t its_class = class_of(npc);
  if (npc.home_number >= homes_.size()) homes_.resize(2 * npc.home_number + 1);
  homes_[npc.home_number] = npc.home;
  add_row(kNpcRows, npc.id, npc.name, its_class, npc.home_number, centimetres(0), centimetres(1),
          centimetres(2), layout_of(npc), values_);
}

void RowMaker::finish() {
  for (std::size_t number = 1; number < homes_.size(); ++number) {
    if (!homes_[number].empty()) add_row(kNpcHomes, number, homes_[number]);
  }
  for (Rows& rows : rows_) sink_(std::move(rows));
}

void RowInserter::insert(const Rows& rows) {
  const Table& table = kTables.at(rows.table);
  auto cell = rows.cells.begin();
  for (std::size_t left = rows.cells.size() / table.types.size(); left > 0;) {
    const std::size_t count = left >= kRowsPerStatement ? kRowsPerStatement : 1;
    auto statement = statements_.find({rows.table, count});
    if (statement == statements_.end()) {
      const std::string sql = insert_statement(table, count);
      statement = statements_.try_emplace({rows.table, count}, database_, sql.c_str()).first;
    }
    for (std::size_t row = 0; row < count; ++row, --left) {
      RowHash hash(rows.table);
      const auto add = [&](auto value) {
        hash.add(value);
        statement->second.bind_next(value);
      };
      for (const char type : table.types) {
        const auto [value, size] = *cell++;
        type == 'i' ? add(value) : add(std::string_view(rows.texts.data() + value, size));
      }
      checksum_ += hash.value();
    }
    statement->second.run();
  }
}

std::uint64_t sum_npc_tables(const Database& database) {
  std::uint64_t checksum = 0;
  for (std::size_t index = 0; index < kTables.size(); ++index) {
    const Table& table = kTables.at(index);
    Database::Statement rows(database, fmt::format("SELECT * FROM {}", table.name).c_str());
    while (rows.next_row()) {
      RowHash hash(index);
      for (int column = 0; column < std::ssize(table.types); ++column) {
        table.types[column] == 'i' ? hash.add(rows.integer(column)) : hash.add(rows.text(column));
      }
      checksum += hash.value();
    }
  }
  return checksum;
}

}  // namespace townsfolk::store
