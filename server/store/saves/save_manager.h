#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "server/store/journal/journal.h"
#include "server/store/saves/restore.h"
#include "server/store/saves/save_file.h"
#include "server/store/saves/tick_gate.h"

namespace townsfolk::store {

// Stores one town in a folder: it journals each entry, and saves the town when a save is due. The
// tick's thread calls it, and waits only while a save captures the town. A round is one tick of
// real time, in which the town may tick any number of times.
class SaveManager {
 public:
  // Locks the folder. Throws StoreError.
  SaveManager(Options options, Log log);
  // It does not save, so it leaves the same files as a killed server.
  ~SaveManager();

  // Call it first. It returns null for a new town: then call set_rules() and save_now(). Throws
  // StoreError.
  std::unique_ptr<sim::Simulation> open(const RestoreOptions& options);
  std::shared_ptr<const world::World> take_restored_world() { return std::move(restored_world_); }
  void set_rules(Rules rules) { metadata_.rules = std::move(rules); }
  const SaveMetadata& metadata() const { return metadata_; }
  const StateFolder& folder() const { return folder_; }

  // Call it before the entry is carried out: a save in progress waits from then until end_round().
  void add(const Entry& entry);
  // The entries since the last call are kept all together or not at all.
  void end_round(const sim::Simulation& town, Journal::Done done);
  // Returns when every Done has been called.
  void wait_for_journal() { journal_->wait_until_idle(); }
  // Returns when the save holds the town's current state. Throws StoreError.
  void save_now(const sim::Simulation& town);

  // Any thread may call the functions of this group.
  bool saving() const { return saving_; }
  bool takes_commands() const { return journal_->has_room(); }
  void measure(std::vector<sim::Metric>& measures) const;

 private:
  void warm_up(const sim::Simulation& town);
  bool save_is_due() const;
  void begin_save();
  void save_in_background(const sim::Simulation& town);
  void write(PendingSave save, Urgency urgency, std::int64_t started_us);
  void note_failure(std::string_view cause);
  void stop_saving();

  Options options_;
  Log log_;
  StateFolder folder_;
  std::shared_ptr<const world::World> restored_world_;
  SaveMetadata metadata_;
  StateStream round_;
  std::int64_t round_count_ = 0;
  // The rounds since the last snapshot.
  proto::Tick rounds_unsaved_ = 0;
  bool reloaded_ = false;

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

  std::optional<Journal> journal_;
  // Closed from a round's first entry until its end.
  TickGate gate_;
  Worker saver_;
};

}  // namespace townsfolk::store
