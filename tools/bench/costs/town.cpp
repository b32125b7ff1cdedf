// Every order, request, command and word, in a town of 100,000 and in one of a million.
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <fstream>
#include <stdexcept>

#include "server/world/load.h"
#include "tools/bench/costs/growth.h"
#include "tools/bench/harness/measures.h"
#include "tools/bench/harness/temporary_folder.h"
#include "tools/generator/new_town.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::bench {
namespace {

// These NPCs have minds and run the words. They have the lowest ids.
constexpr std::uint32_t kProbes = 2000;
constexpr int kRounds = 5;
constexpr int kCallsPerRound = 100;

struct OrderCost {
  const char* name;
  // $npc is any NPC, $probe one with a mind, $avatar an avatar beside $npc, $at a point on the
  // ground, and $n the number of the call. A row gets the same values as the rows before it.
  const char* text;
  double growth_max = kFlat;
  bool may_be_refused = false;
};

constexpr OrderCost kOrders[] = {
    {"find_by_id", "find_npcs {npc_ids: $npc}"},
    {"find_by_name", "find_npcs {name: 'probe-$n'}"},
    {"find_within_3_m", "find_npcs {centre $at radius_m: 3}"},
    {"find_within_60_m", "find_npcs {centre $at radius_m: 60}"},
    {"find_by_role", "find_npcs {role: 'guard' limit: 8}"},
    {"find_by_place", "find_npcs {place: 'stage'}"},
    {"refuse_unknown_place", "find_npcs {place: 'nowhere-$n'}", kFlat, true},
    {"spawn_npc", "spawn_npc {like: 'shopper' name: 'New $n' position $at}"},
    {"set_attributes", "set_attributes {npc_id: $npc attributes {name: 'wealth' number: 3}}"},
    {"get_attributes", "get_attributes {npc_id: $npc}"},
    {"set_town_values", "set_town_values {values {name: 'wealth' number: 3}}"},
    {"get_town_values", "get_town_values {}"},
    {"interact", "interact {avatar_id: $avatar npc_id: $npc kind: INTERACTION_KIND_TALK}", kFlat,
     true},
    {"perform", "perform {avatar_id: $avatar performing: true}", kLinear, true},
    {"set_place_event", "set_place_event {place: 'show' open: true}"},
    {"emit_stimulus", "emit_stimulus {name: 'greeting' to_npc_id: $probe}"},
    {"hold_npc", "hold_npc {npc_id: $npc}"},
    {"move_held_npc", "move_held_npc {npc_id: $npc to $at}"},
    {"teleport_held_npc", "move_held_npc {npc_id: $npc to $at teleport: true}"},
    {"animate_held_npc", "animate_held_npc {npc_id: $npc line: 'Halt!'}"},
    {"release_npc", "release_npc {npc_id: $npc}"},
    {"set_schedule",
     "set_schedule {npc_id: $npc rows {at: 'noon' go: 'corner' activity: 'still'}}"},
    {"set_goal", "set_goal {npc_id: $npc targets {attribute: 'wealth' at_least: 9}}"},
    {"remove_npc", "remove_npc {npc_id: $npc}"},
};

// Each is a node that the probes run in every tick.
constexpr std::pair<const char*, const char*> kWords[] = {
    {"go_spot", "parallel: [go: spot, wait_ticks: 2], succeed_on: one"},
    {"go_place", "parallel: [go: stall, wait_ticks: 2], succeed_on: one"},
    {"go_home", "parallel: [go: home, wait_ticks: 2], succeed_on: one"},
    {"face_player", "face: player"},
    {"play_and_say", "sequence: [play: idle, say: Hello, log: said]"},
    {"claim_slot", "sequence: [claim_slot, release_slot]"},
    {"emit", "emit: {event: ping, within: 10}"},
    {"chance_and_time", "sequence: [if: chance(1), if: daytime(), if: hour() > sunrise()]"},
    {"players_near", "if: 'players_near(10) > 0'"},
    {"npcs_near", "if: 'npcs_near(10) > 0'"},
    {"mind_questions", "selector: [feeling: fear, remembers: fight, noticed: bang, regard]"},
    {"cause", "cause: greeting"},
    {"express_and_satisfy", "sequence: [express: '', satisfy: hunger]"},
    {"run_away", "parallel: [run_away, wait_ticks: 2], succeed_on: one"},
};

// The town of `townsfolk new`, in which all stand still, so that only what is asked for costs time.
std::shared_ptr<const world::World> load_still_town(std::uint32_t npcs) {
  const generator::NewTown town = generator::make_plain_town(npcs, 77);
  const std::string still = "do: still";
  std::string text = absl::StrReplaceAll(
      town.world_text,
      {{"do: stroll", still},
       {"do: keep_stall", still},
       {"do: patrol", still},
       {"do: dance", still},
       {"\nplaces:\n",
        "\nplaces:\n  - {name: show, at: [72, 74], slots: {ring: 16, radius: 4}, event: {when: "
        "dance, reach: "
        "30, invite: watch}}\n"},
       {"\npeople:\n",
        fmt::format(
            "\npeople:\n  - {{role: probe, name: Probe, count: {}, home: house, schedule: [{{at: "
            "noon, go: corner, do: still}}]}}\n"
            "  - {{role: planner, count: 1, home: house, target: {{wealth: {{at_least: 9}}}}}}\n",
            kProbes)}});
  text += R"(
attributes: {wealth: {range: [0, 20]}}
activities: {work: {go: corner, do: still, effects: {wealth: 1}}}
planning: {effort: 0.05}
minds: {roles: {probe: {}}}
templates:
  still: [rest]
)";
  for (const auto& [name, node] : kWords) {
    text += fmt::format("  {}: [loop: {{{}}}]\n", name, node);
  }
  const TemporaryFolder folder;
  std::ofstream(folder.path() / generator::kMapFileName) << town.map_text;
  std::ofstream(folder.path() / generator::kWorldFileName) << text;
  const auto [world, found] = world::load_world(folder.path() / generator::kWorldFileName);
  if (!world) throw std::runtime_error(found.text());
  return world;
}

struct Measured {
  std::string name;
  double us;
  double growth_max;
};

class TownCosts {
 public:
  // There is an avatar for each 200 NPCs.
  explicit TownCosts(std::uint32_t npcs)
      : npcs_(npcs),
        town_(load_still_town(npcs),
              {.threads = 1, .phase_ended = [this](sim::Phase phase) { end_phase(phase); }}) {
    std::vector<proto::Command> avatars{proto::SetDetail{proto::SetDetail::Level::kNone}};
    for (std::uint32_t call = 0; call < npcs / 200; ++call) avatars.emplace_back(avatar(call));
    town_.tick(std::move(avatars));
    // A large town takes over a hundred ticks to start all its trees.
    for (int tick = 0; tick < 200; ++tick) town_.tick();
  }

  std::vector<Measured> measure() && {
    measure_requests();
    measure_words();
    measure_orders();
    measure_commands();
    return std::move(measured_);
  }

 private:
  // Different calls name different NPCs, all over the town.
  proto::NpcId npc(std::uint32_t call) const { return kProbes + 1 + call * 7919 % npcs_; }
  glm::vec3 point(std::uint32_t call) const {
    Random random(1, call, purpose("costs"));
    return town_.world().mesh->random_point(random).position;
  }
  proto::PlaceAvatar avatar(std::uint32_t call) const {
    return {.avatar = call + 1, .position = town_.explain(npc(call)).position, .view_range_m = 50};
  }

  void end_phase(sim::Phase phase) {
    const double now_ms = processor_ms();
    if (phase == sim::Phase::kDecide) decide_us_ = 1000 * (now_ms - phase_started_ms_);
    phase_started_ms_ = now_ms;
  }
  void add(std::string name, double growth_max, const std::function<double(int)>& round_us) {
    measured_.push_back({std::move(name), median_over(kRounds, round_us), growth_max});
  }
  void add_calls(std::string name, const std::function<void(std::uint32_t)>& call) {
    add(std::move(name), kFlat, [&](int round) {
      return time_us([&] {
               for (int index = 0; index < kCallsPerRound; ++index)
                 call(round * kCallsPerRound + index);
             }) /
             kCallsPerRound;
    });
  }
  // The commands are carried out between two ticks, so that the time is theirs alone.
  void add_commands(std::string name, double growth_max, bool may_be_refused,
                    const std::function<proto::Command(std::uint32_t)>& command) {
    add(std::move(name), growth_max, [&](int round) {
      std::vector<proto::Command> commands(kCallsPerRound);
      for (int index = 0; index < kCallsPerRound; ++index)
        commands[index] = command(round * kCallsPerRound + index);
      proto::Changes changes;
      const double us = time_us([&] { changes = town_.apply(commands); });
      if (!may_be_refused) demand_done(changes);
      return us / kCallsPerRound;
    });
  }

  void measure_requests() {
    add_calls("explain", [&](std::uint32_t call) {
      const proto::NpcId id = town_.find_npc(fmt::format("Probe-{}", call + 1)).value();
      v1::Explanation explanation;
      town_.explain(id);
      town_.explain_modules(id, explanation);
    });
    add_calls("status", [&](std::uint32_t) { town_.counters(); });
    add("set_pace", kLinear, [&](int) {
      std::vector<proto::AnchorChange> anchors;
      return time_us([&] { town_.append_moving_anchors(anchors); });
    });
    add_calls("sample", [&](std::uint32_t call) { town_.truth({{nav::xz(point(call)), 70}}); });
    add("reload_unchanged", kLinear, [&](int) {
      return time_us([&] {
        town_.show_everyone();
        town_.tick();
      });
    });
  }

  // A word's time is that of the phase in which the probes' trees run.
  void measure_words() {
    const auto give_template = [&](const char* name) {
      std::vector<proto::Command> orders(kProbes);
      for (proto::NpcId probe = 0; probe < kProbes; ++probe) {
        orders[probe] = order_from(fmt::format(
            "set_schedule {{npc_id: {} rows {{at: 'noon' go: 'corner' activity: '{}'}}}}", probe,
            name));
      }
      demand_done(town_.tick(std::move(orders)));
    };
    for (const auto& [name, node] : kWords) {
      give_template(name);
      const std::uint64_t ticks_before = town_.counters().tree_ticks;
      add(fmt::format("word_{}", name), kFlat, [&](int) {
        town_.tick();
        const double first_us = decide_us_;
        town_.tick();
        return (first_us + decide_us_) / 2 / kProbes;
      });
      if (town_.counters().tree_ticks - ticks_before < std::uint64_t{kRounds} * kProbes) {
        throw std::runtime_error(fmt::format("too few probes ran {}", name));
      }
    }
    give_template("still");
  }

  void measure_orders() {
    for (const OrderCost& order : kOrders) {
      add_commands(order.name, order.growth_max, order.may_be_refused, [&](std::uint32_t call) {
        const glm::vec3 at = point(call);
        return order_from(
            absl::StrReplaceAll(order.text, {{"$npc", std::to_string(npc(call))},
                                             {"$probe", std::to_string(call)},
                                             {"$avatar", std::to_string(call + 1)},
                                             {"$at", fmt::format("{{x: {} z: {}}}", at.x, at.z)},
                                             {"$n", std::to_string(call + 1)}}));
      });
    }
  }

  // These are timed with the whole tick that they come in.
  void measure_commands() {
    const auto add_tick = [&](std::string name, double growth_max, const auto& command) {
      add(std::move(name), growth_max, [&](int round) {
        const proto::Command given = command(round);
        return time_us([&] { demand_done(town_.tick({given})); });
      });
    };
    add_commands("place_avatar", kFlat, false, [&](std::uint32_t call) {
      return proto::PlaceAvatar{.avatar = call + 1, .position = point(call), .view_range_m = 50};
    });
    add_commands("remove_avatar", kFlat, false,
                 [](std::uint32_t call) { return proto::RemoveAvatar{call + 1}; });
    // The removed avatars come back, so that both towns again have one for each 200 NPCs.
    for (std::uint32_t call = 0; call < kRounds * kCallsPerRound; ++call) {
      town_.apply(
          {proto::PlaceAvatar{.avatar = call + 1, .position = point(call), .view_range_m = 50}});
    }
    for (int tick = 0; tick < 20; ++tick) town_.tick();
    add_tick("tick_alone", kLinear, [](int) { return proto::RemoveAvatar{1}; });
    add_tick("tick_with_moved_block", kLinear, [&](int round) {
      return order_from(
          fmt::format("block_ground {{name: 'cart' centre {{x: {} z: {}}} length_m: 3 width_m: 2}}",
                      point(round).x, point(round).z));
    });
    add_tick("tick_with_clock_nudge", kLinear,
             [&](int) { return proto::SetClock{{1, town_.now().time_s() + 1.0}}; });
    add_tick("tick_with_clock_jump", kLinear, [](int round) {
      return proto::SetClock{{1, round % 2 == 0 ? 23.9 * 3600 : 11.0 * 3600}};
    });
    add_tick("tick_after_clock_jump", kLinear, [](int) { return proto::RemoveAvatar{1}; });
  }

  std::uint32_t npcs_;
  double phase_started_ms_ = 0;
  double decide_us_ = 0;
  sim::Simulation town_;
  std::vector<Measured> measured_;
};

void compare_towns(Report& report) {
  const std::vector<Measured> small = TownCosts(100'000).measure();
  const std::vector<Measured> large = TownCosts(1'000'000).measure();
  for (std::size_t row = 0; row < small.size(); ++row) {
    report_growth(report, small[row].name, small[row].us, large[row].us, small[row].growth_max);
  }
}

const Part kTown("town", compare_towns);

}  // namespace
}  // namespace townsfolk::bench
