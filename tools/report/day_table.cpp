#include "tools/report/day_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/report/tree_faults.h"

namespace townsfolk::report {
namespace {

constexpr std::size_t kNpcsNamedMax = 3;

std::string describe_shares(const DayTable::RoleDay& day) {
  std::vector<std::pair<double, std::string>> shares = {{day.on_the_way, "on the way"},
                                                        {day.waiting, "waiting for room"},
                                                        {day.absent, "out of town"}};
  for (const auto& [activity, share] : day.activities) shares.emplace_back(share, activity);
  for (const auto& [activity, share] : day.failed) {
    shares.emplace_back(share, fmt::format("FAILED ({})", activity));
  }
  std::ranges::sort(shares, std::greater{});
  std::vector<std::string> parts;
  for (const auto& [share, what] : shares) {
    if (share > 0) parts.push_back(fmt::format("{} {:.1f}%", what, 100 * share));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string name_a_few(const world::World& world, const std::set<world::NpcId>& npcs) {
  std::vector<std::string> names;
  for (const world::NpcId npc : npcs) {
    const std::string name = world.name_of(npc);
    names.push_back(name.empty() ? fmt::format("#{}", npc) : name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

DayTable::DayTable(const world::World& world)
    : world_(world),
      on_the_way_(world.templates.size()),
      waiting_(on_the_way_ + 1),
      absent_(waiting_ + 1),
      removed_(absent_ + 1),
      first_failed_(removed_ + 1),
      occupations_(world.npc_count(), on_the_way_),
      since_(world.npc_count()),
      finished_ticks_(world.roles.size(),
                      std::vector<std::int64_t>(first_failed_ + world.templates.size())) {}

void DayTable::change(world::NpcId npc, Occupation occupation) {
  finished_ticks_[world_.group_of(npc).role][occupations_[npc]] += now_ - since_[npc];
  occupations_[npc] = occupation;
  since_[npc] = now_;
}

void DayTable::note_lateness(const sim::TraceEvent& traced) {
  const proto::NameId role = world_.group_of(traced.npc).role;
  Lateness& entry =
      lateness_
          .try_emplace({role, traced.activity},
                       Lateness{world_.roles[role], world_.templates[traced.activity]})
          .first->second;
  ++(traced.late_s > 0 ? entry.late : entry.missed);
  entry.worst_late_s = std::max(entry.worst_late_s, traced.late_s);
  if (entry.first_npcs.size() < kNpcsNamedMax) entry.first_npcs.insert(traced.npc);
}

void DayTable::note_failure(proto::NpcId npc, proto::NameId role, const std::string& message) {
  Failure& entry =
      failures_.try_emplace({role, message}, Failure{world_.roles[role], message}).first->second;
  ++entry.count;
  if (entry.first_npcs.size() < kNpcsNamedMax) entry.first_npcs.insert(npc);
}

// No trace event says that an NPC whose tree failed has set out again, so this asks the town.
void DayTable::follow_failures(const sim::Simulation& town) {
  std::erase_if(failed_npcs_, [&](world::NpcId npc) {
    if (town.state_of(npc) && town.has_failed(npc)) return false;
    if (occupations_[npc] >= first_failed_) change(npc, on_the_way_);
    return true;
  });
  for (const sim::TraceEvent& traced : town.trace_events()) {
    if (traced.kind != sim::TraceEvent::Kind::kTreeFailed) continue;
    if (traced.npc >= occupations_.size() || !town.state_of(traced.npc)) continue;
    if (!town.has_failed(traced.npc)) continue;
    change(traced.npc, first_failed_ + traced.activity);
    failed_npcs_.insert(traced.npc);
  }
  for (const auto& [npc, role, message] : tree_faults(town)) note_failure(npc, role, message);
}

void DayTable::follow_absences(const sim::Simulation& town) {
  for (const sim::Note& note : town.notes()) {
    if (note.id >= occupations_.size()) continue;
    if (note.event == "left_town") change(note.id, absent_);
    if (note.event == "came_to_town") change(note.id, on_the_way_);
  }
}

void DayTable::add(const sim::Simulation& town) {
  using Kind = sim::TraceEvent::Kind;
  now_ = town.current_tick();
  follow_absences(town);
  for (const sim::TraceEvent& traced : town.trace_events()) {
    if (traced.npc >= occupations_.size() || occupations_[traced.npc] == absent_) continue;
    const Kind kind = traced.kind;
    if (kind == Kind::kActivityStarted) change(traced.npc, traced.activity);
    if (kind == Kind::kWaitingStarted) change(traced.npc, waiting_);
    if (kind == Kind::kActivityEnded || kind == Kind::kWaitingEnded) {
      change(traced.npc, on_the_way_);
    }
    if (kind == Kind::kRowMissed || traced.late_s > 0) note_lateness(traced);
  }
  follow_failures(town);
}

void DayTable::note_removal(proto::NpcId npc) {
  if (npc < occupations_.size()) change(npc, removed_);
}

std::vector<DayTable::RoleDay> DayTable::roles() const {
  std::vector<std::vector<std::int64_t>> ticks = finished_ticks_;
  std::vector<RoleDay> days(world_.roles.size());
  for (const world::Group& group : world_.groups) {
    days[group.role].npcs += group.count;
    for (world::NpcId npc = group.first; npc < group.first + group.count; ++npc) {
      // The present tick counts, so that a run of no ticks still shows how it starts.
      ticks[group.role][occupations_[npc]] += now_ + 1 - since_[npc];
    }
  }
  for (std::size_t role = 0; role < days.size(); ++role) {
    RoleDay& day = days[role];
    const std::int64_t lived = (now_ + 1) * day.npcs - ticks[role][removed_];
    const auto share = [&](Occupation occupation) {
      return static_cast<double>(ticks[role][occupation]) /
             static_cast<double>(std::max<std::int64_t>(lived, 1));
    };
    day.role = world_.roles[role];
    day.on_the_way = share(on_the_way_);
    day.waiting = share(waiting_);
    day.absent = share(absent_);
    for (Occupation tree = 0; tree < on_the_way_; ++tree) {
      if (ticks[role][tree] > 0) day.activities[world_.templates[tree]] = share(tree);
      const Occupation failed = first_failed_ + tree;
      if (ticks[role][failed] > 0) day.failed[world_.templates[tree]] = share(failed);
    }
  }
  std::erase_if(days, [](const RoleDay& day) { return day.npcs == 0; });
  return days;
}

std::vector<DayTable::Lateness> DayTable::lateness() const {
  std::vector<Lateness> entries;
  entries.reserve(lateness_.size());
  for (const auto& [key, entry] : lateness_) entries.push_back(entry);
  return entries;
}

std::vector<DayTable::Failure> DayTable::failures() const {
  std::vector<Failure> entries;
  entries.reserve(failures_.size());
  for (const auto& [key, entry] : failures_) entries.push_back(entry);
  return entries;
}

std::string DayTable::failures_text() const {
  if (failures_.empty()) return "";
  constexpr std::string_view kRow = "{:<16} {:>8}  {}\n";
  std::string text = "\n" + fmt::format(kRow, "Role", "Faults", "Where its tree failed");
  for (const auto& [key, entry] : failures_) {
    text += fmt::format(kRow, entry.role, entry.count, entry.message);
  }
  return text;
}

std::string DayTable::text() const {
  std::string text = fmt::format("{:<16} {:>8}  How the time was spent\n", "Role", "NPCs");
  for (const RoleDay& day : roles()) {
    text += fmt::format("{:<16} {:>8}  {}\n", day.role, day.npcs, describe_shares(day));
  }
  if (lateness_.empty()) return text + "\nNobody was late.\n";
  constexpr std::string_view kRow = "{:<16} {:<16} {:>8} {:>12} {:>14}  {}\n";
  text += "\n" + fmt::format(kRow, "Role", "Was late to", "Late", "At worst", "Never arrived",
                             "Among them");
  for (const auto& [key, entry] : lateness_) {
    text += fmt::format(kRow, entry.role, entry.activity, entry.late,
                        entry.late > 0 ? schedule::format_duration(entry.worst_late_s) : "-",
                        entry.missed, name_a_few(world_, entry.first_npcs));
  }
  return text;
}

}  // namespace townsfolk::report
