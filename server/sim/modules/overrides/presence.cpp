#include "server/sim/modules/overrides/presence.h"

#include <fmt/format.h>

namespace townsfolk::sim {

Presence::Presence(const Services& services)
    : town_(services.town),
      activities_(services.activities),
      conditions_(services.conditions),
      absence_(activities_.add_kind({.name = "absence",
                                     .priority = kAbsencePriority,
                                     .interrupts = ActivityKind::Interrupts::kAnyone,
                                     .survives_calendar_jump = true,
                                     .replaces_day = true,
                                     .leaves_town = true,
                                     .on_event = [this](Slot npc, ActivityEvent event) {
                                       if (event == ActivityEvent::kNoWay) {
                                         send_home(npc, Travel::kAtOnce);
                                       }
                                     }})) {
  town_.hooks.entered.connect([this](std::span<const Slot> npcs, Entry entry) {
    // The others had no state, and were counted when they were placed.
    if (entry == Entry::kReload || entry == Entry::kExactRestore) absent_count_ = 0;
    if (entry != Entry::kReload && entry != Entry::kExactRestore && entry != Entry::kHandOver)
      return;
    for (const Slot npc : npcs) absent_count_ += is_absent(npc) ? 1 : 0;
  });
  town_.hooks.leaving.connect([this](Slot npc) {
    if (is_absent(npc) && absent_count_ > 0) --absent_count_;
  });
  town_.hooks.metrics.connect([this](std::vector<Metric>& metrics) {
    metrics.push_back({"absent_npcs", "NPCs that are out of the town, or on their way out.",
                       Metric::Kind::kGauge, static_cast<double>(absent_count_)});
  });
}

std::string Presence::reason(Slot npc) const {
  return fmt::format("`{}` is false",
                     town_.world.program.code().conditions[condition_of(npc)].text);
}

void Presence::send_home(Slot npc, Travel travel) {
  activities_.start(npc, absence_, {.place = town_.roster.home(npc), .status = reason(npc)},
                    travel);
}

bool Presence::review(Slot npc, Travel travel) {
  const behaviour::ConditionId condition = condition_of(npc);
  const Frame* frame = activities_.stacks().find(npc, absence_);
  if (conditions_.holds(condition, npc, town_.now())) {
    if (frame == nullptr) return false;
    --absent_count_;
    town_.note(npc, "came_to_town");
    activities_.end(npc, absence_, travel);
    return true;
  }
  // A reload may have given it another home or condition. One that the game holds leaves after its
  // release.
  if (frame != nullptr && frame->activity.place == town_.roster.home(npc) &&
      frame->activity.status == reason(npc)) {
    return travel == Travel::kAtOnce && activities_.skip_walk(npc, absence_);
  }
  if (activities_.top_priority(npc) > kAbsencePriority) return false;
  if (frame == nullptr) {
    ++absent_count_;
    town_.note(npc, "left_town");
  }
  send_home(npc, frame != nullptr && town_.entities.indoors(npc) ? Travel::kAtOnce : travel);
  return true;
}

}  // namespace townsfolk::sim
