#include "server/sim/modules/minds/errands.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "server/sim/modules/minds/minds.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

// A reaction starts again for an emotion that is this much stronger.
constexpr float kRestartIntensity = 0.2F;
constexpr std::string_view kUnfinished = "an errand left undone";

}  // namespace

Errands::Errands(MindPool& pool, const Memories& memories, const Moods& moods, Avoidance& avoidance,
                 Activities& activities, const Agenda& agenda, Reservations& reservations)
    : pool_(pool),
      town_(pool.town),
      memories_(memories),
      moods_(moods),
      avoidance_(avoidance),
      activities_(activities),
      agenda_(agenda),
      reservations_(reservations),
      errand_(activities.add_kind(
          {.name = "errand",
           .priority = kErrandPriority,
           .on_event = [this](Slot npc,
                              ActivityEvent event) { on_event({npc, errand_}, event); }})),
      reaction_(activities.add_kind(
          {.name = "reaction",
           .priority = kReactionPriority,
           .interrupts = ActivityKind::Interrupts::kOutdoors,
           .on_event = [this](Slot npc,
                              ActivityEvent event) { on_event({npc, reaction_}, event); }})),
      alarms_(town_.roster.slot_count()) {
  town_.hooks.entered.connect([this](std::span<const Slot>, Entry entry) {
    if (entry != Entry::kExactRestore) return;
    for (const auto& [key, errand] : running_) set_alarm(key.npc);
  });
  town_.sections.add("errands").captured_npcs<saved::Errands>(
      [this](Cut& cut) {
        return std::bind_front(&Errands::save, this, std::cref(cut.copy(running_)),
                               std::cref(cut.copy(asked_)));
      },
      std::bind_front(&Errands::load, this));
}

void Errands::note(Slot npc, std::string_view event, const Errand& errand, std::string_view why) {
  if (!town_.recording) return;
  std::vector<Note::Field> fields = {{"errand", rule_of(errand).name}};
  if (errand.place != world::kNoPlace)
    fields.emplace_back("place", town_.world.places[errand.place].name);
  if (!why.empty()) fields.emplace_back("cause", std::string(why));
  town_.note(npc, event, std::move(fields));
}

bool Errands::avoids(Slot npc, PlaceId place) const {
  const Mind* mind = pool_.find(npc);
  return mind != nullptr && place != world::kNoPlace &&
         avoidance_.reason_to_avoid(*mind, place) != nullptr;
}

// Of the places that the NPC does not avoid, gives the nearest with room, or else the nearest.
PlaceId Errands::choose_place(Slot npc, world::DestinationId go) {
  const nav::GroundPoint from = town_.position(npc);
  const auto accepts = [&](PlaceId place) { return !avoids(npc, place); };
  const PlaceId nearest = town_.places.nearest(npc, go, from);
  if (nearest == world::kNoPlace) return nearest;
  const bool accepts_nearest = accepts(nearest);
  if (world::is_own(go)) return accepts_nearest ? nearest : world::kNoPlace;
  if (accepts_nearest &&
      (reservations_.has_room(nearest) || reservations_.room_of({npc}) == nearest))
    return nearest;
  PlaceId best = reservations_.nearest_with_room_if(npc, go, from, accepts);
  if (best != world::kNoPlace) return best;
  if (accepts_nearest) return nearest;
  float least_m = std::numeric_limits<float>::infinity();
  for (const PlaceId place : town_.world.destinations[go].places) {
    const float distance_m =
        nav::distance_between(town_.world.places[place].ground.position, from.position);
    if (distance_m >= least_m || !accepts(place)) continue;
    best = place;
    least_m = distance_m;
  }
  return best;
}

// A lesson, or a much stronger emotion, replaces the reaction to an emotion.
bool Errands::may_start(Slot npc, const Errand& errand) const {
  const ActivityId kind = kind_of(errand.cause);
  if (kind != reaction_ || activities_.top(npc) != reaction_)
    return activities_.may_start(npc, kind);
  const auto other = running_.find({npc, reaction_});
  return other != running_.end() && other->second.cause == Cause::kEmotion &&
         (errand.cause == Cause::kLesson ||
          errand.intensity >= other->second.intensity + kRestartIntensity);
}

bool Errands::start(Slot npc, Errand errand, std::string_view why, std::string cause) {
  const world::Errand& rule = rule_of(errand);
  if (errand.ticks == 0) errand.ticks = rule.ticks;
  if (!rule.go) {
    errand.place = world::kNoPlace;
  } else if (!reservations_.suits(npc, *rule.go, errand.place) || avoids(npc, errand.place)) {
    errand.place = choose_place(npc, *rule.go);
    if (errand.place == world::kNoPlace) return false;
  }
  Activity activity{.place = errand.place, .tree = rule.activity, .status = rule.name};
  if (rule.go) {
    activity.status += " at " + town_.world.places[errand.place].name;
    activity.goal = town_.stations.entrance(errand.place, town_.position(npc), 1);
    activity.goal->pace = rule.pace;
  }
  activity.status += fmt::format(", because of {}", why);
  activity.cause = std::move(cause);
  const Key key{npc, kind_of(errand.cause)};
  activities_.start(npc, key.activity, std::move(activity));
  update_timers(key, running_[key] = errand);
  set_alarm(npc);
  ++begun_;
  note(npc, errand.cause == Cause::kMission ? "errand_resumed" : "errand_started", errand, why);
  return true;
}

void Errands::follow_urge(Mind& mind, emotion::Motive motive) {
  if (!may_start(mind.npc)) return;
  const std::string_view name = emotion::kMotiveNames[motive];
  const Errand errand{Cause::kMotive, *pool_.character(mind).motives[motive].errand};
  if (!start(mind.npc, errand, name, fmt::format("its motive {} reached the urge", name)))
    mind.next_urge_tick = town_.tick + rule_of(errand).wait_ticks;
}

void Errands::start_asked() {
  for (const auto& [npc, id] : std::exchange(asked_, {})) {
    if (may_start(npc))
      start(npc, {Cause::kTree, id}, "its template", "its template asked for the errand");
  }
}

void Errands::follow_lesson(Mind& mind, world::LessonId lesson) {
  const world::Lesson& rule = pool_.rules.lessons[lesson];
  const Errand errand{Cause::kLesson, rule.errand};
  if (may_start(mind.npc, errand) &&
      start(mind.npc, errand, rule.name,
            fmt::format("it noticed the {}, and knows the lesson {}",
                        pool_.rules.stimuli[rule.cue].name, rule.name))) {
    memories_.memorize(mind, lesson_topic(lesson));
  }
}

void Errands::react(const Mind& mind, Moods::Felt felt, std::string_view source) {
  const world::EmotionRule& rule = pool_.rules.emotions[felt.emotion];
  const Errand errand{.cause = Cause::kEmotion, .id = *rule.reaction, .intensity = felt.intensity};
  if (!rule.reacts_on_any_row && !agenda_.row(mind.npc).interruptible) return;
  if (!may_start(mind.npc, errand)) return;
  const std::string_view name = emotion::kEmotionNames[felt.emotion];
  start(mind.npc, errand, name, fmt::format("{} {}", name, source));
}

void Errands::resume_mission(Mind& mind) {
  const auto missions = mind.long_term.of_kind(memory::Kind::kMission);
  if (missions.empty() || !may_start(mind.npc)) return;
  const memory::MemoryCell* cell =
      &*std::ranges::max_element(missions, {}, &memory::MemoryCell::id);
  if (!memories_.holds(mind, *cell)) return;
  const auto mission = content_of<Mission>(mind, *cell);
  const Errand errand{Cause::kMission, static_cast<world::ErrandId>(cell->subject_id),
                      mission.place, mission.ticks_left};
  // If no place is left for the errand, the NPC gives it up.
  memories_.forget(mind, *cell);
  start(mind.npc, errand, kUnfinished, "it remembered an unfinished errand");
}

// An errand's time runs only while its template does, and its patience only while it waits.
void Errands::update_timers(Key key, Errand& errand) const {
  const bool runs = is_at(key, Step::kActive);
  if (runs && errand.end_tick == 0) errand.end_tick = town_.tick + errand.ticks;
  if (!runs && errand.end_tick != 0)
    errand.ticks =
        std::clamp<proto::Tick>(std::exchange(errand.end_tick, 0) - town_.tick, 1, errand.ticks);

  const proto::Tick wait_ticks = rule_of(errand).wait_ticks;
  const bool waits = is_at(key, Step::kWaiting) && errand.place != world::kNoPlace;
  if (waits && errand.give_up_tick == 0)
    errand.give_up_tick = town_.tick + std::max<proto::Tick>(1, wait_ticks - errand.waited_ticks);
  if (!waits && errand.give_up_tick != 0) {
    errand.waited_ticks = std::clamp<proto::Tick>(
        wait_ticks - (std::exchange(errand.give_up_tick, 0) - town_.tick), 0, wait_ticks);
  }
}

// A suspended errand is looked at in every tick. One whose NPC walks waits for an event.
void Errands::set_alarm(Slot npc) {
  proto::Tick due = Alarms::kOff;
  for (auto entry = running_.lower_bound({npc}); entry != running_.end() && entry->first.npc == npc;
       ++entry) {
    const proto::Tick deadline = std::max(entry->second.end_tick, entry->second.give_up_tick);
    if (deadline != 0) due = std::min(due, deadline);
    if (activities_.top(npc) != entry->first.activity) due = town_.tick;
  }
  alarms_.set(npc, due);
}

void Errands::remember_unfinished(Slot npc, const Errand& errand) const {
  Mind* mind = pool_.edit(npc);
  if (mind == nullptr || errand.cause == Cause::kEmotion) return;
  memories_.memorize(*mind, mission_topic(errand.id),
                     bytes_of(Mission{errand.place, errand.ticks}));
}

void Errands::forget_unfinished(Slot npc, const Errand& errand) const {
  Mind* mind = pool_.edit(npc);
  if (mind == nullptr) return;
  if (const memory::MemoryCell* cell = mind->long_term.find(mission_topic(errand.id)))
    memories_.forget(*mind, *cell);
}

void Errands::on_event(Key key, ActivityEvent event) {
  const auto found = running_.find(key);
  if (found == running_.end()) return;
  Errand& errand = found->second;
  update_timers(key, errand);
  if (event == ActivityEvent::kSuspended) {
    remember_unfinished(key.npc, errand);
    note(key.npc, "errand_interrupted", errand);
  } else if (event == ActivityEvent::kResumed) {
    forget_unfinished(key.npc, errand);
    note(key.npc, "errand_resumed", errand, kUnfinished);
  } else if (event == ActivityEvent::kNoWay) {
    avoidance_.remember_no_way(key.npc, errand.place);
    activities_.end(key.npc, key.activity);
  }
  if (!activities_.has(key.npc, key.activity)) running_.erase(found);
  set_alarm(key.npc);
}

void Errands::finish(Slot npc, const Errand& errand) {
  Mind* mind = pool_.edit(npc);
  for (std::size_t motive = 0; motive < emotion::kMotiveCount && mind != nullptr; ++motive) {
    if (pool_.character(*mind).motives[motive].errand == errand.id)
      moods_.shift(*mind, static_cast<emotion::Motive>(motive), -1);
  }
  forget_unfinished(npc, errand);
  note(npc, "errand_done", errand);
}

// The NPC follows no motive for as long as it has waited. Otherwise it would join the queue again.
void Errands::give_up(Slot npc, const Errand& errand) {
  if (Mind* mind = pool_.edit(npc)) mind->next_urge_tick = town_.tick + rule_of(errand).wait_ticks;
  town_.decide(npc, Decision::Kind::kGaveUp, errand.place, rule_of(errand).activity->tree,
               "it waited too long for room");
  note(npc, "errand_given_up", errand);
}

bool Errands::advance(Key key, Errand& errand) {
  update_timers(key, errand);
  if (errand.end_tick != 0) {
    if (errand.end_tick > town_.tick) return false;
    finish(key.npc, errand);
    return true;
  }
  // An NPC does not go back to a place that it has come to avoid while its errand was suspended.
  // It remembers the errand, and will take it up at another place.
  if (activities_.top(key.npc) != key.activity) return avoids(key.npc, errand.place);
  if (errand.give_up_tick == 0 || errand.give_up_tick > town_.tick) return false;
  give_up(key.npc, errand);
  return true;
}

void Errands::advance() {
  woken_.clear();
  alarms_.take_due(town_.tick, woken_);
  for (const Slot npc : woken_) {
    for (const Key key : {Key{npc, errand_}, Key{npc, reaction_}}) {
      const auto found = running_.find(key);
      if (found == running_.end() || !advance(key, found->second)) continue;
      running_.erase(found);
      activities_.end(npc, key.activity);
    }
    set_alarm(npc);
  }
}

// It gives false where a reload has dropped the activity, or has changed the errand's rule.
bool Errands::matches_activity(Key key, const Errand& errand) const {
  const Frame* frame = activities_.stacks().find(key.npc, key.activity);
  const world::Errand& rule = rule_of(errand);
  return frame != nullptr && frame->activity.tree == rule.activity &&
         frame->activity.place == errand.place &&
         (rule.go ? reservations_.suits(key.npc, *rule.go, errand.place)
                  : errand.place == world::kNoPlace);
}

void Errands::mend(Slot npc) {
  for (const Key key : {Key{npc, errand_}, Key{npc, reaction_}}) {
    const auto found = running_.find(key);
    const bool goes_on = found != running_.end() && matches_activity(key, found->second);
    if (!goes_on) activities_.end(npc, key.activity);
    if (found == running_.end()) continue;
    update_timers(key, found->second);
    if (goes_on) continue;
    remember_unfinished(npc, found->second);
    running_.erase(found);
  }
  set_alarm(npc);
}

void Errands::remove(Slot npc) {
  running_.erase({npc, errand_});
  running_.erase({npc, reaction_});
  asked_.erase(npc);
}

bool Errands::save(const Running& running, const Asked& asked, Slot npc, saved::Errands& out,
                   NpcOutput& more) const {
  SnapshotWriter& writer = more.writer;
  for (auto entry = running.lower_bound({npc}); entry != running.end() && entry->first.npc == npc;
       ++entry) {
    const Errand& errand = entry->second;
    saved::Errands::Errand& one = *out.add_running();
    one.set_name(writer.name(rule_of(errand).name));
    one.set_cause(static_cast<saved::Errands::Cause>(errand.cause));
    one.set_place(writer.place(errand.place));
    one.set_ticks(errand.ticks);
    one.set_end_tick(errand.end_tick);
    one.set_intensity(errand.intensity);
    one.set_waited_ticks(errand.waited_ticks);
    one.set_give_up_tick(errand.give_up_tick);
  }
  for (auto [entry, end] = asked.equal_range(npc); entry != end; ++entry)
    out.add_asked(writer.name(pool_.rules.errands[entry->second].name));
  return out.running_size() + out.asked_size() > 0;
}

void Errands::load(Slot npc, const saved::Errands& in, const SnapshotReader& reader) {
  for (const saved::Errands::Errand& one : in.running()) {
    reader.require(saved::Errands::Cause_IsValid(one.cause()), "cause");
    const auto cause = static_cast<Cause>(one.cause());
    const std::optional<std::uint32_t> id = reader.find_in(pool_.rules.errands, one.name());
    if (!id) continue;
    running_[{npc, kind_of(cause)}] = {cause,
                                       static_cast<world::ErrandId>(*id),
                                       reader.place(one.place()),
                                       reader.within(one.ticks(), 1, INT32_MAX, "length of errand"),
                                       reader.tick(one.end_tick()),
                                       reader.within(one.intensity(), 0, 1, "intensity"),
                                       reader.within(one.waited_ticks(), 0, INT32_MAX, "wait"),
                                       reader.tick(one.give_up_tick())};
  }
  for (const std::uint32_t name : in.asked()) {
    if (const auto id = reader.find_in(pool_.rules.errands, name)) ask(npc, *id);
  }
}

}  // namespace townsfolk::sim
