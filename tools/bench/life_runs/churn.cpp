#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "server/stream/stream.h"
#include "tools/bench/harness/measures.h"
#include "tools/bench/life_runs/runs.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::bench {
namespace {

constexpr std::int64_t kTickUs = 1'000'000 / proto::kTicksPerSecond;

// Mayflies that live for twelve real seconds, and would outgrow their cap.
std::string churn_world(std::uint32_t population, double side_m) {
  return fmt::format(R"(
map: {{size: [{1}, {1}]}}
habitats: [{{name: mere, at: [{2}, {2}], size: [{1}, {1}], heights: [-1, 0], food: {0}}}]
species:
  - {{name: mayfly, lives_in: mere, count: {0}, cap: {0}, lifespan: 6min, length: 0.05, speed: 1,
     schools: false, feeding: {{digestion: 1h}}, mating: {{libido_rise: 30s}},
     spawning: {{brood: 12, term: 15s}}}}
)",
                     population, side_m, side_m / 2);
}

// A client on an in-memory connection. What it hears of each id is checked against the tick.
class CheckingClient final : public stream::Link, public client::Listener {
 public:
  CheckingClient(ChurnRun& run, std::size_t ids_max) : run_(run), lives_(ids_max) {}

  bool send(std::string_view bytes) override {
    unread_ += bytes;
    return true;
  }
  void close() override { ++run_.mistakes; }

  void learn(const proto::Changes& changes) {
    now_ = changes.tick;
    for (const proto::Appearance& born : changes.appeared) {
      Life& life = life_of(born.npc);
      run_.mistakes += life.began ? 1 : 0;
      life = {born.appearance_seed, true};
      run_.births += born.reason == proto::Appearance::Reason::kBorn ? 1 : 0;
    }
    for (const proto::Disappearance& dead : changes.disappeared) {
      life_of(dead.npc).ended_tick = static_cast<std::int32_t>(now_);
      ++run_.deaths;
    }
  }

  void read() {
    if (!client.receive(std::exchange(unread_, {}), now_ * kTickUs).ok()) ++run_.mistakes;
    if (now_ % proto::kTicksPerSecond != 0) return;
    client.replica().for_each_body([&](const client::Body& body) { check(body); });
  }

  void on_enter(const client::Body& body) override {
    check(body);
    run_.mistakes += life_of(body.id).seen_to_die ? 1 : 0;
    run_.births_seen += body.enter_reason == proto::EnterReason::kBorn ? 1 : 0;
  }
  void on_leave(const client::Body& body, proto::LeaveReason reason) override {
    if (reason == proto::LeaveReason::kOutOfView) return;
    Life& life = life_of(body.id);
    run_.mistakes += life.ended_tick == 0 || std::exchange(life.seen_to_die, true) ? 1 : 0;
    ++run_.deaths_seen;
  }

  client::Client client{*this, {.spectator = true}};

 private:
  struct Life {
    std::uint32_t looks = 0;
    bool began = false;
    bool seen_to_die = false;
    std::int32_t ended_tick = 0;
  };

  Life& life_of(proto::NpcId id) { return lives_.at(id - proto::kFirstSpawnedId); }
  void check(const client::Body& body) {
    const Life& life = life_of(body.id);
    const bool lingers = life.ended_tick != 0 && now_ - life.ended_tick > proto::kTicksPerSecond;
    run_.mistakes += !life.began || life.looks != body.appearance_seed || lingers ? 1 : 0;
  }

  ChurnRun& run_;
  std::vector<Life> lives_;
  std::string unread_;
  proto::Tick now_ = 0;
};

}  // namespace

ChurnRun run_churn(std::uint32_t population, std::uint64_t lives) {
  constexpr float kViewRangeM = 8;
  const double side_m = std::ceil(std::sqrt(population));
  const auto world = load_world_text(churn_world(population, side_m));
  const proto::WorldInfo info = world::describe_for_clients(*world);
  sim::Simulation town(world, {.threads = 1});
  std::vector<proto::Command> commands;
  ChurnRun run;
  CheckingClient checker(run, lives + std::size_t{4} * population);
  const auto give = [&](const proto::Command& command) { commands.push_back(command); };
  const auto stream = stream::Stream::create(info, {.give_command = give}).value();

  std::optional<stream::ClientId> id;
  // The run also ends if the population dies out.
  const auto is_alive = [&] { return population + run.births > run.deaths; };
  while (std::min(run.births, run.deaths) < lives && is_alive()) {
    const proto::Changes changes = town.tick(std::exchange(commands, {}));
    const std::int64_t now_us = changes.tick * kTickUs;
    checker.learn(changes);
    stream->apply(changes);
    if (!id) {
      id = stream->connect(checker, true);
      checker.client.move({glm::vec3(side_m / 2, 0, side_m / 2)}, kViewRangeM);
    }
    stream->receive(id.value(), checker.client.take_output(now_us), now_us);
    stream->send_frames(now_us);
    checker.read();
    if (changes.tick % proto::kTicksPerSecond != 0 || run.births < lives / 4) continue;
    double& peak_bytes = run.births < lives / 2 ? run.early_heap_bytes : run.late_heap_bytes;
    peak_bytes = std::max(peak_bytes, heap_in_use_bytes());
  }
  return ChurnRun(run);
}

}  // namespace townsfolk::bench
