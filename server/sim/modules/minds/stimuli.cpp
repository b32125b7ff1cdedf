#include "server/sim/modules/minds/stimuli.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "server/sim/behaviour/behaviour_trees.h"

namespace townsfolk::sim {
namespace {

// One that lasts is sensed again this often. The budget puts off the rest to the next tick.
constexpr proto::Tick kPulseTicks = 10;
constexpr std::size_t kPulsesPerTickMax = 128;
// A deed that changes regard by this much fixes the doer in memory.
constexpr float kMemorableRegard = 0.15F;

// False if it was there already.
bool insert_sorted(std::vector<proto::NpcId>& ids, proto::NpcId id) {
  const auto at = std::ranges::lower_bound(ids, id);
  if (at != ids.end() && *at == id) return false;
  ids.insert(at, id);
  return true;
}

}  // namespace

Stimuli::Stimuli(const Services& services, MindPool& pool, const PerceptionIndex& perception_index,
                 const Memories& memories, Moods& moods, Errands& errands, Aversions& aversions)
    : services_(services),
      pool_(pool),
      perception_index_(perception_index),
      memories_(memories),
      moods_(moods),
      errands_(errands),
      aversions_(aversions) {
  for (const world::StimulusRule& rule : pool.rules.stimuli)
    events_.push_back(services.town.world.program.find_text(rule.name));
  follow_calendar();
}

bool Stimuli::emit(const Stimulus& stimulus) {
  if (!begin(stimulus)) return false;
  if (!services_.town.district) return true;
  const world::StimulusRule& rule = pool_.rules.stimuli[stimulus.kind];
  services_.town.remote_events.push_back({RemoteEvent::Kind::kStimulus, stimulus.kind,
                                          stimulus.position,
                                          perception_index_.reach_m(rule.visible, rule.loudness),
                                          stimulus.share, stimulus.actor, stimulus.target});
  return true;
}

void Stimuli::hear(const RemoteEvent& remote_event) {
  if (remote_event.kind != RemoteEvent::Kind::kStimulus ||
      remote_event.what >= pool_.rules.stimuli.size() ||
      !is_somebody_or_nobody(remote_event.actor) || !is_somebody_or_nobody(remote_event.target)) {
    return;
  }
  begin({static_cast<world::StimulusId>(remote_event.what), remote_event.position,
         remote_event.actor, remote_event.target,
         static_cast<float>(std::clamp(remote_event.amount, 0.0, 1.0))});
}

bool Stimuli::begin(const Stimulus& stimulus) {
  // A panic must leave room for what the game has to say.
  if (live_.size() >=
      (stimulus.kind == world::kPanicStimulus ? kPulsesPerTickMax : kLiveStimuliMax)) {
    ++dropped_;
    return false;
  }
  const Town& town = services_.town;
  live_.push_back({stimulus, town.tick, town.tick + pool_.rules.stimuli[stimulus.kind].ticks,
                   static_cast<float>(town.elapsed_game_s())});
  ++emitted_;
  return true;
}

void Stimuli::follow_calendar() {
  // What is due at this very moment is still to come, unless a reload comes between.
  const Town& town = services_.town;
  const bool reloading = town.tick > 0 && town.tick == town.first_tick;
  next_occasion_ = {town.now().ms - (reloading ? 0 : 1)};
  next_turns_.clear();
  for (const world::Occasion& occasion : pool_.rules.occasions) {
    next_turns_.push_back(occasion.times.turn_at(next_occasion_, 0) + 1);
  }
}

void Stimuli::bring_occasions() {
  const schedule::Moment now = services_.town.now();
  if (now < next_occasion_) return;
  next_occasion_ = {std::numeric_limits<std::int64_t>::max()};
  const world::World& world = services_.town.world;
  for (std::size_t index = 0; index < next_turns_.size(); ++index) {
    const world::Occasion& occasion = pool_.rules.occasions[index];
    if (occasion.times.start_of(next_turns_[index], 0) <= now) {
      for (const PlaceId place : world.destinations[occasion.place].places)
        begin({occasion.stimulus, world.places[place].ground.position});
      next_turns_[index] = occasion.times.turn_at(now, 0) + 1;
    }
    next_occasion_ = std::min(next_occasion_, occasion.times.start_of(next_turns_[index], 0));
  }
}

const Mind* Stimuli::mind_of(memory::Subject who) const {
  const auto npc = who.sort == kAboutNpc ? services_.town.roster.slot_of(who.id) : std::nullopt;
  return npc ? pool_.find(*npc) : nullptr;
}

void Stimuli::find_perceivers(std::uint32_t index, PerceptionIndex::Candidates& candidates,
                              std::vector<Percept>& percepts) const {
  const Live& live = live_[index];
  const world::StimulusRule& rule = pool_.rules.stimuli[live.kind];
  const Mind* actor = mind_of(live.actor);
  const Mind* target = mind_of(live.target);
  // Those two need no senses to know of it.
  for (const Mind* party :
       {target, actor != target && live.kind != world::kPanicStimulus ? actor : nullptr}) {
    if (party == nullptr) continue;
    const float distance_m =
        nav::distance_between(services_.town.position(party->npc).position, live.position);
    percepts.push_back({index, pool_.index_of(*party), {distance_m, true, rule.loudness > 0}});
  }
  // Fear is read from a face, so it is caught only from as near as people are attended to.
  const bool is_panic = live.kind == world::kPanicStimulus;
  perception_index_.find_candidates(live.position,
                                    is_panic
                                        ? perception_index_.attention_m()
                                        : perception_index_.reach_m(rule.visible, rule.loudness),
                                    candidates);
  for (const aoi::Node candidate : candidates) {
    const Mind& mind = pool_.all()[candidate];
    if (&mind == actor || &mind == target) continue;
    if (is_panic && nav::distance_between(services_.town.position(mind.npc).position,
                                          live.position) > pool_.character(mind).attention_m)
      continue;
    const Sensation sensation =
        perception_index_.sense(mind, live.position, rule.visible, rule.loudness);
    if (sensation.seen || sensation.heard)
      percepts.push_back({index, static_cast<std::uint32_t>(candidate), sensation});
  }
}

void Stimuli::advance() {
  bring_occasions();
  const proto::Tick tick = services_.town.tick;
  due_.clear();
  for (std::uint32_t index = 0; index < live_.size(); ++index) {
    if (live_[index].next_tick <= tick) due_.push_back(index);
  }
  if (due_.empty()) return;
  if (due_.size() > kPulsesPerTickMax) {
    std::ranges::stable_sort(due_, {}, [&](std::uint32_t index) { return live_[index].next_tick; });
    due_.resize(kPulsesPerTickMax);
  }
  percepts_.run<std::uint32_t>(due_, 4, [&](std::span<const std::uint32_t> chunk, auto& percepts) {
    PerceptionIndex::Candidates candidates;
    for (const std::uint32_t index : chunk) find_perceivers(index, candidates, percepts);
  });
  percepts_.for_each_result([&](const Percept& percept) {
    impress(pool_.all()[percept.mind], live_[percept.live], percept.sensation);
  });
  for (const std::uint32_t index : due_) live_[index].next_tick = tick + kPulseTicks;
  std::erase_if(live_, [&](const Live& live) {
    return live.next_tick > tick && live.next_tick > live.last_tick;
  });
}

emotion::Situation Stimuli::situation_for(const Mind& mind, const Live& live) const {
  const memory::Subject self{kAboutNpc, mind.id};
  emotion::Situation situation = pool_.rules.stimuli[live.kind].situation;
  situation.own_act = live.actor == self;
  if (live.target.sort != 0 && live.target != self) {
    situation.fortune = std::exchange(situation.desirability, 0);
    situation.likes_other = memories_.regard(mind, live.target) >= 0;
  }
  // Nobody is in suspense about what they do themselves.
  if (situation.own_act && situation.prospect == emotion::Prospect::kPossible)
    situation.desirability = 0;
  // Nor is a cat charmed by its own purr.
  if (situation.own_act) situation.appeal = 0;
  return situation;
}

void Stimuli::take_note(Mind& mind, const Live& live, Sensation sensation) {
  const world::StimulusRule& rule = pool_.rules.stimuli[live.kind];
  ++perceived_;
  moods_.shift(mind, rule.motive, rule.raises);
  apply_lessons(mind, live.kind);
  memories_.notice(mind, live.kind);
  if (const auto event = events_[live.kind])
    services_.trees.post(mind.npc, *event, sensation.distance_m);
}

void Stimuli::impress(Mind& mind, Live& live, Sensation sensation) {
  const world::StimulusRule& rule = pool_.rules.stimuli[live.kind];
  const memory::Subject self{kAboutNpc, mind.id};
  const bool first = insert_sorted(live.perceivers, mind.id);
  const bool first_sight = sensation.seen && insert_sorted(live.witnesses, mind.id);
  if ((first || first_sight) && services_.town.recording && live.kind != world::kPanicStimulus) {
    const char* heard_too = sensation.heard ? "both" : "sight";
    services_.town.note(mind.npc, "perceived",
                        {{"stimulus", rule.name},
                         {"by", std::string(sensation.seen ? heard_too : "hearing")},
                         {"distance", sensation.distance_m}});
  }
  const Moods::Stirring stirring =
      moods_.appraise(mind, rule, situation_for(mind, live), sensation.distance_m, live.share);
  if (stirring.reaction || (first && live.kind != world::kPanicStimulus))
    mind.stirred_from = nav::xz(live.position);
  if (first) take_note(mind, live, sensation);

  if (first_sight && live.kind != world::kPanicStimulus && live.actor.sort != 0 &&
      live.actor != self) {
    const float change = regard_for_deed(rule, live.target == self);
    if (std::abs(change) >= kMemorableRegard) memories_.deal_with(mind, live.actor);
    memories_.shift_regard(mind, live.actor, change);
  }
  const bool shuns = stirring.fear >= pool_.rules.memory.shun_above;
  if (rule.news && (first || first_sight || shuns)) {
    Report report{.x = live.position.x,
                  .z = live.position.z,
                  .happened_s = live.happened_s,
                  .culprit = sensation.seen && live.actor.sort == kAboutPlayer ? live.actor.id
                                                                               : proto::kNoAvatar};
    if (shuns) report.shun_until(memories_.end_of_shunning_s(mind, stirring.fear));
    memories_.on_applied(mind, incident_topic(live.kind, nav::xz(live.position)), report,
                         sensation.seen || shuns || stirring.reaction.has_value());
    if (shuns) aversions_.review(mind);
  }
  if (stirring.reaction) errands_.react(mind, *stirring.reaction);
}

void Stimuli::meet_foe(Mind& mind, glm::vec3 position, float distance_m) {
  const world::StimulusRule& rule = pool_.rules.stimuli[world::kFoeStimulus];
  mind.stirred_from = nav::xz(position);
  memories_.notice(mind, world::kFoeStimulus);
  if (const auto reaction = moods_.appraise(mind, rule, rule.situation, distance_m).reaction)
    errands_.react(mind, *reaction);
}

void Stimuli::learn(Mind& mind, world::LessonId lesson) {
  if (memories_.fix(mind, lesson_topic(lesson)) && services_.town.recording) {
    services_.town.note(mind.npc, "learned", {{"lesson", pool_.rules.lessons[lesson].name}});
  }
}

void Stimuli::apply_lessons(Mind& mind, world::StimulusId stimulus) {
  std::vector<world::LessonId> cued;
  mind.long_term.for_each_of(memory::Kind::kRule, [&](const memory::Cell& cell) {
    if (pool_.rules.lessons[cell.subject_id].cue == stimulus &&
        memories_.find(mind, cell.topic()) != nullptr)
      cued.push_back(cell.subject_id);
  });
  for (const world::LessonId lesson : cued) errands_.follow_lesson(mind, lesson);
  for (const world::LessonId id : pool_.character(mind).learns) {
    const world::Lesson& lesson = pool_.rules.lessons[id];
    if (lesson.taught_by == stimulus && memories_.is_in_mind(mind, stimulus_topic(lesson.cue)))
      learn(mind, id);
  }
}

void Stimuli::inherit(const Stimuli& previous) {
  for (const Live& live : previous.live_) {
    const std::optional<world::StimulusId> kind =
        world::find_named(pool_.rules.stimuli, previous.pool_.rules.stimuli[live.kind].name);
    if (kind) live_.emplace_back(live).kind = *kind;
  }
}

void Stimuli::serialize_shared(StateStream& state) {
  state.fields(next_occasion_.ms);
  for (std::size_t index = 0; index < next_turns_.size(); ++index) {
    const schedule::Timetable& times = pool_.rules.occasions[index].times;
    std::int64_t& turn = next_turns_[index];
    state.fields(turn);
    if (times.needs_migration(state.version())) {
      turn = times.turn_at(services_.town.now(), 0) + 1;
      next_occasion_ = std::min(next_occasion_, services_.town.now());
    }
    state.require(turn >= INT32_MIN && turn <= INT32_MAX, "the turn of a stimulus");
  }
  const std::size_t count = state.item_count(live_.size());
  state.require(count <= kLiveStimuliMax, "the number of stimuli");
  if (state.reading()) live_.resize(count);
  for (Live& live : live_) {
    state.fields(live);
    state.require(live.kind < pool_.rules.stimuli.size() && is_conceivable(live.position) &&
                      is_somebody_or_nobody(live.actor) && is_somebody_or_nobody(live.target) &&
                      live.share >= 0 && live.share <= 1 && std::isfinite(live.happened_s) &&
                      std::ranges::is_sorted(live.perceivers) &&
                      std::ranges::is_sorted(live.witnesses),
                  "a stimulus");
  }
}

}  // namespace townsfolk::sim
