#include "server/store/saves/save_file.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <array>
#include <future>
#include <optional>
#include <utility>

#include "base/aligned_allocator.h"
#include "server/store/files/database.h"

namespace townsfolk::store {
namespace {

// "TFLK".
constexpr std::int64_t kApplicationId = 0x54464C4B;

// The file is renamed into place when it is complete, so it needs no SQLite journal. Large pages
// take fewer system calls.
constexpr const char* kSchema = R"(
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
BEGIN;
CREATE TABLE town (name TEXT, tick INTEGER, day INTEGER, time TEXT, saved_at TEXT, checksum INTEGER);
CREATE TABLE npcs (id INTEGER PRIMARY KEY, name TEXT, role TEXT, home TEXT, activity TEXT,
  x REAL, y REAL, z REAL, indoors INTEGER, creature INTEGER, attributes TEXT);
CREATE VIEW attributes (npc, kind, name, value) AS
  SELECT npcs.id, kind.key, item.key, item.value
  FROM npcs, json_each(npcs.attributes) AS kind, json_each(kind.value) AS item;
CREATE TABLE pieces (number INTEGER PRIMARY KEY, kind INTEGER, bytes BLOB);
)";

// A checksum of all the tables. The rows' hashes are added up, because rows are not read in the
// order in which they were written.
class Checksum {
 public:
  void add_piece(std::int64_t kind, ByteView packed) {
    pieces_ = hash_bytes(packed, pieces_ + kind);
  }
  template <typename Row>
  void add_row(Row& row) {
    scratch_.fields(row);
    rows_ += hash_bytes(scratch_.bytes(), 0);
    scratch_.clear();
  }
  std::int64_t value() const { return static_cast<std::int64_t>(pieces_ ^ rows_); }

 private:
  StateStream scratch_;
  std::uint64_t pieces_ = 0;
  std::uint64_t rows_ = 0;
};

// Fills the table `npcs`. One statement for many rows takes much less time than one for each.
class NpcTable {
 public:
  explicit NpcTable(const Database& database) : database_(database) {}

  // Reads the next row from the stream.
  NpcRow& add(StateStream& in) {
    if (count_ == rows_.size()) insert(whole_batch_);
    in.fields(rows_[count_]);
    return rows_[count_++];
  }
  void finish() {
    if (count_ == 0) return;
    Database::Statement last_batch(database_, statement_for(count_).c_str());
    insert(last_batch);
  }

 private:
  static std::string statement_for(std::size_t rows) {
    return "INSERT INTO npcs VALUES " +
           absl::StrJoin(std::vector<std::string>(rows, "(?,?,?,?,?,?,?,?,?,?,?)"), ",");
  }
  void insert(Database::Statement& statement) {
    for (const NpcRow& row : std::span(rows_).first(std::exchange(count_, 0))) {
      statement.bind_next(row.id, row.name, row.role, row.home, row.activity, row.position.x,
                          row.position.y, row.position.z, std::int64_t{row.indoors},
                          std::int64_t{row.creature}, row.attributes);
    }
    statement.run();
  }

  const Database& database_;
  std::array<NpcRow, 64> rows_;
  std::size_t count_ = 0;
  Database::Statement whole_batch_{database_, statement_for(rows_.size()).c_str()};
};

std::int64_t read_pragma(const Database& database, const char* sql) {
  Database::Statement pragma(database, sql);
  return pragma.next_row() ? pragma.integer(0) : 0;
}

// Returns the file's format.
std::uint32_t check_structure(const Database& database, const std::filesystem::path& file) {
  if (read_pragma(database, "PRAGMA application_id") != kApplicationId) {
    throw DamagedState("it is empty, or not a save of Townsfolk's");
  }
  const std::int64_t format = read_pragma(database, "PRAGMA user_version");
  require_known_format(file.string(), format);
  Database::Statement verdict(database, "PRAGMA quick_check(1)");
  if (verdict.next_row() && verdict.text(0) != "ok") {
    throw DamagedState("its pages do not fit together");
  }
  return format;
}

// Returns the checksum that the file has stored.
std::int64_t sum_rows(const Database& database, Checksum& checksum) {
  Database::Statement npcs(database,
                           "SELECT id, creature, indoors, name, role, home, activity, attributes, "
                           "x, y, z FROM npcs");
  for (NpcRow row; npcs.next_row();) {
    row.id = npcs.integer(0);
    row.creature = npcs.integer(1) != 0;
    row.indoors = npcs.integer(2) != 0;
    int column = 3;
    for (std::string* text : {&row.name, &row.role, &row.home, &row.activity, &row.attributes}) {
      *text = npcs.text(column++);
    }
    row.position = {npcs.real(8), npcs.real(9), npcs.real(10)};
    checksum.add_row(row);
  }
  Database::Statement town(database, "SELECT name, tick, day, time, checksum FROM town");
  if (!town.next_row()) throw DamagedState("it has no town");
  TownRow head{std::string(town.text(0)), town.integer(1), town.integer(2),
               std::string(town.text(3))};
  checksum.add_row(head);
  return town.integer(4);
}

}  // namespace

void write_save(const std::filesystem::path& file, const Snapshot& snapshot) {
  const Database database(file, Database::Mode::kCreate);
  database.execute(kSchema);
  database.execute(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, kFormat)
          .c_str());
  Database::Statement add_piece(database, "INSERT INTO pieces (kind, bytes) VALUES (?, ?)");
  NpcTable npcs(database);
  Checksum checksum;
  TownRow head;
  snapshot([&](Piece piece, ByteView bytes) {
    StateStream in(bytes);
    if (piece == Piece::kTownRow) {
      in.fields(head);
      checksum.add_row(head);
    } else if (piece == Piece::kNpcRows) {
      while (in.unread_bytes() > 0) checksum.add_row(npcs.add(in));
    } else {
      const Bytes packed = pack(bytes);
      checksum.add_piece(static_cast<std::int64_t>(piece), packed);
      add_piece.run(static_cast<std::int64_t>(piece), packed);
    }
  });
  npcs.finish();
  Database::Statement(
      database, "INSERT INTO town VALUES (?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'), ?)")
      .run(head.name, head.tick, head.day, head.time, checksum.value());
  database.execute("COMMIT");
}

Save read_save(const std::filesystem::path& file) {
  const Database database(file, Database::Mode::kRead);
  const std::uint32_t format = check_structure(database, file);
  Checksum checksum;
  // The rows take as long as the pieces, and change another part of the checksum.
  std::future<std::int64_t> stored = std::async(std::launch::async, [&] {
    return sum_rows(Database(file, Database::Mode::kRead), checksum);
  });
  Save save;
  Bytes metadata;
  // The state is several times as large unpacked. Memory that is never touched costs nothing.
  save.state.reserve(std::min<std::uintmax_t>(4 * file_size(file), kPieceBytesMax));
  base::advise_huge_pages({save.state.data(), save.state.capacity()});
  Database::Statement pieces(database, "SELECT kind, bytes FROM pieces ORDER BY number");
  while (pieces.next_row()) {
    const std::int64_t kind = pieces.integer(0);
    const ByteView packed = view_of(pieces.text(1));
    checksum.add_piece(kind, packed);
    unpack(packed, kind == static_cast<std::int64_t>(Piece::kMetadata) ? metadata : save.state);
  }
  if (const std::int64_t expected = stored.get(); expected != checksum.value()) {
    throw DamagedState("its checksum is wrong, as it is after an edit too");
  }
  if (save.state.empty()) throw DamagedState("it has no state");
  read_stored(metadata, format, save.metadata);
  return save;
}

}  // namespace townsfolk::store
