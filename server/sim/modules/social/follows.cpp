#include "server/sim/modules/social/follows.h"

#include <algorithm>
#include <functional>

#include "server/sim/module/order_checks.h"
#include "server/sim/town/people.h"

namespace townsfolk::sim {
namespace {

// A follower sets out at this share of its distance, and stops at the second, so that it stays
// within.
constexpr float kStartShare = 0.75F;
constexpr float kStopShare = 0.5F;
// Two bodies can come this near.
constexpr float kNearestM = 0.7F;

void save_follow(const Follows::Follow& follow, saved::Tasks::Task& task,
                 SnapshotWriter& /*writer*/, const ActivityStacks& /*kinds*/) {
  saved::Follow& out = *task.mutable_follow();
  save_person(follow.who, *out.mutable_who());
  out.set_within_m(follow.within_m);
  out.set_pace(follow.pace);
  if (follow.end_tick) out.set_end_tick(*follow.end_tick);
  out.set_ends_on_arrival(follow.ends_on_arrival);
  out.set_found_no_way(follow.found_no_way);
}

std::optional<Follows::Follow> load_follow(Holder /*holder*/, const saved::Tasks::Task& task,
                                           const SnapshotReader& reader) {
  const saved::Follow& in = task.follow();
  return Follows::Follow{
      load_person(in.who()),
      reader.within(in.within_m(), 0, 1000, "a distance"),
      reader.within(in.pace(), 0, 10, "a pace"),
      in.has_end_tick() ? std::optional(reader.tick(in.end_tick())) : std::nullopt,
      in.ends_on_arrival(),
      in.found_no_way()};
}

}  // namespace

Follows::Follows(const Services& services)
    : town_(services.town),
      activities_(services.activities),
      tasks_(town_, services.activities, "follows", save_follow, load_follow) {
  services.activities.resumed.connect([this](Holder holder) { tasks_.mark(holder.npc); });
  town_.hooks.entered.connect([this](std::span<const Slot> npcs, Entry entry) {
    if (!needs_mending(entry)) return;
    tasks_.mend(npcs,
                [&](Holder holder, Follow&) { return activities_.waits_for_handler(holder); });
  });
  town_.hooks.describe.connect([this](Slot npc, std::string& status) {
    if (const Follow* follow = tasks_.find_top(npc)) {
      status +=
          (follow->ends_on_arrival ? ", going to " : ", following ") + name_of(town_, follow->who);
    }
  });
}

bool Follows::takes_arrival(Slot npc, bool reached) {
  Follow* follow = tasks_.find_top(npc);
  if (follow == nullptr || activities_.step(npc) != Step::kActive) return false;
  follow->found_no_way = !reached;
  // One that is held up short of the person tries again only at its next review.
  if (!reached || follow->ends_on_arrival) tasks_.mark(npc);
  return true;
}

bool Follows::settle() { return tasks_.review_marked(std::bind_front(&Follows::review, this)); }

void Follows::end(Holder holder, bool succeeded) {
  town_.crowd.stop(holder.npc);
  tasks_.erase(holder);
  on_ended(holder.npc, succeeded);
}

void Follows::review(Holder holder, Follow& follow) {
  const Slot npc = holder.npc;
  if (tasks_.top(npc) != holder || activities_.step(npc) != Step::kActive) return;
  if (follow.end_tick && town_.tick >= *follow.end_tick) return end(holder, true);
  const std::optional<Transform> other = locate(town_, follow.who);
  if (!other || follow.found_no_way) return end(holder, false);
  const glm::vec2 gap = nav::xz(other->position - town_.crowd.coordinates(npc));
  // Nobody can come nearer to a seat than the ground beside it.
  const std::optional<Slot> slot = slot_of(town_, follow.who);
  const float gap_m =
      nav::xz_length(slot && town_.crowd.is_seated(*slot)
                         ? nav::xz(town_.position(*slot).position - town_.crowd.coordinates(npc))
                         : gap);
  if (follow.ends_on_arrival && gap_m <= follow.within_m) {
    town_.crowd.face(npc, gap);
    return end(holder, true);
  }
  if (gap_m > std::max(kStartShare * follow.within_m, kNearestM)) {
    walk_after(npc, follow, *other, gap_m);
  } else if (!town_.crowd.goal(npc)) {
    town_.crowd.face(npc, gap);
  }
  const proto::Tick ticks = proto::kTicksPerSecond / (town_.crowd.is_watched(npc) ? 2 : 1);
  tasks_.wake_at(npc, std::min(town_.tick + ticks, follow.end_tick.value_or(Alarms::kOff)));
}

void Follows::walk_after(Slot npc, const Follow& follow, const Transform& other, float gap_m) {
  constexpr float kPaceMax = 2.5F;
  constexpr float kClosingPerS = 0.3F;
  constexpr float kClosingMaxMS = 0.7F;
  const std::optional<Slot> slot = slot_of(town_, follow.who);
  const std::optional<nav::GroundPoint> there =
      slot ? town_.position(*slot) : ground_near(town_.mesh, other.position);
  if (!there) return;
  const glm::vec2 velocity = nav::xz(other.velocity_m_s);
  const float stop_m = std::max(kStopShare * follow.within_m, kNearestM);
  const float wanted_m_s =
      nav::xz_length(velocity) + std::min(kClosingPerS * (gap_m - stop_m), kClosingMaxMS);
  const float pace = std::clamp(wanted_m_s / town_.roster.speed_m_s(npc), follow.pace,
                                std::max(follow.pace, kPaceMax));
  // It aims a second ahead, so that it does not halt between two reviews.
  const nav::GroundPoint aim = town_.mesh.slide(*there, nav::xz(there->position) + velocity);
  const std::optional<nav::WalkGoal> now = town_.crowd.goal(npc);
  if (now && glm::distance(now->point.position, aim.position) < 0.1F * gap_m) return;
  town_.crowd.go(npc, {aim, stop_m, stop_m + kNearestM, pace});
}

}  // namespace townsfolk::sim
