#include "server/sim/modules/minds/glances.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace townsfolk::sim {
namespace {

using Wish = MindSummary::Wish;

constexpr std::size_t kGlancesPerChunk = 128;
// Motives rise alike in everybody, so a whole town may want an errand at once. The others try again
// at their next glance.
constexpr std::size_t kErrandsPerTickMax = 256;
// An NPC with no other reason glances after 1 to 2 times this long. Indoors it is much longer.
constexpr std::uint32_t kIdleTicks = 24 * proto::kTicksPerSecond;
constexpr std::uint32_t kIndoorsIdleTicks = 5 * kIdleTicks;

}  // namespace

void Glances::fade(Mind& mind, std::vector<Deferred>& deferred) {
  using enum Deferred::Kind;
  moods_.follow_activity(mind);
  mind.working.drop_expired(pool_.tick(), pool_.rules.memory.stages);
  if (mind.long_term.next_forgetting_s() <= town_.elapsed_game_s()) {
    std::vector<memory::Topic> forgotten;
    mind.long_term.forget_faded(town_.elapsed_game_s(), pool_.character(mind).store, forgotten);
    for (const memory::Topic topic : forgotten) deferred.push_back({kForgot, mind.npc, 0, topic});
  }
  if (mind.feelings.empty() && mind.shown.emotion == 0) return;
  moods_.end_faded_expression(mind);
  mind.feelings.drop_faded(pool_.tick());
  if (moods_.is_shown_stale(mind)) deferred.push_back({kShow, mind.npc});
  if (pool_.rules.contagion > 0 && !town_.entities.indoors(mind.npc) &&
      mind.feelings.intensity(emotion::kFear, pool_.tick()) >= pool_.rules.contagious_above) {
    deferred.push_back({kPanic, mind.npc});
  }
}

bool Glances::seek_errand(const Mind& mind, std::vector<Deferred>& deferred) const {
  using enum Deferred::Kind;
  const bool has_mission = !mind.long_term.of_kind(memory::Kind::kMission).empty();
  const std::optional<emotion::Motive> urge = moods_.urge(mind);
  if (!(has_mission || urge) || !errands_.may_start(mind.npc)) return false;
  deferred.push_back({has_mission ? kResume : kUrge, mind.npc, urge.value_or(emotion::kHunger)});
  return true;
}

void Glances::look(Mind& mind, std::vector<Deferred>& deferred) {
  constexpr std::uint64_t kUse = purpose("wish to talk");
  const Wish wish = pool_.summary(mind.npc).wish;
  const bool wishes = town_.tick >= mind.next_talk_tick &&
                      (wish == Wish::kUndrawn ? pool_.random(mind.id, kUse).unit() <
                                                    conversations_.chance_of_wish(mind)
                                              : wish == Wish::kYes);
  // A walker passes others too quickly to remember them, so its look matters only for a talk.
  const bool has_skipped = wish != Wish::kUndrawn;
  const bool stands = town_.crowd.state(mind.npc) != nav::MoveState::kWalking;
  if (has_skipped && !wishes && !stands) return;
  const std::optional<Spot> other = perception_.nearest_seen(mind.npc);
  // An NPC that has just crossed a border may still be listed as a ghost too.
  if (!other || other->id == mind.id) return;
  const memory::Subject who{kAboutNpc, other->id};
  if (has_skipped && stands && mind.company == who) {
    // It would have seen the same person at each glance that it skipped.
    acquaintances_.deal_with(mind, who);
  } else {
    acquaintances_.perceive(mind, who, true);
  }
  if (wishes && other->slot != kNoSlot && conversations_.may_talk(mind) &&
      conversations_.may_talk(*pool_.find(other->slot))) {
    deferred.push_back({Deferred::Kind::kTalk, mind.npc, other->slot.index()});
  }
}

void Glances::plan_next_glance(const Mind& mind) {
  constexpr std::uint64_t kUse = purpose("next glance");
  Random random = pool_.random(mind.id, kUse);
  const std::int64_t glance_ticks = pool_.rules.glance_ticks;
  const bool indoors = town_.entities.indoors(mind.npc);
  const std::uint32_t idle_ticks = indoors ? kIndoorsIdleTicks : kIdleTicks;
  auto skips =
      std::min<std::int64_t>((idle_ticks + random.below(idle_ticks)) / glance_ticks, UINT8_MAX);
  if (!indoors && !moods_.urge(mind)) {
    while (skips > 0 && moods_.urge(mind, skips * glance_ticks)) skips /= 2;
  }
  MindSummary& summary = pool_.summary(mind.npc);
  summary.wish = Wish::kNo;
  const std::int64_t resting =
      std::max<std::int64_t>(0, mind.next_talk_tick - town_.tick - 1) / glance_ticks;
  const float chance = indoors || resting > skips ? 0 : conversations_.chance_of_wish(mind);
  if (chance > 0) {
    const float failures = chance >= 1 ? 0 : std::log1p(-random.unit()) / std::log1p(-chance);
    if (failures < static_cast<float>(skips - resting + 1)) {
      skips = resting + static_cast<std::int64_t>(failures);
      summary.wish = Wish::kYes;
    }
  }
  summary.skips = static_cast<std::uint8_t>(skips);
}

void Glances::glance(Mind& mind, std::vector<Deferred>& deferred) {
  fade(mind, deferred);
  bool is_busy = !mind.feelings.empty();
  if (!town_.entities.indoors(mind.npc)) {
    is_busy = seek_errand(mind, deferred) || is_busy;
    if (pool_.has(mind, world::kSenses)) look(mind, deferred);
  }
  pool_.summary(mind.npc).activity = mind.activity;
  pool_.summary(mind.npc).wish = Wish::kUndrawn;
  if (pool_.has_level_of_detail() && !is_busy) plan_next_glance(mind);
}

void Glances::apply(const Deferred& action) {
  Mind& mind = *pool_.edit_without_glance(action.npc);
  switch (action.kind) {
    case Deferred::Kind::kForgot:
      if (!town_.recording) return;
      return town_.note(
          mind.npc, "forgot",
          {{"kind", std::string(memory::kKindNames[static_cast<std::size_t>(action.topic.kind)])},
           {"about", subject_name(town_, action.topic.subject)}});
    case Deferred::Kind::kShow:
      return moods_.show(mind);
    case Deferred::Kind::kPanic:
      stimuli_.emit(
          {.kind = pool_.rules.built_in.panic,
           .position = town_.position(mind.npc).position,
           .actor = {kAboutNpc, mind.id},
           .share = pool_.rules.contagion * mind.feelings.intensity(emotion::kFear, pool_.tick())});
      return;
    case Deferred::Kind::kResume:
    case Deferred::Kind::kUrge:
      if (errands_left_ == 0) return;
      --errands_left_;
      if (action.kind == Deferred::Kind::kResume) return errands_.resume_mission(mind);
      return errands_.follow_urge(mind, static_cast<emotion::Motive>(action.other));
    case Deferred::Kind::kTalk:
      return conversations_.propose(mind, *pool_.edit_without_glance(Slot(action.other)));
  }
}

void Glances::advance() {
  const std::span<const Slot> due = turns_.take();
  taken_ += due.size();
  deferred_.run<Slot>(due, kGlancesPerChunk, [&](auto chunk, auto& deferred) {
    const auto fetch = [&](Slot npc) {
      pool_.prefetch(npc);
      town_.crowd.prefetch_for_order(npc);
    };
    for_each_fetched(chunk, fetch,
                     [&](Slot npc) { glance(*pool_.edit_without_glance(npc), deferred); });
  });
  errands_left_ = kErrandsPerTickMax;
  deferred_.for_each_result([&](const Deferred& action) { apply(action); });
}

}  // namespace townsfolk::sim
