#include "server/sim/modules/minds/stimuli.h"

#include <algorithm>
#include <functional>
#include <limits>

#include "server/sim/modules/minds/saved_memories.h"

namespace townsfolk::sim {
namespace {

// A stimulus that lasts is sensed again this often.
constexpr proto::Tick kSenseEveryTicks = 10;
// Further stimuli wait for the next tick.
constexpr std::size_t kSensedPerTickMax = 128;

// Gives false if the id was there already.
bool insert_sorted(std::vector<proto::NpcId>& ids, proto::NpcId id) {
  const auto at = std::ranges::lower_bound(ids, id);
  if (at != ids.end() && *at == id) return false;
  ids.insert(at, id);
  return true;
}

}  // namespace

Stimuli::Stimuli(MindPool& pool, const Perception& perception, Responses& responses)
    : pool_(pool),
      town_(pool.town),
      perception_(perception),
      responses_(responses),
      next_turns_(pool.rules.occasions.size()) {
  town_.hooks.remote_event.connect(std::bind_front(&Stimuli::on_remote_event, this));
  town_.sections.add("stimuli")
      .town<saved::Stimuli>(std::bind_front(&Stimuli::save, this),
                            std::bind_front(&Stimuli::load, this))
      .exact(std::bind_front(&Stimuli::serialize_exact, this));
}

bool Stimuli::emit(const Stimulus& stimulus) {
  if (!begin(stimulus)) return false;
  if (!town_.district) return true;
  const world::StimulusRule& rule = pool_.rules.stimuli[stimulus.kind];
  town_.remote_events.push_back({RemoteEvent::Kind::kStimulus, stimulus.kind, stimulus.position,
                                 perception_.reach_m(rule.visible, rule.loudness), stimulus.share,
                                 stimulus.actor, stimulus.target});
  return true;
}

void Stimuli::on_remote_event(const RemoteEvent& event) {
  if (event.kind != RemoteEvent::Kind::kStimulus || event.what >= pool_.rules.stimuli.size() ||
      !is_person_or_nobody(event.actor) || !is_person_or_nobody(event.target)) {
    return;
  }
  begin({static_cast<world::StimulusId>(event.what), event.position, event.actor, event.target,
         static_cast<float>(std::clamp(event.amount, 0.0, 1.0))});
}

bool Stimuli::begin(const Stimulus& stimulus) {
  // A panic has a lower limit, so that it leaves room for the game's own stimuli.
  if (live_.size() >=
      (stimulus.kind == pool_.rules.built_in.panic ? kSensedPerTickMax : kLiveStimuliMax)) {
    ++dropped_;
    return false;
  }
  live_.push_back({stimulus, town_.tick, town_.tick + pool_.rules.stimuli[stimulus.kind].ticks});
  live_.back().happened_s = static_cast<float>(town_.elapsed_game_s());
  ++emitted_;
  return true;
}

void Stimuli::schedule_after(schedule::Moment moment) {
  next_occasion_ = moment;
  for (std::size_t index = 0; index < next_turns_.size(); ++index)
    next_turns_[index] = pool_.rules.occasions[index].times.turn_at(moment, {}) + 1;
}

void Stimuli::begin_scheduled() {
  const schedule::Moment now = town_.now();
  if (now < next_occasion_) return;
  next_occasion_ = {std::numeric_limits<std::int64_t>::max()};
  for (std::size_t index = 0; index < next_turns_.size(); ++index) {
    const world::Occasion& occasion = pool_.rules.occasions[index];
    if (occasion.times.start_of(next_turns_[index], {}) <= now) {
      for (const PlaceId place : town_.world.destinations[occasion.place].places)
        begin({occasion.stimulus, town_.world.places[place].ground.position});
      next_turns_[index] = occasion.times.turn_at(now, {}) + 1;
    }
    next_occasion_ = std::min(next_occasion_, occasion.times.start_of(next_turns_[index], {}));
  }
}

Slot Stimuli::slot_of_mind(memory::Subject who) const {
  const auto npc = who.sort == kAboutNpc ? town_.roster.slot_of(who.id) : std::nullopt;
  return npc && pool_.holds(*npc) ? *npc : kNoSlot;
}

void Stimuli::find_perceivers(std::uint32_t index, Perception::Candidates& candidates,
                              std::vector<Contact>& contacts) const {
  const Live& live = live_[index];
  const world::StimulusRule& rule = pool_.rules.stimuli[live.kind];
  const bool is_panic = live.kind == pool_.rules.built_in.panic;
  // The actor and the target need no senses to know of it.
  const Slot actor = slot_of_mind(live.actor);
  const Slot target = slot_of_mind(live.target);
  for (const Slot party : {target, actor != target && !is_panic ? actor : kNoSlot}) {
    if (party == kNoSlot) continue;
    const float distance_m = nav::distance_between(town_.position(party).position, live.position);
    contacts.push_back({index, party, {distance_m, true, rule.loudness > 0}});
  }
  // Fear is read from a face, so it is caught only from as near as people are attended to.
  const float reach_m =
      is_panic ? perception_.attention_m() : perception_.reach_m(rule.visible, rule.loudness);
  perception_.find_candidates(live.position, reach_m, candidates);
  for (const Spot& candidate : candidates) {
    if (candidate.slot == actor || candidate.slot == target) continue;
    const Sensation sensation =
        perception_.sense(candidate, live.position, rule.visible, rule.loudness);
    if (is_panic && sensation.distance_m > pool_.character(candidate.slot).attention_m) continue;
    if (sensation.seen || sensation.heard) contacts.push_back({index, candidate.slot, sensation});
  }
}

void Stimuli::deliver(const Contact& contact) {
  Mind& mind = *pool_.edit(contact.npc);
  Live& live = live_[contact.live];
  const Responses::Percept percept{
      contact.sensation, insert_sorted(live.perceivers, mind.id),
      contact.sensation.seen && insert_sorted(live.witnesses, mind.id)};
  // A response may abort a tree whose hook emits a stimulus, and that moves `live`.
  const Stimulus& stimulus = live;
  responses_.perceive(mind, Stimulus(stimulus), percept);
}

void Stimuli::advance() {
  begin_scheduled();
  const proto::Tick tick = town_.tick;
  due_.clear();
  for (std::uint32_t index = 0; index < live_.size(); ++index) {
    if (live_[index].next_tick <= tick) due_.push_back(index);
  }
  if (due_.empty()) return;
  if (due_.size() > kSensedPerTickMax) {
    std::ranges::stable_sort(due_, {}, [&](std::uint32_t index) { return live_[index].next_tick; });
    due_.resize(kSensedPerTickMax);
  }
  contacts_.run<std::uint32_t>(due_, 4, [&](std::span<const std::uint32_t> chunk, auto& contacts) {
    Perception::Candidates candidates;
    for (const std::uint32_t index : chunk) find_perceivers(index, candidates, contacts);
  });
  contacts_.for_each_result([&](const Contact& contact) { deliver(contact); });
  for (const std::uint32_t index : due_) live_[index].next_tick = tick + kSenseEveryTicks;
  std::erase_if(live_, [&](const Live& live) {
    return live.next_tick > tick && live.next_tick > live.last_tick;
  });
}

void Stimuli::save(saved::Stimuli& out, SnapshotWriter& writer) const {
  for (const Live& live : live_) {
    saved::Stimuli::Stimulus& one = *out.add_live();
    one.set_name(writer.name(pool_.rules.stimuli[live.kind].name));
    SnapshotWriter::write(live.position, *one.mutable_position());
    save_person(live.actor, *one.mutable_actor());
    save_person(live.target, *one.mutable_target());
    one.set_share(live.share);
    one.set_happened_s(live.happened_s);
    one.set_next_tick(live.next_tick);
    one.set_last_tick(live.last_tick);
    one.mutable_perceivers()->Add(live.perceivers.begin(), live.perceivers.end());
    one.mutable_witnesses()->Add(live.witnesses.begin(), live.witnesses.end());
  }
}

void Stimuli::load(const saved::Stimuli& in, const SnapshotReader& reader) {
  reader.within(in.live_size(), 0, kLiveStimuliMax, "number of stimuli");
  for (const saved::Stimuli::Stimulus& one : in.live()) {
    const std::optional<std::uint32_t> kind = reader.find_in(pool_.rules.stimuli, one.name());
    if (!kind) continue;
    reader.require(
        std::ranges::is_sorted(one.perceivers()) && std::ranges::is_sorted(one.witnesses()),
        "order of perceivers");
    live_.push_back(
        {{static_cast<world::StimulusId>(*kind), reader.read(one.position()),
          load_person(one.actor(), reader), load_person(one.target(), reader),
          reader.within(one.share(), 0, 1, "share"), reader.finite(one.happened_s(), "time")},
         reader.tick(one.next_tick()),
         reader.tick(one.last_tick()),
         {one.perceivers().begin(), one.perceivers().end()},
         {one.witnesses().begin(), one.witnesses().end()}});
  }
}

void Stimuli::serialize_exact(StateStream& stream) {
  stream.fields(next_occasion_.ms);
  for (std::int64_t& turn : next_turns_)
    stream.field_within(turn, INT32_MIN, INT32_MAX, "the turn of a stimulus");
}

}  // namespace townsfolk::sim
