#include "server/store/recorder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <ctime>
#include <utility>

namespace townsfolk::store {
namespace {

constexpr std::size_t kRecordingBacklogBytesMax = 256 << 20;
constexpr std::int64_t kHashTimeMaxUs = 5'000;
// In a row, as one slow hash may be chance.
constexpr std::int64_t kHashOverrunsMax = 4;
// Long enough for the writer to wake, so that an order is on file before it can do harm.
constexpr std::chrono::microseconds kOrderWaitMax{1'000};

std::int64_t thread_time_us() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000 + time.tv_nsec / 1'000;
}

bool gives_orders(const Entry& entry) {
  const auto* tick = std::get_if<Tick>(&entry);
  return tick == nullptr || std::ranges::any_of(tick->commands, [](const proto::Command& command) {
           return std::holds_alternative<proto::Order>(command);
         });
}

void set_recording_aside(const std::filesystem::path& file, const Log& log) {
  std::error_code error;
  if (file_size(file, error) == 0 || error) return;
  std::string aside;
  for (int number = 1; aside.empty() || std::filesystem::exists(aside, error); ++number) {
    aside = fmt::format("{}.{}", file.string(), number);
  }
  if (std::rename(file.c_str(), aside.c_str()) != 0) throw_errno("rename", file);
  log.info(fmt::format("the earlier recording is now {}", aside));
}

}  // namespace

void Recorder::check_file(const std::filesystem::path& file) {
  if (std::error_code error; !exists(file, error)) {
    const File created(file, O_WRONLY | O_CREAT);
    return;
  }
  try {
    const LogReader reader(file, kRecordingSignature);
  } catch (const DamagedState&) {
    throw StoreError(fmt::format("{} is there already, and is no recording; record to another file",
                                 file.string()));
  }
  if (flock(File(file, O_RDONLY).descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw StoreError(
        fmt::format("another server is recording to {}; give each its own file", file.string()));
  }
}

Recorder::Recorder(const Options& options, Log log, const Rules& rules, const sim::Simulation& town)
    : log_(std::move(log)), in_line_(options.in_line), worker_(options.in_line) {
  check_file(options.record_file);
  set_recording_aside(options.record_file, log_);
  Start start{rules};
  if (town.current_tick() > 0) town.save([&](ByteView piece) { append(start.state, piece); });
  StateStream first;
  write_entry(std::move(start), first);
  try {
    file_.emplace(options.record_file, kRecordingSignature).write_frame(first.bytes());
    flock(lock_.emplace(options.record_file, O_RDONLY).descriptor(), LOCK_EX | LOCK_NB);
  } catch (const StoreError& error) {
    stop(error.what());
  }
}

void Recorder::add(const Entry& entry) {
  if (!working_) return;
  write_entry(entry, unwritten_);
  flush();
  if (gives_orders(entry)) worker_.wait_until_idle(kOrderWaitMax);
}

void Recorder::check(Check check, const sim::Simulation& town) {
  if (!working_) return;
  if (hash_overruns_ < kHashOverrunsMax) {
    const std::int64_t started_us = thread_time_us();
    check.state_hash = town.state_hash();
    const std::int64_t overrun = in_line_ ? 0 : (thread_time_us() - started_us) / kHashTimeMaxUs;
    hash_overruns_ = overrun > 0 ? hash_overruns_ + overrun : 0;
    if (hash_overruns_ >= kHashOverrunsMax) {
      log_.info(
          "the town is too large to hash at each tick: the recording checks what clients see");
    }
  }
  write_entry(check, unwritten_);
}

void Recorder::finish(const sim::Simulation& town) {
  if (!working_) return;
  write_entry(Check{town.current_tick(), std::nullopt, town.state_hash()}, unwritten_);
  write_entry(End{}, unwritten_);
  flush();
  worker_.wait_until_idle();
}

void Recorder::flush() {
  Bytes entries(unwritten_.bytes().begin(), unwritten_.bytes().end());
  unwritten_.clear();
  if (backlog_bytes_.fetch_add(entries.size()) > kRecordingBacklogBytesMax) {
    stop("the disk does not keep up");
  }
  worker_.post([this, frame = std::move(entries)] {
    try {
      if (working_) file_->write_frame(frame);
    } catch (const StoreError& error) {
      stop(error.what());
    }
    backlog_bytes_ -= frame.size();
  });
}

void Recorder::stop(std::string_view cause) {
  if (!working_.exchange(false)) return;
  log_.warning(fmt::format("the recording ends here, and the town goes on: {}", cause));
}

}  // namespace townsfolk::store
