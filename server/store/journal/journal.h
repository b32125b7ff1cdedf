#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "server/store/files/options.h"
#include "server/store/files/state_folder.h"
#include "server/store/files/worker.h"
#include "server/store/journal/log_file.h"

namespace townsfolk::store {

// Writes all that the town has been through since its saves, a file for each. Entries that come
// while the disk is busy share the next sync. Once a write fails the journal has a gap, and keeps
// nothing until a later save is whole.
class Journal {
 public:
  // Told on the journal's thread whether entries will outlast a power cut.
  using Done = std::function<void(bool kept)>;

  Journal(const StateFolder& folder, std::uint64_t town_id, bool in_line, Log log);

  // The tick's thread calls these.
  // After a restore, which reached that count of entries. As Segment::continues.
  void resume(std::uint64_t entry_count, bool continues);
  // The entries are kept all or none. With no `done`, they may wait for flush().
  void append(ByteView entries, Done done);
  void flush();
  // A snapshot is being taken here. With no `new_file`, it starts one only if it must.
  void mark(std::uint64_t entry_count, bool new_file);
  void wait_until_idle() { worker_.wait_until_idle(); }

  // Any thread may call these. The first is for when that snapshot has become the save.
  void saved(std::uint64_t entry_count, std::uint64_t previous_entry_count);
  // Whether commands that come now can be expected to be kept.
  bool has_room() const { return has_room_ && !behind_; }
  bool has_gap() const { return has_gap_; }
  std::uint64_t bytes_written() const { return bytes_written_; }

 private:
  struct Batch {
    Bytes entries;
    std::vector<Done> waiting;
    bool posted = false;
  };

  // These run on the worker.
  void write(const std::shared_ptr<Batch>& batch);
  void start_file(std::uint64_t first, bool continues);
  void give_up(std::string_view cause);
  void look_for_room();
  void lose_room(std::string_view cause);

  const StateFolder& folder_;
  std::uint64_t town_id_;
  Log log_;

  std::mutex mutex_;
  // Takes entries until the worker comes to it.
  std::shared_ptr<Batch> open_batch_;
  // The tick's thread's: entries have been let go since the last mark.
  bool dropping_ = false;

  std::unique_ptr<LogWriter> file_;
  std::uint64_t file_first_ = 0;
  bool complained_ = false;
  std::atomic<bool> has_gap_ = true;
  std::atomic<bool> has_room_ = false;
  std::atomic<bool> behind_ = false;
  std::atomic<std::size_t> backlog_bytes_ = 0;
  std::atomic<std::uint64_t> bytes_written_ = 0;
  Worker worker_;
};

}  // namespace townsfolk::store
