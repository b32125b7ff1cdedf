#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "server/store/journal/journal.h"
#include "server/store/saves/restore.h"
#include "server/store/snapshot/fork_buffer.h"
#include "server/store/snapshot/fork_timing.h"

namespace townsfolk::store {

// Keeps one town in a folder: it journals what the town goes through, and saves it when that is
// due. It belongs to the tick's thread, and makes that wait for nothing but a fork. A round is one
// tick of real time, in which a town may tick any number of times.
class SaveManager {
 public:
  // Takes the folder's lock. This, open() and save_now() throw StoreError.
  SaveManager(Options options, Log log);
  // It saves nothing, so it leaves what a kill would.
  ~SaveManager();

  // Call it first. Null for a new town, whose rules must then be given and which must be saved.
  std::unique_ptr<sim::Simulation> open(const RestoreOptions& options);
  std::shared_ptr<const world::World> take_restored_world() { return std::move(restored_world_); }
  void set_rules(Rules rules) { metadata_.rules = std::move(rules); }
  const SaveMetadata& metadata() const { return metadata_; }
  const StateFolder& folder() const { return folder_; }

  void add(const Entry& entry);
  // What was added since the last call is kept all or none. `work_us` is what the town took.
  void end_round(const sim::Simulation& town, std::int64_t work_us, Journal::Done done);
  // Returns once every Done has been told.
  void wait_for_journal() { journal_->wait_until_idle(); }
  // Returns once the town as it stands is the save.
  void save_now(const sim::Simulation& town);

  // Any thread may call these.
  bool saving() const { return saving_; }
  bool takes_commands() const { return journal_->has_room(); }
  void measure(std::vector<sim::Metric>& measures) const;

 private:
  void prepare_first_save();
  bool save_is_due() const;
  void begin_save();
  void save_in_background(const sim::Simulation& town);
  void write(const Snapshot& snapshot, std::uint64_t entry_count, std::int64_t started_us);
  void note_failure(std::string_view cause);
  void stop_saving();

  Options options_;
  Log log_;
  StateFolder folder_;
  std::shared_ptr<const world::World> restored_world_;
  SaveMetadata metadata_;
  StateStream round_;
  std::int64_t round_count_ = 0;
  // Since the last snapshot.
  proto::Tick rounds_unsaved_ = 0;
  std::int64_t work_unsaved_us_ = 0;
  bool reloaded_ = false;
  ForkTiming fork_timing_;

  std::atomic<bool> preparing_ = false;
  std::atomic<bool> saving_ = false;
  std::atomic<bool> abandoning_ = false;
  std::atomic<bool> last_save_failed_ = false;
  std::atomic<std::uint64_t> saved_entry_count_ = 0;
  std::atomic<std::uint64_t> saves_ = 0;
  std::atomic<std::uint64_t> failed_saves_ = 0;
  std::atomic<std::uint64_t> save_bytes_ = 0;
  std::atomic<std::int64_t> saved_at_s_ = 0;
  std::atomic<std::int64_t> save_us_ = 0;
  std::atomic<std::int64_t> pause_us_ = 0;
  std::int64_t restore_us_ = 0;

  // The saver's while `preparing_` or `saving_`, and else the tick's.
  ForkBuffer fork_buffer_;
  std::optional<Journal> journal_;
  Worker saver_;
};

}  // namespace townsfolk::store
