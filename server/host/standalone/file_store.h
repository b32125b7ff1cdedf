#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/host/instance/store.h"
#include "server/store/recording/recorder.h"
#include "server/store/saves/save_manager.h"
#include "server/stream/refusal.h"

namespace townsfolk::host {

// The store of a single server. It saves, journals and records a town, as far as the options ask,
// and holds back the answers to commands until they are on disk. It is for the tick thread, unless
// a comment says otherwise. It throws store::StoreError.
class FileStore final : public Store {
 public:
  struct HeldAnswer {
    std::uint64_t ticket = 0;
    std::uint32_t request_id = 0;
    // The whole message, with its length prefix.
    std::string framed;
  };
  // Sends answers that were held back. It is called on any thread.
  using SendAnswers = std::function<void(std::vector<HeldAnswer>)>;

  FileStore(const store::Options& options, const store::Log& log, SendAnswers send);

  // Call it first. Returns null if there is no saved town.
  std::unique_ptr<sim::Simulation> restore(const store::RestoreOptions& options);
  // Call it before the town's first tick.
  void begin(const sim::Simulation& town);
  // Call it before a reload into `next`: see store::ChangeCopies::keep.
  std::optional<sim::Snapshot> keep_copy(const sim::Simulation& town, const world::World& next);
  // Ends the recording, and saves the town.
  void finish(const sim::Simulation& town);

  // Valid after restore(). The reload thread may use it while no reload waits for the tick.
  store::ChangeCopies& copies() { return *copies_; }
  // Null without a state folder.
  store::SaveManager* saves() { return saves_ ? &*saves_ : nullptr; }

  void before_tick(const std::vector<proto::Command>& commands) override;
  void before_commands(const std::vector<proto::Command>& commands) override;
  void after_changes(const sim::Simulation& town, const proto::Changes& changes) override;
  void before_reload(const store::Rules& rules, std::vector<store::Recover>&& recovered) override;
  void before_showing_everyone() override;
  void commit(RoundOutput& output) override;
  void end_round(const sim::Simulation& town, Pace pace) override;

  // Announces a command whose answer must wait, or refuses it. The network thread calls it: see
  // stream::Options::keep.
  stream::Verdict expect(std::uint64_t ticket, proto::CallerKey caller, proto::Receipt receipt);
  // Any thread may call it.
  std::vector<sim::Metric> measures() const;

 private:
  bool is_writing() const { return saves_ || recorder_; }
  store::Rules rules_of(const sim::Simulation& town) const;
  void add(const store::Entry& entry);
  std::optional<store::Answered> take_expected(std::uint64_t ticket);
  void release(std::vector<HeldAnswer> held, bool written);

  const store::Options options_;
  const store::Log log_;
  const SendAnswers send_;
  // Guards `expected_`.
  std::mutex mutex_;
  // The commands that are on their way to the town, by ticket.
  absl::flat_hash_map<std::uint64_t, store::Answered> expected_;
  std::atomic<std::uint64_t> commands_not_kept_ = 0;
  std::vector<HeldAnswer> held_;
  std::int64_t full_detail_npcs_max_ = 0;
  // True from a restore until the first tick. That tick shows every NPC, and a replay of it need
  // not, so its changes get no digest.
  bool just_restored_ = false;
  std::optional<store::Recorder> recorder_;
  std::optional<store::SaveManager> saves_;
  std::optional<store::ChangeCopies> copies_;
};

}  // namespace townsfolk::host
