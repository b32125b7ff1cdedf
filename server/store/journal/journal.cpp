#include "server/store/journal/journal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

namespace townsfolk::store {
namespace {

// Commands are refused at half of this backlog, and entries are dropped at all of it.
constexpr std::size_t kJournalBacklogBytesMax = 256 << 20;

}  // namespace

Journal::Journal(const StateFolder& folder, std::uint64_t town_id, bool in_line, Log log)
    : folder_(folder), town_id_(town_id), log_(std::move(log)), worker_(in_line) {}

void Journal::resume(std::uint64_t entry_count, bool continues) {
  worker_.post([this, entry_count, continues] {
    start_file(entry_count, continues);
    has_gap_ = file_ == nullptr;
    look_for_room();
  });
  worker_.wait_until_idle();
}

void Journal::append(ByteView entries, Done done) {
  behind_ = backlog_bytes_ > kJournalBacklogBytesMax / 2;
  if (!dropping_ && backlog_bytes_ > kJournalBacklogBytesMax) {
    flush();
    dropping_ = true;
    worker_.post([this] { give_up("the disk does not keep up"); });
  }
  if (dropping_) {
    if (done) done(false);
    return;
  }
  const bool awaited = done != nullptr;
  {
    const std::lock_guard lock(mutex_);
    if (!open_batch_) open_batch_ = std::make_shared<Batch>();
    store::append(open_batch_->entries, entries);
    backlog_bytes_ += entries.size();
    if (awaited) open_batch_->waiting.push_back(std::move(done));
  }
  if (awaited) flush();
}

void Journal::flush() {
  std::shared_ptr<Batch> batch;
  {
    const std::lock_guard lock(mutex_);
    if (!open_batch_ || std::exchange(open_batch_->posted, true)) return;
    batch = open_batch_;
  }
  worker_.post([this, batch] { write(batch); });
}

void Journal::mark(std::uint64_t entry_count, bool new_file) {
  flush();
  {
    const std::lock_guard lock(mutex_);
    open_batch_.reset();
  }
  dropping_ = false;
  worker_.post([this, entry_count, new_file] {
    if (has_gap_ && file_) {
      // The save that this file was to follow has failed.
      file_.reset();
      unlink(folder_.segment(file_first_).c_str());
    }
    if (has_gap_ || (new_file && entry_count != file_first_)) start_file(entry_count, !has_gap_);
  });
}

void Journal::saved(std::uint64_t entry_count, std::uint64_t previous_entry_count) {
  worker_.post([this, entry_count, previous_entry_count] {
    if (file_ && file_first_ <= entry_count) has_gap_ = false;
    look_for_room();
    try {
      // The journal since the previous save is kept, so that save restores the same town as this
      // one.
      const std::vector<std::uint64_t> firsts = folder_.segments();
      for (std::size_t next = 1; next < firsts.size(); ++next) {
        if (firsts[next] <= previous_entry_count) unlink(folder_.segment(firsts[next - 1]).c_str());
      }
    } catch (const StoreError& error) {
      log_.warning(error.what());
    }
  });
}

void Journal::write(const std::shared_ptr<Batch>& batch) {
  {
    const std::lock_guard lock(mutex_);
    if (open_batch_ == batch) open_batch_.reset();
  }
  try {
    if (file_ && !batch->entries.empty()) {
      bytes_written_ += file_->write_frame(batch->entries);
      if (folder_.syncs()) file_->sync();
    }
  } catch (const StoreError& error) {
    give_up(error.what());
  }
  backlog_bytes_ -= batch->entries.size();
  look_for_room();
  for (const Done& done : batch->waiting) done(!has_gap_);
}

// If the new file cannot be made, any open file stays in use.
void Journal::start_file(std::uint64_t first, bool continues) {
  const std::filesystem::path path = folder_.segment(first);
  try {
    auto file = std::make_unique<LogWriter>(path, kJournalSignature);
    StateStream head;
    write_entry(Segment{town_id_, first, continues}, head);
    file->write_frame(head.bytes());
    if (folder_.syncs()) file->sync();
    folder_.sync();
    if (file_) file->reserve();
    file_ = std::move(file);
    file_first_ = first;
  } catch (const StoreError& error) {
    unlink(path.c_str());
    if (!file_) lose_room(error.what());
  }
}

void Journal::give_up(std::string_view cause) {
  if (has_gap_ && file_) unlink(folder_.segment(file_first_).c_str());
  file_.reset();
  has_gap_ = true;
  lose_room(cause);
}

void Journal::look_for_room() {
  if (has_gap_) return;
  try {
    file_->reserve();
  } catch (const StoreError& error) {
    lose_room(error.what());
    return;
  }
  has_room_ = true;
  if (std::exchange(complained_, false)) log_.info("commands are kept again");
}

void Journal::lose_room(std::string_view cause) {
  has_room_ = false;
  if (std::exchange(complained_, true)) return;
  log_.warning(
      fmt::format("commands are refused until they can be kept, and the town goes on: {}", cause));
}

}  // namespace townsfolk::store
