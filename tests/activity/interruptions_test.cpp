// Interrupts NPCs at random and in every way, and follows what their trees log.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <deque>
#include <set>

#include "tests/orders/orders.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim::orders {
namespace {

// A carrier logs four steps in a ring, each at its own place. A guard logs each point of its route.
// Pupils wait in turn for the one desk, and a pupil leaves it only when the test removes it.
constexpr const char* kBusyTown = R"(
map: {size: [60, 40]}
clock: {start: "08:00", day_length: 24h}
places:
  - {name: well, at: [10, 10], radius: 1, slots: {ring: 8, radius: 2}}
  - {name: barn, at: [30, 10], radius: 1}
  - {name: walls, at: [5, 20], route: [[5, 20], [25, 20], [25, 32], [5, 32]]}
  - {name: desk, at: [40, 25], radius: 1, capacity: 1}
  - {name: pump, at: [22, 16], radius: 1, capacity: 1}
  - name: stage
    at: [20, 14]
    slots: {ring: 3, radius: 3}
    event: {when: dance, invite: watch, reach: 40, willingness: 0.6}
minds:
  roles:
    carrier: {faculties: [senses, emotion, conversation, motives]}
    guard: {faculties: [senses, emotion, conversation]}
    pupil: {faculties: [senses, emotion, conversation]}
  motives: {hunger: {rise: 30, urge: 0.7, errand: drink}}
  errands: {drink: {go: pump, do: sip, for: 4s}}
templates:
  carry: [claim_slot, go: post, wait: 3s, log: "0", release_slot, log: "1", go: barn, wait: 2s, log: "2", log: "3"]
  rounds: [go: waypoint, wait: 1s, log: point]
  study: [log: seated, rest]
  sip: [log: sip, rest]
people:
  - {role: carrier, count: 6, schedule: [{at: "06:00", go: well, do: carry}]}
  - {role: guard, count: 2, schedule: [{at: "06:00", go: walls, do: rounds}]}
  - {role: pupil, count: 6, schedule: [{at: "06:00", go: desk, do: study}]}
)";
constexpr proto::NpcId kFirstPupil = 8;
constexpr proto::NpcId kNpcs = 14;
constexpr proto::AvatarId kPlayer = 1;
// As far as a throng may keep an NPC from where it wants to be.
constexpr float kNearM = 4;

class Trial {
 public:
  explicit Trial(std::uint64_t seed) : seed_(seed) {
    for (proto::NpcId pupil = kFirstPupil; pupil < kNpcs; ++pupil) queue_.push_back(pupil);
  }

  void run(int ticks, bool interrupts) {
    for (; ticks > 0 && !testing::Test::HasFailure(); --ticks) {
      Random random(seed_, town_->current_tick(), purpose("interruptions"));
      // An interruption may replace the town.
      const auto commands =
          interrupts && random.below(12) == 0 ? interrupt(random) : std::vector<proto::Command>();
      tick(commands);
    }
  }

  void tick(const std::vector<proto::Command>& commands) {
    town_->tick(commands);
    town_->check_invariants();
    for (const TraceEvent& event : town_->trace_events()) follow(event);
    for (const Note& note : town_->notes()) seen.insert(std::string(note.event));
  }

  const Simulation& town() const { return *town_; }

  // How many messages each NPC's schedule has logged.
  std::map<proto::NpcId, int> progress;
  std::set<std::string> seen;
  int resumed = 0;

 private:
  std::vector<proto::Command> interrupt(Random& random) {
    const proto::NpcId npc = random.below(kNpcs);
    const glm::vec2 anywhere(random.between(2, 58), random.between(2, 38));
    switch (random.below(12)) {
      case 0:
        return {command(hold(npc, random.between(0.1F, 5)))};
      case 1:
        return {command(hold(npc, 6)), command(move_to(npc, anywhere))};
      case 2: {
        v1::Order teleport = move_to(npc, anywhere);
        teleport.mutable_move_held_npc()->set_teleport(true);
        return {command(hold(npc, 2)), command(teleport)};
      }
      case 3:
        return {command(release(npc))};
      case 4:
      case 5:
        return meet(npc, static_cast<v1::InteractionKind>(1 + random.below(3)));
      case 6:
        return random.below(4) == 0 ? bang(anywhere) : std::vector<proto::Command>();
      case 7:
        return {command(set_event("stage", random.below(3) == 0))};
      case 8:
        return leave_desk(random);
      case 9:
        return jump_clock(random);
      default:
        load_again(random.below(2) == 0);
        return {};
    }
  }

  std::vector<proto::Command> meet(proto::NpcId npc, v1::InteractionKind kind) {
    if (!town_->find_npc(std::to_string(npc))) return {};
    return {avatar_at(kPlayer, nav::xz(town_->explain(npc).position) + glm::vec2(1, 0)),
            command(interact(kPlayer, npc, kind))};
  }

  static std::vector<proto::Command> bang(glm::vec2 at) {
    v1::Order order;
    order.mutable_emit_stimulus()->set_name("bang");
    set_point(*order.mutable_emit_stimulus()->mutable_position(), at);
    return {command(order)};
  }

  std::vector<proto::Command> leave_desk(Random& random) {
    if (random.below(4) != 0 || queue_.size() < 3 || progress[queue_.front()] == 0) return {};
    const proto::NpcId pupil = queue_.front();
    queue_.pop_front();
    return {command(take_out(pupil))};
  }

  // The row stays the same, so nobody's activity should start again.
  static std::vector<proto::Command> jump_clock(Random& random) {
    if (random.below(6) != 0) return {};
    return {proto::SetClock{{1, 3600.0 * (8 + random.below(10))}}};
  }

  void load_again(bool as_reload) {
    if (as_reload) {
      world_ = world_from(kBusyTown, {}, world_);
      town_ = std::make_unique<Simulation>(world_, kOptions, *town_);
    } else {
      town_ = std::make_unique<Simulation>(world_, kOptions, save_of(*town_));
    }
    town_->check_invariants();
    for (const TraceEvent& event : town_->trace_events()) follow(event);
  }

  void follow(const TraceEvent& event) {
    if (event.kind == TraceEvent::Kind::kActivityStarted) {
      resumed += event.continues ? 1 : 0;
      seen.insert(world_->templates[event.activity]);
    }
    if (event.kind != TraceEvent::Kind::kLogged) return;
    SCOPED_TRACE(testing::Message() << "seed " << seed_ << ", tick " << town_->current_tick()
                                    << ", NPC " << event.npc);
    const std::string& message = event.message;
    const auto distance_m = [&](glm::vec2 to) {
      return nav::xz_length(nav::xz(event.position) - to);
    };
    if (message == "sip") return;
    const int done = progress[event.npc]++;
    if (message == "seated") {
      EXPECT_EQ(event.npc, queue_.front()) << "it got the desk out of turn";
      EXPECT_EQ(done, 0) << "its tree started again";
    } else if (message == "point") {
      const std::vector<nav::GroundPoint>& route = world_->kind_of(event.place).route;
      const auto nearest = std::ranges::min_element(route, {}, [&](const nav::GroundPoint& point) {
        return distance_m(nav::xz(point.position));
      });
      const int point = static_cast<int>(nearest - route.begin());
      const int first = first_points_.try_emplace(event.npc, point).first->second;
      EXPECT_EQ(point, (first + done) % 4) << "it lost its place on the route";
      EXPECT_LT(distance_m(nav::xz(nearest->position)), kNearM);
    } else {
      EXPECT_EQ(message, std::to_string(done % 4)) << "its tree lost its place";
      EXPECT_LT(distance_m(message < "2" ? glm::vec2(10, 10) : glm::vec2(30, 10)), 2 + kNearM)
          << "it went on somewhere else";
    }
  }

  inline static const Options kOptions{.threads = 1, .record_trace = true};

  std::uint64_t seed_;
  std::shared_ptr<const world::World> world_ = world_from(kBusyTown);
  std::unique_ptr<Simulation> town_ = std::make_unique<Simulation>(world_, kOptions);
  std::deque<proto::NpcId> queue_;
  std::map<proto::NpcId, int> first_points_;
};

TEST(Interruptions, NoProgressIsLostAndNoReservationLeaks) {
  std::set<std::string> seen;
  for (std::uint64_t seed = 0; seed < seed_count(4) && !HasFailure(); ++seed) {
    Trial trial(seed);
    trial.run(5000, true);
    EXPECT_GT(trial.resumed, 50) << seed;
    seen.merge(trial.seen);

    // Once it is left alone, everyone who has work gets on with it.
    trial.tick({command(set_event("stage", false)), proto::RemoveAvatar{kPlayer}});
    const std::map<proto::NpcId, int> before = trial.progress;
    trial.run(6000, false);
    for (proto::NpcId npc = 0; npc < kFirstPupil; ++npc) {
      EXPECT_GT(trial.progress[npc], before.contains(npc) ? before.at(npc) : 0)
          << "seed " << seed << ": " << trial.town().explain(npc).status;
    }
    EXPECT_EQ(trial.town().counters().open_events, 0U);
  }
  for (const char* kind :
       {"held", "interaction", "talked", "watch", "sip", "take_fright", "errand_resumed"}) {
    EXPECT_TRUE(seen.contains(kind)) << kind;
  }
}

TEST(Interruptions, ARowThatEndsDuringAHoldRunsItsAbortHooksWithoutMovingTheBody) {
  Scene scene(R"(
map: {size: [40, 20]}
clock: {start: "08:59"}
places: [{name: well, at: [10, 10], slots: {ring: 2, radius: 2}}, {name: barn, at: [30, 10]}]
templates:
  draw: {sequence: [claim_slot, go: post, rest], after: [log("stopped"), play("wave")]}
people: [{role: carrier, schedule: [{at: "06:00", go: well, do: draw}, {at: "09:00", go: barn, do: idle}]}]
)");
  scene.run_ticks(10);
  carry_out(scene, hold(0, 60));
  EXPECT_EQ(scene.town.counters().slots_held, 1U);
  EXPECT_TRUE(scene.entries(TraceEvent::Kind::kLogged).empty());
  scene.run_until("09:01");
  EXPECT_EQ(scene.entries(TraceEvent::Kind::kLogged, "draw").size(), 1U);
  EXPECT_EQ(scene.town.counters().slots_held, 0U);
  EXPECT_EQ(animation_of(scene.town, 0), "");
  carry_out(scene, release(0));
  scene.run_ticks(400);
  EXPECT_EQ(scene.town.explain(0).status, "idle at barn");
}

TEST(Interruptions, AReloadMayAbortASuspendedTreeWhileItMovesThePlaceOfTheTopActivity) {
  const auto text = [](int capacity, int well_x) {
    return fmt::format(R"(
map: {{size: [40, 20]}}
places: [{{name: forge, at: [5, 10], capacity: {}}}, {{name: well, at: [{}, 10]}}]
minds: {{roles: {{smith: {{faculties: [motives]}}}}, errands: {{water: {{go: well, do: idle, for: 1min}}}}}}
templates: {{work: [errand: water, {{wait: 1h, after: face("place")}}]}}
people: [{{role: smith, count: 2, schedule: [{{at: "06:00", go: forge, do: work}}]}}]
)",
                       capacity, well_x);
  };
  const auto world = world_from(text(2, 20));
  Scene scene(world);
  scene.run_ticks(300);
  Simulation after(world_from(text(1, 22), {}, world), {.threads = 1}, scene.town);
  for (int tick = 0; tick < 2000; ++tick) after.tick();
  after.check_invariants();
  EXPECT_EQ(after.counters().waiting_for_room, 1U);
}

TEST(Interruptions, OneWhoKeepsAwayFromAPlaceTakesNoRoomThereInAReload) {
  constexpr const char* kStall = R"(
map: {size: [80, 20]}
clock: {start: "08:00"}
places: [{name: stall, at: [10, 10], capacity: 1}, {name: house, at: [70, 10]}]
minds: {roles: {shy: {}}, stimuli: {bang: {happens: {at: "08:05", place: stall}}}}
people:
  - {role: shy, home: house, schedule: [{at: "06:00", go: stall, do: idle}]}
  - {role: bold, home: house, schedule: [{at: "06:00", go: home, do: idle}, {at: "09:00", go: stall, do: idle}]}
)";
  const auto world = world_from(kStall);
  Scene scene(world);
  scene.run_until("08:55");
  ASSERT_THAT(scene.town.explain(0).status, testing::HasSubstr("keeping away"));
  Simulation after(world_from(kStall, {}, world), {.threads = 1}, scene.town);
  while (after.now() < moment("09:05")) after.tick();
  EXPECT_EQ(after.explain(1).status, "on the way to stall, to idle");
}

TEST(Interruptions, AShowThatWasCalledOffDoesNotCancelThePerformersNextOne) {
  Scene scene(R"(
map: {size: [30, 20]}
clock: {start: "08:58"}
places:
  - {name: stage, at: [10, 10], slots: {ring: 3, radius: 3}, event: {when: dance}}
  - {name: yard, at: [14, 10]}
people:
  - role: dancer
    schedule:
      - {at: "06:00", go: stage, do: dance}
      - {at: "09:00", go: yard, do: idle}
      - {at: "09:20", go: stage, do: dance}
)");
  scene.run_ticks(5);
  carry_out(scene, set_event("stage", false));
  carry_out(scene, hold(0, 10));
  scene.run_until("09:30");
  EXPECT_EQ(scene.town.counters().open_events, 1U);
}

}  // namespace
}  // namespace townsfolk::sim::orders
