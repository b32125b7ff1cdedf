#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/app/desk.h"
#include "server/app/keeping.h"
#include "server/app/mailbox.h"
#include "server/app/metrics.h"
#include "server/app/overload.h"
#include "server/app/server.h"
#include "server/app/throttle.h"

namespace townsfolk::app {

// All of a server but its threads, sockets and clock, so that a test can supply those. One thread
// runs the ticks, a second the stream and the metrics, and a third reads the world again. They
// share only the mailboxes and the flags.
class Service {
 public:
  struct Host {
    // Has work done on the network's thread, in order. Any thread may call these two.
    std::function<void(std::function<void()>)> post;
    std::function<std::int64_t()> now_us;
    // The epoch, the limit on clients and who is admitted. The service adds the rest.
    stream::Options for_streams;
  };

  Service(const ServeOptions& options, Host host);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  // The tick's thread. The rest may be called once start() has succeeded.
  absl::Status start();
  // "NAME has 200 NPCs, and it is 08:00", as of the start.
  const std::string& summary() const { return summary_; }
  void tick(Pacer::Start start);
  // After the last tick. It calls `all_answered` once the last answers are posted, and then saves.
  absl::Status finish(const std::function<void()>& all_answered = {});

  // The third thread. It reloads the world, if that was asked for or the files were saved.
  void look_for_reload() { reloader_->look(); }
  void ask_for_reload() { reloader_->ask(); }

  // The network's thread.
  stream::Stream& stream() { return *stream_; }
  std::string metrics_text(const Security& security) const;

  // While no tick is running.
  const PacedTown& town() const { return *town_; }

 private:
  // One tick of the stream, on its way from the tick's thread to the network's.
  struct Delivery {
    // The reports are of the last of these that has an edition, if any has.
    std::vector<ReloadOutcome> reloads;
    std::vector<TickReport> reports;
    Pace pace;
    std::vector<Reply> replies;
    TickStrain strain;
  };

  // In service_start.cpp.
  absl::Status start_or_throw();
  std::unique_ptr<sim::Simulation> make_town(const sim::Options& options, WorldPointer& world);
  bool are_current(const world::Sources& sources) const;
  bool fits_the_options(const store::Rules& rules) const;
  world::LoadResult load_changed_world(WorldPointer running);
  void go_on_from_save(const WorldPointer& changed_world, store::Recovered recovered);
  void log_turnover() const;
  void open(std::shared_ptr<Edition> edition, const std::vector<TickReport>& first);

  stream::Options stream_options();
  // Reloads the town, or turns the outcome into a refusal.
  void take_up(ReloadOutcome& outcome);
  void send_kept(const std::vector<Reply>& replies);
  void deliver();
  void relay();
  void take_in(const Delivery& delivery);

  const ServeOptions& options_;
  Host host_;
  Mailbox<proto::Command> commands_;
  Mailbox<TownRequest> requests_;
  Mailbox<ReloadOutcome> reloads_;
  Mailbox<Delivery> deliveries_;
  std::optional<Reloader> reloader_;
  std::atomic<bool> truth_wanted_ = false;
  std::string summary_;

  // The tick's thread's.
  std::optional<Keeping> keeping_;
  std::optional<PacedTown> town_;
  DetailShedder detail_shedder_{options_.simulation.full_detail_npcs_max < world::kNpcsMax};

  // The network's thread's, from when start() returns.
  std::shared_ptr<Edition> edition_;
  std::unique_ptr<stream::Stream> stream_;
  std::optional<Desk> desk_;
  bool relaying_ = false;
  std::int64_t pass_us_ = 0;
  FrameShedder frame_shedder_;
  Metrics metrics_;
  Throttle close_warnings_{1'000'000};
  Throttle lateness_warnings_{10'000'000};
};

}  // namespace townsfolk::app
