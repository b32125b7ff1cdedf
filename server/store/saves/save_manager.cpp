#include "server/store/saves/save_manager.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>

namespace townsfolk::store {
namespace {

// Entries that no command waits for are synced this often.
constexpr proto::Tick kFlushEveryRounds = proto::kTicksPerSecond;
constexpr proto::Tick kRetrySaveRounds = proto::Tick{5} * proto::kTicksPerSecond;
// Beside ticks that leave no gaps, a save may still run for a sixth of the time.
constexpr std::chrono::milliseconds kSaverWaitMax{50};
constexpr std::chrono::milliseconds kSaverRunMin{10};
constexpr std::string_view kNoMemoryForCopy = "there is no memory for a copy of the town";

std::int64_t steady_us() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

double seconds_in(std::int64_t microseconds) { return static_cast<double>(microseconds) / 1e6; }

void set_strays_aside(const Restored& restored, const Log& log) {
  for (const std::filesystem::path& file : restored.strays) {
    const auto aside = file.parent_path() / ("unused-" + file.filename().string());
    rename_file(file, aside);
    log.warning(
        fmt::format("a journal that follows no save of this folder is now {}", aside.string()));
  }
}

}  // namespace

SaveManager::SaveManager(Options options, Log log)
    : options_(std::move(options)),
      log_(std::move(log)),
      folder_(options_.state_folder, !options_.in_line),
      gate_(kSaverWaitMax, kSaverRunMin),
      saver_(options_.in_line) {
  if (!options_.in_line) saver_.post(lower_thread_priority);
}

SaveManager::~SaveManager() { stop_saving(); }

std::unique_ptr<sim::Simulation> SaveManager::open(const RestoreOptions& options) {
  const std::int64_t started_us = steady_us();
  if (access(folder_.save().c_str(), F_OK) == 0) log_.info("restoring the town");
  Restored restored = restore(folder_, options);
  set_strays_aside(restored, log_);
  unlink(folder_.draft().c_str());
  metadata_ = std::move(restored.metadata);
  if (!restored.town) {
    std::random_device device;
    metadata_.town_id = std::uint64_t{device()} << 32 | device();
  }
  journal_.emplace(folder_, metadata_.town_id, options_.in_line, log_);
  if (!restored.town) return nullptr;

  restored_world_ = std::move(restored.world);
  journal_->resume(metadata_.entry_count, restored.journal_continues);
  saved_entry_count_ = restored.saved_entry_count;
  rounds_unsaved_ = restored.town->current_tick() - restored.saved_tick;
  if (struct stat status{}; stat(folder_.save().c_str(), &status) == 0) {
    saved_at_s_ = status.st_mtime;
    save_bytes_ = status.st_size;
  }
  restore_us_ = steady_us() - started_us;
  log_.info(fmt::format("restored tick {} from {} in {:.2f} s: the save, and {} ticks of journal",
                        restored.town->current_tick(), folder_.path().string(),
                        seconds_in(restore_us_), rounds_unsaved_));
  if (restored.diverged_at) {
    log_.warning(fmt::format(
        "from tick {} on, the journal's commands did not have just the effects that they had at "
        "first; stop a server with SIGTERM before an upgrade, so that it leaves none to replay",
        *restored.diverged_at));
  }
  return std::move(restored.town);
}

void SaveManager::add(const Entry& entry) {
  gate_.close();
  write_entry(entry, round_);
  ++metadata_.entry_count;
  if (const auto* pace = std::get_if<Pace>(&entry)) metadata_.pace = *pace;
  if (const auto* answered = std::get_if<Answered>(&entry)) metadata_.receipts.add(*answered);
  if (const auto* reload = std::get_if<Reload>(&entry)) {
    metadata_.rules = reload->rules;
    reloaded_ = true;
  }
}

void SaveManager::end_round(const sim::Simulation& town, Journal::Done done) {
  gate_.open();
  journal_->append(round_.bytes(), std::move(done));
  round_.clear();
  if (round_count_ == 0 && !options_.in_line) warm_up(town);
  if (++round_count_ % kFlushEveryRounds == 0 || reloaded_) journal_->flush();
  metadata_.receipts.age();
  ++rounds_unsaved_;
  if (!saving_ && save_is_due()) save_in_background(town);
}

// The first capture waits for fresh memory. That is better done at the start than in a later tick.
void SaveManager::warm_up(const sim::Simulation& town) {
  try {
    town.capture(/*has_records=*/false);
  } catch (const std::bad_alloc&) {
    note_failure(kNoMemoryForCopy);
  }
}

bool SaveManager::save_is_due() const {
  if (last_save_failed_ || journal_->has_gap()) {
    return rounds_unsaved_ >= std::min(kRetrySaveRounds, options_.save_every_ticks);
  }
  if (metadata_.entry_count == saved_entry_count_) return false;
  // A save follows a reload at once, because replaying the reload would load a second world.
  return reloaded_ || rounds_unsaved_ >= options_.save_every_ticks;
}

void SaveManager::begin_save() {
  journal_->mark(metadata_.entry_count, !last_save_failed_);
  rounds_unsaved_ = 0;
  reloaded_ = false;
}

void SaveManager::save_in_background(const sim::Simulation& town) {
  const std::int64_t started_us = steady_us();
  begin_save();
  std::optional<PendingSave> save;
  try {
    save.emplace(town, metadata_, town.capture(/*has_records=*/true));
  } catch (const std::bad_alloc&) {
    return note_failure(kNoMemoryForCopy);
  }
  pause_us_ = steady_us() - started_us;
  saving_ = true;
  saver_.post([this, taken = *std::move(save), started_us]() mutable {
    try {
      write(std::move(taken), Urgency::kBackground, started_us);
    } catch (const std::exception& error) {
      if (!abandoning_) note_failure(error.what());
    }
    saving_ = false;
  });
}

void SaveManager::write(PendingSave save, Urgency urgency, std::int64_t started_us) {
  const std::uint64_t entry_count = save.metadata.entry_count;
  save.write_state = [this, write_state = std::move(save.write_state)](
                         const sim::SaveSink& sink, const sim::RecordVisitor& visit) {
    const auto unless_abandoned = [&](ByteView piece) {
      if (abandoning_) throw StoreError("the save was abandoned");
      gate_.pass();
      sink(piece);
    };
    write_state(unless_abandoned, [&](const sim::NpcRecord& npc) {
      gate_.pass();
      visit(npc);
    });
  };
  const std::filesystem::path draft = folder_.draft();
  unlink(draft.c_str());
  try {
    write_save(draft, std::move(save), urgency);
    folder_.adopt_draft();
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
  journal_->saved(entry_count, saved_entry_count_.exchange(entry_count));
  std::error_code ignored;
  save_bytes_ = file_size(folder_.save(), ignored);
  saved_at_s_ = std::chrono::system_clock::now().time_since_epoch() / std::chrono::seconds(1);
  save_us_ = steady_us() - started_us;
  ++saves_;
  if (last_save_failed_.exchange(false)) log_.info("the town is saved again");
}

void SaveManager::note_failure(std::string_view cause) {
  ++failed_saves_;
  if (last_save_failed_.exchange(true)) return;
  log_.warning(fmt::format("the town was not saved, and it will be tried every {} s: {}",
                           kRetrySaveRounds / proto::kTicksPerSecond, cause));
}

void SaveManager::stop_saving() {
  abandoning_ = true;
  gate_.open();
  saver_.wait_until_idle();
  abandoning_ = false;
}

void SaveManager::save_now(const sim::Simulation& town) {
  stop_saving();
  journal_->append(round_.bytes(), nullptr);
  round_.clear();
  begin_save();
  journal_->wait_until_idle();
  write({town, metadata_}, Urgency::kAwaited, steady_us());
  journal_->wait_until_idle();
}

void SaveManager::measure(std::vector<sim::Metric>& measures) const {
  using Kind = sim::Metric::Kind;
  const auto add_one = [&](std::string_view name, std::string_view help, Kind kind, auto value,
                           sim::Metric::Label label = {}) {
    measures.push_back({name, help, kind, static_cast<double>(value), label});
  };
  add_one("state_writable", "0 while saves fail, or commands cannot be kept", Kind::kGauge,
          takes_commands() && !last_save_failed_ ? 1 : 0);
  add_one("saves_total", "Saves that have ended", Kind::kCounter, saves_.load(), {"result", "ok"});
  add_one("saves_total", "", Kind::kCounter, failed_saves_.load(), {"result", "failed"});
  add_one("last_save_timestamp_seconds", "When the save was written", Kind::kGauge,
          saved_at_s_.load());
  add_one("save_duration_seconds", "Wall time of the last save, beside the tick", Kind::kGauge,
          seconds_in(save_us_));
  add_one("save_pause_seconds", "How long the last save held the tick's thread", Kind::kGauge,
          seconds_in(pause_us_));
  add_one("save_bytes", "The size of the save", Kind::kGauge, save_bytes_.load());
  add_one("restore_duration_seconds", "Wall time of the restore at the start, with its journal",
          Kind::kGauge, seconds_in(restore_us_));
  add_one("journal_bytes_total", "Bytes written to the journal", Kind::kCounter,
          journal_->bytes_written());
}

}  // namespace townsfolk::store
