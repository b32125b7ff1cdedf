#include "server/store/saves/save_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <exception>
#include <future>
#include <optional>
#include <semaphore>
#include <utility>

#include "base/aligned_allocator.h"
#include "server/store/files/database.h"
#include "server/store/files/file.h"
#include "server/store/files/worker.h"
#include "server/store/saves/npc_tables.h"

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
CREATE TABLE pieces (number INTEGER PRIMARY KEY, kind INTEGER, bytes BLOB);
)";

enum class Piece : std::uint8_t { kMetadata, kState };

template <typename... Values>
std::uint64_t hash_fields(StateStream& scratch, Values&... values) {
  scratch.clear();
  scratch.fields(values...);
  return hash_bytes(scratch.bytes());
}

// The checksum of a file is that of its pieces, XOR the sum of the hashes of all other rows.
void add_to_checksum(std::int64_t kind, ByteView packed, std::uint64_t& of_pieces) {
  of_pieces = hash_bytes(packed, of_pieces + kind);
}

// Compresses pieces, and inserts them and the rows into a new file.
class SaveFileWriter {
 public:
  SaveFileWriter(const std::filesystem::path& file, Urgency urgency)
      : database_(file, Database::Mode::kCreate), worker_(urgency == Urgency::kBackground) {
    database_.execute(kSchema);
    database_.execute(kNpcTablesSchema);
    database_.execute(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, kFormat)
            .c_str());
    add_piece_.emplace(database_, "INSERT INTO pieces (kind, bytes) VALUES (?, ?)");
    if (urgency == Urgency::kBackground) streamed_.emplace(file, O_RDONLY);
  }

  void add(Piece kind, ByteView bytes) {
    if (streamed_) return insert(kind, bytes);
    post([this, kind, copy = Bytes(bytes.begin(), bytes.end())] { insert(kind, copy); });
  }
  void add(Rows rows) {
    post([this, batch = std::move(rows)] { rows_.insert(batch); });
  }
  void finish(TownRow& town) {
    worker_.wait_until_idle();
    if (failure_) std::rethrow_exception(failure_);
    StateStream scratch;
    const std::uint64_t checksum = of_pieces_ ^ (rows_.checksum() + hash_fields(scratch, town));
    Database::Statement(
        database_, "INSERT INTO town VALUES (?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'), ?)")
        .run(town.name, town.tick, town.day, town.time, static_cast<std::int64_t>(checksum));
    database_.execute("COMMIT");
  }

 private:
  static constexpr std::ptrdiff_t kBacklogJobsMax = 16;
  static constexpr std::size_t kStreamedAtOnceBytes = std::size_t{4} << 20;

  void post(std::function<void()> work) {
    free_jobs_.acquire();
    if (has_failed_) std::rethrow_exception(failure_);
    worker_.post([this, job = std::move(work)] {
      try {
        if (!has_failed_) job();
      } catch (...) {
        failure_ = std::current_exception();
        has_failed_ = true;
      }
      free_jobs_.release();
    });
  }
  void insert(Piece kind, ByteView bytes) {
    const Bytes packed = pack(bytes);
    add_to_checksum(static_cast<std::int64_t>(kind), packed, of_pieces_);
    add_piece_->run(static_cast<std::int64_t>(kind), packed);
    unstreamed_bytes_ += packed.size();
    if (!streamed_ || unstreamed_bytes_ < kStreamedAtOnceBytes) return;
    unstreamed_bytes_ = 0;
    // Linux starts to write the dirty pages, and frees those that it has written.
    posix_fadvise(streamed_->descriptor(), 0, 0, POSIX_FADV_DONTNEED);
  }

  Database database_;
  std::optional<Database::Statement> add_piece_;
  RowInserter rows_{database_};
  std::uint64_t of_pieces_ = 0;
  std::optional<File> streamed_;
  std::size_t unstreamed_bytes_ = 0;
  std::counting_semaphore<kBacklogJobsMax> free_jobs_{kBacklogJobsMax};
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  Worker worker_;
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

// Format 1 had one table for the NPCs.
std::uint64_t sum_npcs_of_format_1(const Database& database) {
  Database::Statement npcs(database,
                           "SELECT id, creature, indoors, name, role, home, activity, attributes, "
                           "x, y, z FROM npcs");
  std::uint64_t checksum = 0;
  StateStream scratch;
  for (std::array<std::string, 5> texts; npcs.next_row();) {
    std::int64_t id = npcs.integer(0);
    std::array flags = {npcs.integer(1) != 0, npcs.integer(2) != 0};
    int column = 3;
    for (std::string& text : texts) text = npcs.text(column++);
    std::array position = {npcs.real(8), npcs.real(9), npcs.real(10)};
    checksum += hash_fields(scratch, id, flags, texts, position);
  }
  return checksum;
}

// Returns the checksum that the pieces must have, given the other tables.
std::uint64_t expected_checksum(const Database& database, std::uint32_t format) {
  const std::uint64_t of_npcs =
      format == 1 ? sum_npcs_of_format_1(database) : sum_npc_tables(database);
  Database::Statement town(database, "SELECT name, tick, day, time, checksum FROM town");
  if (!town.next_row()) throw DamagedState("it has no town");
  TownRow row{std::string(town.text(0)), town.integer(1), town.integer(2),
              std::string(town.text(3))};
  StateStream scratch;
  return town.integer(4) ^ (of_npcs + hash_fields(scratch, row));
}

TownRow row_of(const sim::Simulation& town) {
  const auto second = town.now().time_s();
  return {town.world().name, town.current_tick(), town.now().day(),
          fmt::format("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60)};
}

}  // namespace

PendingSave::PendingSave(const sim::Simulation& town, SaveMetadata its_metadata)
    : PendingSave(town, std::move(its_metadata), std::bind_front(&sim::Simulation::save, &town)) {}

PendingSave::PendingSave(const sim::Simulation& town, SaveMetadata its_metadata,
                         sim::SaveWriter writer)
    : metadata(std::move(its_metadata)), town_row(row_of(town)), write_state(std::move(writer)) {}

void write_save(const std::filesystem::path& file, PendingSave save, Urgency urgency) {
  SaveFileWriter writer(file, urgency);
  StateStream metadata;
  metadata.fields(save.metadata);
  writer.add(Piece::kMetadata, metadata.bytes());
  RowMaker rows([&](Rows batch) { writer.add(std::move(batch)); });
  save.write_state([&](ByteView piece) { writer.add(Piece::kState, piece); },
                   [&](const sim::NpcRecord& npc) { rows.add(npc); });
  rows.finish();
  writer.finish(save.town_row);
}

Save read_save(const std::filesystem::path& file) {
  const Database database(file, Database::Mode::kRead);
  const std::uint32_t format = check_structure(database, file);
  // The rows take as long as the pieces.
  std::future<std::uint64_t> expected = std::async(std::launch::async, [&] {
    return expected_checksum(Database(file, Database::Mode::kRead), format);
  });
  std::uint64_t checksum = 0;
  Save save;
  Bytes metadata;
  // The state is several times as large unpacked. Memory that is never touched costs nothing.
  save.state.reserve(std::min<std::uintmax_t>(4 * file_size(file), kPieceBytesMax));
  base::advise_huge_pages({save.state.data(), save.state.capacity()});
  Database::Statement pieces(database, "SELECT kind, bytes FROM pieces ORDER BY number");
  while (pieces.next_row()) {
    const std::int64_t kind = pieces.integer(0);
    const ByteView packed = view_of(pieces.text(1));
    add_to_checksum(kind, packed, checksum);
    unpack(packed, kind == static_cast<std::int64_t>(Piece::kMetadata) ? metadata : save.state);
  }
  if (expected.get() != checksum) {
    throw DamagedState("its checksum is wrong, as it is after an edit too");
  }
  if (save.state.empty()) throw DamagedState("it has no state");
  read_stored(metadata, format, save.metadata);
  return save;
}

}  // namespace townsfolk::store
