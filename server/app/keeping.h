#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "server/app/desk.h"
#include "server/store/recording/recorder.h"
#include "server/store/saves/change_copies.h"
#include "server/store/saves/save_manager.h"

namespace townsfolk::app {

// Saves, journals and records a served town, as far as the options ask, and holds back the answers
// to commands until they are kept. It belongs to the tick's thread, and throws store::StoreError.
class Keeping final : public TownWitness {
 public:
  // Given answers that may now be sent, on any thread.
  using Release = std::function<void(std::vector<Reply>)>;

  Keeping(const store::Options& options, Release release);

  // Null if there is no town to go on with.
  std::unique_ptr<sim::Simulation> restore(const store::RestoreOptions& options);
  // Call before the town does anything. `options` are those that a new town was made with.
  void begin(const sim::Simulation& town, const sim::Options& options);
  // Call before a reload into `next`: see store::ChangeCopies::keep.
  void keep_copy(const sim::Simulation& town, const world::World& next);
  // From restore() on. While no reload is waiting for the tick, the reloading thread may use it.
  store::ChangeCopies& copies() { return *copies_; }
  // Null without a state folder.
  store::SaveManager* save_manager() { return save_manager_ ? &*save_manager_ : nullptr; }

  void will(const store::Entry& entry) override;
  void did(const sim::Simulation& town, const proto::Changes& changes) override;

  // These two end each tick of the stream, one before its delivery is on its way and one after. The
  // first takes out the answers that must wait.
  void hold_answers(std::vector<TickReport>& reports, std::vector<Reply>& replies);
  void end_round(const PacedTown& town);
  void finish(const sim::Simulation& town);

  // The network's thread. The first is as stream::Options::keep.
  stream::Verdict expect(const stream::RequestTicket& asker, proto::CallerKey caller,
                         proto::Receipt receipt);
  std::vector<sim::Metric> measures() const;

 private:
  struct Held {
    Reply reply;
    std::uint32_t request_id = 0;
  };

  std::optional<store::Answered> take_expected(std::uint64_t ticket);
  void hold(std::uint64_t ticket, store::Answered answered);
  void release(const std::vector<Held>& held, bool kept);

  store::Options options_;
  Release release_;
  std::mutex mutex_;
  // By ticket: commands on their way to the town.
  absl::flat_hash_map<std::uint64_t, store::Answered> expected_;
  std::atomic<std::uint64_t> commands_not_kept_ = 0;
  std::vector<Held> held_;
  std::int64_t work_us_ = 0;
  std::int64_t full_detail_npcs_max_ = 0;
  // A restored town's first tick shows everyone, which a replay of it need not.
  bool showing_everyone_ = false;
  std::optional<store::Recorder> recorder_;
  std::optional<store::SaveManager> save_manager_;
  std::optional<store::ChangeCopies> copies_;
};

}  // namespace townsfolk::app
