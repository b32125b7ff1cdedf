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

// Writes every entry since the saves, with one file for each save. Entries that arrive while the
// disk is busy share the next sync. After a failed write the journal has a gap, and keeps nothing
// until a later save is complete. Only the tick's thread may call a function, unless its comment
// says otherwise.
class Journal {
 public:
  // Called on the journal's thread. `kept` says whether the entries will survive a power cut.
  using Done = std::function<void(bool kept)>;

  Journal(const StateFolder& folder, std::uint64_t town_id, bool in_line, Log log);

  // Call it after a restore that reached that count of entries. `continues` is as in Segment.
  void resume(std::uint64_t entry_count, bool continues);
  // Either all the entries are kept, or none. With no `done`, they may wait for flush().
  void append(ByteView entries, Done done);
  void flush();
  // Notes that a snapshot is being taken at this point. Without `new_file`, it starts a file only
  // after a gap.
  void mark(std::uint64_t entry_count, bool new_file);
  void wait_until_idle() { worker_.wait_until_idle(); }

  // Notes that the marked snapshot is now the save. Any thread may call this and the three
  // functions below.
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

  // The functions of this group run on the worker.
  void write(const std::shared_ptr<Batch>& batch);
  void start_file(std::uint64_t first, bool continues);
  void give_up(std::string_view cause);
  void look_for_room();
  void lose_room(std::string_view cause);

  const StateFolder& folder_;
  std::uint64_t town_id_;
  Log log_;

  std::mutex mutex_;
  // This batch takes entries until the worker starts to write it.
  std::shared_ptr<Batch> open_batch_;
  // Entries have been dropped since the last mark(). Only the tick's thread uses this flag.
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
