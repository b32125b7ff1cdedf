#include "server/sim/inspect/explain.h"

#include <algorithm>

namespace townsfolk::sim {
namespace {

std::vector<Explanation::Row> rows_of_today(Slot npc, const Town& town, const Agenda& agenda) {
  const std::int64_t current_turn = agenda.turn(npc);
  const world::Schedule& rows = agenda.schedule_of(npc);
  const float lateness = town.roster.lateness(npc);
  const schedule::Moment midnight = schedule::Moment::on(town.now().day(), 0);
  const auto start_s = [&](std::int64_t turn) {
    return static_cast<std::int32_t>(
        std::clamp<std::int64_t>((rows.timetable.start_of(turn, lateness).ms - midnight.ms) / 1000,
                                 0, schedule::kSecondsPerDay));
  };
  std::vector<Explanation::Row> today;
  // One who set out early may already be in a row of tomorrow.
  for (std::int64_t turn = std::min(current_turn, rows.timetable.turn_at(midnight, lateness));
       start_s(turn) < schedule::kSecondsPerDay || turn <= current_turn; ++turn) {
    const world::Row& row = rows.row(turn);
    today.push_back({start_s(turn), start_s(turn + 1), row.arrive_by,
                     row.go == world::kHome ? "home" : town.world.destinations[row.go].name,
                     town.world.templates[row.activity.tree], row.interruptible,
                     turn == current_turn});
  }
  return today;
}

std::vector<Explanation::TreeNode> describe_path(const behaviour::Program& program,
                                                 std::span<const std::uint32_t> running) {
  std::vector<Explanation::TreeNode> path;
  for (const std::uint32_t node : running) {
    const behaviour::NodeInfo& info = program.nodes()[node];
    const auto parent =
        std::ranges::find(running.first(path.size()), info.parent) - running.begin();
    // The root of a subtree has no parent of its own, and hangs from the node before it.
    const int above =
        path.empty() ? -1 : path[std::min<std::size_t>(parent, path.size() - 1)].depth;
    path.push_back({info.id, above + 1, info.label});
  }
  return path;
}

std::vector<Explanation::Decision> describe_decisions(Slot npc, const Town& town,
                                                      std::span<const Decision> standing) {
  const std::int64_t now_s = schedule::floor_divide(town.now().ms, 1000);
  std::vector<Explanation::Decision> decisions;
  for (const Decision& made : town.decisions.of(npc)) {
    const auto ago_s = static_cast<std::int32_t>(static_cast<std::uint32_t>(now_s) - made.second);
    decisions.push_back({{(now_s - ago_s) * 1000}, town.decisions.text(made, town.world)});
  }
  for (const Decision& refusal : standing) {
    std::string text = town.decisions.text(refusal, town.world);
    if (!decisions.empty() && decisions.back().text == text) continue;
    decisions.push_back({town.now(), std::move(text)});
  }
  return decisions;
}

}  // namespace

Explanation explain_npc(Slot npc, const Town& town, const Agenda& agenda,
                        const Activities& activities, const BehaviourTrees& trees,
                        const Shows& shows, const Greetings& greetings) {
  const world::World& world = town.world;
  const PlaceId home = town.roster.home(npc);
  // A full show invites nobody, and busy NPCs are never invited, so the log has neither decision.
  std::vector<Decision> refusals;
  const bool busy = !agenda.row(npc).interruptible && greetings.may_greet(npc);
  for (const auto& [stage, full] : shows.within_reach(npc)) {
    if (busy) refusals.push_back({.place = stage, .kind = Decision::Kind::kBusy});
    if (full && shows.may_be_invited(npc)) {
      refusals.push_back({.place = stage, .kind = Decision::Kind::kNoFreeSlot});
    }
  }
  return {
      .npc = town.roster.id_of(npc),
      .name = town.roster.name_of(npc),
      .role = world.roles[town.roster.group_of(npc).role],
      .home = home == world::kNoPlace ? "" : world.places[home].name,
      .status = activities.status(npc),
      .indoors = town.entities.indoors(npc),
      .position = town.position(npc).position,
      .now = town.now(),
      .schedule = agenda.schedule_of(npc).name,
      .today = rows_of_today(npc, town, agenda),
      .route = town.crowd.remaining_corners(npc),
      .running_path = describe_path(world.program, trees.running_nodes(npc)),
      .decisions = describe_decisions(npc, town, refusals),
  };
}

}  // namespace townsfolk::sim
