// One connection drives the players of a large town, relays their views, and gives orders.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <numbers>
#include <span>

#include "base/random.h"
#include "tools/bench/director/game_link.h"
#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/load/load_run.h"
#include "tools/bench/processes/running_server.h"
#include "townsfolk/v1/client.pb.h"

namespace townsfolk::bench {
namespace {

constexpr std::uint32_t kDirectedTownNpcs = 100'000;
constexpr std::size_t kDirectedAvatars = 5'000;
constexpr std::size_t kAvatarsPerRequest = 1'250;
constexpr float kDirectedRangeM = 50;
constexpr float kDirectedSpeedMS = 1.4F;
// The game's step does not divide a tick, so that orders arrive at every moment of a tick.
constexpr std::chrono::microseconds kGameStep{4'762};
constexpr std::chrono::milliseconds kPlaceEvery{100};
constexpr double kTwoTicksMs = 2'000.0 / proto::kTicksPerSecond;

// Players who stroll round the town's places, and turn every few seconds.
class Strollers {
 public:
  explicit Strollers(std::span<const glm::vec3> places) {
    while (strollers_.size() < kDirectedAvatars) {
      const glm::vec3 home = places[random_.below(places.size())];
      strollers_.push_back({home, home, any_heading_rad()});
    }
  }

  void step_and_place(GameLink& link) {
    for (std::size_t first = 0; first < strollers_.size(); first += kAvatarsPerRequest) {
      v1::ClientMessage message;
      v1::PlaceAvatars& rows = *message.mutable_request()->mutable_place_avatars();
      for (std::size_t index = first; index < first + kAvatarsPerRequest; ++index) {
        rows.add_avatar_ids(index + 1);
        step(strollers_[index], rows);
      }
      link.ask(message);
    }
  }

 private:
  struct Stroller {
    glm::vec3 home;
    glm::vec3 position;
    float heading_rad;
  };

  float any_heading_rad() { return random_.between(0, 2 * std::numbers::pi_v<float>); }

  void step(Stroller& one, v1::PlaceAvatars& rows) {
    constexpr float kTetherM = 30;
    constexpr std::uint32_t kStepsPerTurn = 40;
    if (random_.below(kStepsPerTurn) == 0) {
      const glm::vec3 back = one.home - one.position;
      one.heading_rad =
          glm::length(back) > kTetherM ? std::atan2(back.z, back.x) : any_heading_rad();
    }
    const glm::vec3 velocity =
        kDirectedSpeedMS * glm::vec3(std::cos(one.heading_rad), 0, std::sin(one.heading_rad));
    one.position += velocity * std::chrono::duration<float>(kPlaceEvery).count();
    rows.add_x(one.position.x);
    rows.add_y(one.position.y);
    rows.add_z(one.position.z);
    rows.add_velocity_x(velocity.x);
    rows.add_velocity_z(velocity.z);
    rows.add_headings_rad(one.heading_rad);
    rows.add_view_ranges_m(kDirectedRangeM);
  }

  Random random_{1, 0, purpose("strollers")};
  std::vector<Stroller> strollers_;
};

// A dialogue in four orders: find an NPC, hold it, make it speak, and release it.
void give_next_order(std::uint64_t count, GameLink& link) {
  const std::uint32_t npc = Random(1, count / 4, purpose("dialogue")).below(kDirectedTownNpcs);
  v1::ClientMessage message;
  v1::Order& order = *message.mutable_request()->mutable_order();
  if (count % 4 == 0) {
    order.mutable_find_npcs()->add_npc_ids(npc);
  } else if (count % 4 == 1) {
    order.mutable_hold_npc()->set_npc_id(npc);
  } else if (count % 4 == 2) {
    order.mutable_animate_held_npc()->set_npc_id(npc);
    order.mutable_animate_held_npc()->set_line("Good day.");
  } else {
    order.mutable_release_npc()->set_npc_id(npc);
  }
  link.ask(message);
}

class Game {
 public:
  explicit Game(GameLink& link) : link_(link), strollers_(link.fetch_places()) {
    strollers_.step_and_place(link_);
    v1::ClientMessage message;
    v1::SetViews& views = *message.mutable_request()->mutable_set_views();
    views.set_action(v1::VIEW_ACTION_START);
    for (proto::AvatarId avatar = 1; avatar <= kDirectedAvatars; ++avatar) {
      views.add_avatar_ids(avatar);
    }
    link_.ask(message);
  }

  void play(std::chrono::seconds duration) {
    auto now = std::chrono::steady_clock::now();
    const auto end = now + duration;
    for (auto place_at = now; now < end; now += kGameStep) {
      std::this_thread::sleep_until(now);
      if (now >= place_at) {
        strollers_.step_and_place(link_);
        place_at += kPlaceEvery;
      }
      give_next_order(orders_++, link_);
    }
  }

 private:
  GameLink& link_;
  Strollers strollers_;
  std::uint64_t orders_ = 0;
};

void report_answers(std::vector<double> waits_ms, const std::string& name, Report& report) {
  std::ranges::sort(waits_ms);
  const auto count = static_cast<double>(waits_ms.size());
  const auto prompt = std::ranges::upper_bound(waits_ms, kTwoTicksMs) - waits_ms.begin();
  report.note(name + "_answered", count, "requests");
  report.note(name + "_p50", waits_ms.at(waits_ms.size() / 2), "ms");
  report.note(name + "_p99", waits_ms.at(waits_ms.size() * 99 / 100), "ms");
  report.at_least(name + "_within_two_ticks", static_cast<double>(prompt) / count, 0.99);
}

void measure_game(RunningServer& server, Report& report) {
  GameLink link(server.game_port());
  Game game(link);
  const double starting_ms = time_ms([&] {
    for (int second = 0; second < 30 && link.views_started() < kDirectedAvatars; ++second) {
      game.play(std::chrono::seconds(1));
    }
  });
  report.note("avatars.views_started_within", starting_ms / 1000, "s");
  game.play(std::chrono::seconds(2));

  link.take_tally();
  const std::clock_t cpu_before = std::clock();
  ServerSpan span{server.metrics()};
  span.seconds = time_ms([&] {
                   game.play(std::chrono::seconds(30));
                   span.after = server.metrics();
                 }) /
                 1000;
  wait_until([&] { return link.unanswered() == 0; }, 5);
  const GameLink::Tally tally = link.take_tally();

  const auto per_s = [&](auto count) { return static_cast<double>(count) / span.seconds; };
  report.note("avatars.director_cpu", per_s(std::clock() - cpu_before) / CLOCKS_PER_SEC, "cores");
  report.note("avatars.walking_share", walking_share(span.after), "of the NPCs");
  report.note("avatars.visible_mean",
              static_cast<double>(tally.npcs_seen) / static_cast<double>(tally.frames_applied),
              "NPCs");
  report.note("avatars.relayed", per_s(tally.relayed_bytes) / 1e6, "MB a second");
  report_server(span, "avatars", report);
  report.at_least("avatars.views", span.after.at("townsfolk_relayed_views"), kDirectedAvatars);
  report.at_least("avatars.frames_per_view_s", per_s(tally.frames) / kDirectedAvatars, 9.5);
  report.at_most("avatars.frames_broken", static_cast<double>(tally.frames_broken), 0);
  report.at_most("avatars.refused_or_unanswered",
                 static_cast<double>(tally.refused + link.unanswered()), 0);
  report_answers(tally.order_ms, "avatars.orders", report);
  report_answers(tally.other_ms, "avatars.placings", report);
}

void run_directed_avatars(Report& report) {
  const TemporaryFolder temporary;
  const std::filesystem::path& folder = temporary.path();
  Process maker({"new", folder, "--plain", "--npcs", std::to_string(kDirectedTownNpcs)});
  if (maker.wait(600).status != 0) {
    report.unmeasured("avatars", maker.errors());
    return;
  }
  RunningServer server({folder / "world.yaml"}, 600);
  // A town starts with everyone standing.
  wait_until([&] { return walking_share(server.metrics()) >= 0.55; }, 120);
  measure_game(server, report);
}

const Part directed_avatars_part("avatars", run_directed_avatars);

}  // namespace
}  // namespace townsfolk::bench
