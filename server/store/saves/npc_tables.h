#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "server/sim/snapshot/npc_record.h"
#include "server/store/files/database.h"

// The tables behind a save's views `npcs` and `attributes`. They are only for people who read the
// save with SQL. What many NPCs share is stored once, so that an NPC's row is a few numbers.
namespace townsfolk::store {

extern const char* const kNpcTablesSchema;

// Some rows of one of the tables.
struct Rows {
  // A text is `size` bytes of `texts`, from `value` on.
  struct Cell {
    std::int64_t value = 0;
    std::size_t size = 0;
  };

  std::size_t table = 0;
  std::vector<Cell> cells;
  std::string texts;
};

// Turns records into rows.
class RowMaker {
 public:
  explicit RowMaker(std::function<void(Rows)> sink);

  void add(const sim::NpcRecord& npc);
  // Gives the sink the rows that are left.
  void finish();

 private:
  // A record's texts last as long as the world, so their addresses tell them apart.
  using Text = std::pair<const void*, std::size_t>;
  using Class = std::tuple<Text, Text, bool, bool>;

  std::int64_t class_of(const sim::NpcRecord& npc);
  std::int64_t layout_of(const sim::NpcRecord& npc);
  template <typename... Values>
  void add_row(std::size_t table, const Values&... values);

  std::function<void(Rows)> sink_;
  // By table.
  std::vector<Rows> rows_;
  // By NpcRecord::home_number.
  std::vector<std::string_view> homes_;
  absl::flat_hash_map<Class, std::int64_t> classes_;
  absl::flat_hash_map<std::vector<Text>, std::int64_t> layouts_;
  // Those of the last record, which the next is likely to share.
  std::pair<Class, std::int64_t> last_class_{{}, -1};
  std::pair<std::vector<Text>, std::int64_t> last_layout_;
  std::vector<Text> layout_;
  std::string values_;
};

// Inserts rows into a database that has kNpcTablesSchema.
class RowInserter {
 public:
  explicit RowInserter(const Database& database) : database_(database) {}

  void insert(const Rows& rows);
  std::uint64_t checksum() const { return checksum_; }

 private:
  const Database& database_;
  // By table and number of rows.
  std::map<std::pair<std::size_t, std::size_t>, Database::Statement> statements_;
  std::uint64_t checksum_ = 0;
};

// Gives RowInserter::checksum() of the rows that the database has.
std::uint64_t sum_npc_tables(const Database& database);

}  // namespace townsfolk::store
