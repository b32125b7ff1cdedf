#include "server/sim/inspect/explain.h"

#include <algorithm>

namespace townsfolk::sim {
namespace {

std::vector<Explanation::Row> rows_of_today(Slot npc, const Town& town, const Agenda& agenda) {
  const world::Schedule& rows = agenda.schedule_of(npc);
  const schedule::Lateness lateness = town.roster.lateness(npc);
  const schedule::Moment midnight = schedule::Moment::on(town.now().day(), 0);
  const auto today_s = [&](schedule::Moment moment) {
    return static_cast<std::int32_t>(
        std::clamp<std::int64_t>((moment.ms - midnight.ms) / 1000, 0, schedule::kSecondsPerDay));
  };
  std::vector<Explanation::Row> today;
  const auto add = [&](const world::Row& row, schedule::Moment start, bool current, bool skipped) {
    const auto last =
        std::find_if(today.rbegin(), today.rend(), std::not_fn(&Explanation::Row::skipped));
    if (!skipped && last != today.rend()) last->until_s = today_s(start);
    today.push_back({today_s(start), skipped ? today_s(start) : schedule::kSecondsPerDay,
                     row.arrive_by, town.world.name_of_destination(row.go),
                     town.world.templates[row.activity.tree], row.interruptible, current,
                     town.world.condition_of(row), skipped});
  };

  const std::int64_t fired = agenda.fired_turn(npc);
  std::int64_t turn = std::min(fired, rows.timetable.turn_at(midnight, lateness));
  for (const std::int64_t earliest = turn - rows.timetable.turns_per_week();
       turn > earliest && !agenda.firing_at(npc, turn);) {
    --turn;
  }
  // One who set out early may already be in a row of tomorrow.
  for (;
       today_s(rows.timetable.start_of(turn, lateness)) < schedule::kSecondsPerDay || turn <= fired;
       ++turn) {
    const std::optional<RowChooser::Firing> firing = agenda.firing_at(npc, turn);
    for (const schedule::Timetable::Candidate& candidate : rows.timetable.candidates(turn)) {
      const world::Row& first = rows.rows[candidate.row];
      if (firing && firing->row < candidate.row + first.alternatives) break;
      const schedule::Moment start = rows.timetable.start_of(turn, candidate, lateness);
      if (start >= midnight) add(first, start, false, true);
    }
    if (firing) add(rows.rows[firing->row], firing->start, turn == fired, false);
  }
  return today;
}

std::vector<std::pair<std::string, std::string>> own_places_of(Slot npc, const Town& town) {
  std::vector<std::pair<std::string, std::string>> places;
  for (const world::OwnPlaceRule& rule : town.roster.group_of(npc).own) {
    if (rule.own == world::kHome) continue;
    places.emplace_back(town.world.name_of_destination(rule.own),
                        town.world.places[town.roster.own_place(npc, rule.own)].name);
  }
  return places;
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
      .own_places = own_places_of(npc, town),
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
