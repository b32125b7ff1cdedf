#include "server/store/recording/recorder.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "server/store/recording/recording_parts.h"

namespace townsfolk::store {
namespace {

constexpr std::size_t kRecordingBacklogBytesMax = 256 << 20;
// A part ends once its ticks have taken this share of the limit.
constexpr std::uint64_t kPartsPerLimit = 8;
constexpr std::int64_t kHashTimeMaxUs = 5'000;
// Hashing stops after this many overruns in a row. One slow hash may be chance.
constexpr std::int64_t kHashOverrunsMax = 4;
// The tick waits this long for the writer, so that an order is in the file before it can crash the
// town.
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

Bytes join_pieces(const sim::SaveWriter& write) {
  Bytes state;
  write([&](ByteView piece) { append(state, piece); }, nullptr);
  return state;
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
  if (!File(file, O_WRONLY).try_lock()) {
    throw StoreError(
        fmt::format("another server is recording to {}; give each its own file", file.string()));
  }
}

Recorder::Recorder(Options options, Log log, Rules rules, const sim::Simulation& town)
    : options_(std::move(options)),
      log_(std::move(log)),
      rules_(std::move(rules)),
      worker_(options_.in_line) {
  check_file(options_.record_file);
  if (const auto aside = set_part_aside(options_.record_file); !aside.empty()) {
    log_.info(fmt::format("the earlier recording is now {}", aside.string()));
  }
  try {
    const sim::SaveWriter write = std::bind_front(&sim::Simulation::save, &town);
    open_part({rules_, town.current_tick() > 0 ? join_pieces(write) : Bytes()});
  } catch (const StoreError& error) {
    stop(error.what());
  }
}

void Recorder::open_part(Start start) {
  StateStream first;
  write_entry(std::move(start), first);
  const std::uint64_t start_bytes =
      file_.emplace(options_.record_file, kRecordingSignature).write_frame(first.bytes());
  lock_.emplace(options_.record_file, O_WRONLY).try_lock();
  const std::uint64_t part_bytes = start_bytes + options_.record_bytes_max / kPartsPerLimit;
  delete_old_parts(options_.record_file,
                   options_.record_bytes_max - std::min(part_bytes, options_.record_bytes_max));
  entry_bytes_ = 0;
}

// The worker writes a capture of the town, so that the tick does not wait.
void Recorder::begin_next_part(const sim::Simulation& town) {
  write_entry(End{}, unwritten_);
  flush();
  changing_part_ = true;
  is_first_part_ = false;
  sim::SaveWriter captured;
  try {
    captured = town.capture(/*has_records=*/false);
  } catch (const std::bad_alloc&) {
    return worker_.post([this] { stop("there is no memory for a copy of the town"); });
  }
  worker_.post([this, write = std::move(captured), rules = rules_] {
    try {
      if (!working_) return;
      Start start{rules, join_pieces(write)};
      set_part_aside(options_.record_file);
      open_part(std::move(start));
    } catch (const std::exception& error) {
      stop(error.what());
    }
    changing_part_ = false;
  });
}

void Recorder::add(const Entry& entry) {
  if (!working_) return;
  if (const auto* reload = std::get_if<Reload>(&entry)) rules_ = reload->rules;
  write_entry(entry, unwritten_);
  flush();
  if (gives_orders(entry)) worker_.wait_until_idle(kOrderWaitMax);
}

void Recorder::check(Check check, const sim::Simulation& town) {
  if (!working_) return;
  if (hash_overruns_ < kHashOverrunsMax) {
    const std::int64_t started_us = thread_time_us();
    check.state_hash = town.state_hash();
    const std::int64_t overrun =
        options_.in_line ? 0 : (thread_time_us() - started_us) / kHashTimeMaxUs;
    hash_overruns_ = overrun > 0 ? hash_overruns_ + overrun : 0;
    if (hash_overruns_ >= kHashOverrunsMax) {
      log_.info(
          "the town is too large to hash at each tick: the recording checks what clients see");
    }
  }
  // A replay that begins with a restore renews anchors at other ticks, so the anchors' half of the
  // digest is left out.
  if (!is_first_part_ && check.changes_digest) *check.changes_digest &= UINT32_MAX;
  write_entry(check, unwritten_);
  if (changing_part_ || entry_bytes_ < options_.record_bytes_max / kPartsPerLimit) return;
  begin_next_part(town);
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
      if (working_) entry_bytes_ += file_->write_frame(frame);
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
