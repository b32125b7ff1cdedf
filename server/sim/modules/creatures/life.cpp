#include "server/sim/modules/creatures/life.h"

#include <utility>

#include "aoi/prefetch.h"
#include "server/sim/behaviour/behaviour_trees.h"
#include "server/sim/modules/creatures/breeding.h"
#include "server/sim/modules/creatures/control.h"
#include "server/sim/modules/creatures/meals.h"
#include "server/sim/modules/creatures/orders.h"
#include "server/sim/modules/creatures/reload.h"
#include "server/sim/modules/creatures/reports.h"
#include "server/sim/modules/creatures/steering.h"
#include "server/sim/modules/creatures/thinker.h"
#include "server/sim/modules/creatures/threats.h"
#include "server/sim/modules/creatures/travel.h"
#include "server/world/change/inventory.h"

namespace townsfolk::sim::fauna {
namespace {

class Life final : public Module {
 public:
  explicit Life(const Services& services)
      : town_(services.town), minds_(services.trees), life_(services.town) {
    for (int i = 0; i < services.threads; ++i)
      thinkers_.push_back(std::make_unique<Thinker>(life_));
    town_.creatures = &control_;
  }

  void start(const Module* previous) override {
    if (town_.restoring) return;
    start_wildlife(life_,
                   previous != nullptr ? &dynamic_cast<const Life&>(*previous).life_ : nullptr);
    life_.ledger.first_food = life_.pastures.total_kg();
    life_.ledger.first_bodies = life_.bodies_kg();
    life_.bodies.sort(town_.tick);
    // A change that is set for the very moment at which the world starts counts.
    fed_until_ = {town_.now().ms - (previous == nullptr ? 1 : 0)};
    life_.goals.advance(town_.now());
  }

  void recover(const Module& earlier, const world::Recovery& recovery) override {
    const Wildlife& former = dynamic_cast<const Life&>(earlier).life_;
    recover_attributes(life_, former, recovery.attributes);
    recover_wildlife(life_, former, recovery.species_kept);
    life_.ledger.first_bodies = life_.bodies_kg();
    life_.bodies.sort(town_.tick);
  }

  void calendar_jumped() override { fed_until_ = town_.now(); }
  void ticks_skipped(proto::Tick ticks) override { life_.bodies.skip(ticks); }

  std::optional<proto::Outcome> handle(const proto::Order& order) override {
    return obey_order(life_, *order.message);
  }

  void wake() override {
    life_.goals.advance(town_.now());
    change_food_on_time();
    if (town_.tick % kThinkTicks == 1) {
      life_.pastures.regrow(kThinkTicks * town_.game_s_per_tick);
      life_.kin.survey(life_.bodies, town_.tick);
    }
    hatch_due_eggs(life_);
  }

  void decide() override {
    constexpr std::size_t kChunkCreatures = 256;
    life_.alarms.take_due(town_.tick, due_);
    next_thoughts_.resize(due_.size());
    deeds_.run<Slot>(due_, kChunkCreatures, [&](std::span<const Slot> chunk, auto& deeds) {
      Thinker& thinker = *thinkers_[worker_index()];
      proto::Tick* next = &next_thoughts_[chunk.data() - due_.data()];
      const auto fetch = [&](Slot slot) {
        const auto* bytes = reinterpret_cast<const char*>(&life_.creatures[slot]);
        for (std::size_t line = 0; line < sizeof(Creature); line += 64) aoi::prefetch(bytes + line);
        aoi::prefetch(&life_.bodies.of(slot).position);
        aoi::prefetch(&life_.bodies.of(slot).aim);
      };
      for_each_fetched(chunk, fetch, [&](Slot slot) { *next++ = thinker.think(slot, deeds); });
    });
    for (std::size_t i = 0; i < due_.size(); ++i) life_.alarms.set(due_[i], next_thoughts_[i]);
    deeds_.for_each_result([&](const Deed& deed) {
      if (life_.is_living(deed.who)) serialize_out(deed);
    });
  }

  void move() override {
    if (town_.tick % kBeatTicks == 0) {
      life_.bodies.sort(town_.tick);
      threats_.step();
    }
    for (const Slot slot : steering_.step()) {
      const Creature& creature = life_.creatures[slot];
      if (creature.task == Task::kTravelling) {
        pass_point(life_, slot);
      } else {
        settle(slot, creature.task != Task::kChasing || life_.is_living(creature.other));
      }
    }
  }

  void publish_between_ticks(proto::Changes& changes) override {
    changes.disappeared.insert(changes.disappeared.end(), life_.departed.begin(),
                               life_.departed.end());
    life_.departed.clear();
    for (const Acquaintance who : life_.shown) {
      const Creature& creature = life_.creatures[who.slot];
      if (life_.is_living(who) && creature.known)
        changes.doings.push_back({who.id, creature.doing});
    }
    life_.shown.clear();
    for (const auto& [who, teleported] : std::exchange(life_.reanchored, {})) {
      if (life_.is_living(who) && life_.creatures[who.slot].known)
        changes.anchors.push_back({who.id, life_.bodies.of(who.slot).anchor, teleported});
    }
    std::ranges::move(std::exchange(life_.events, {}), std::back_inserter(changes.npc_events));
  }

  void publish(proto::Changes& changes) override {
    // First, because a hold may have changed an anchor again since the bodies moved.
    steering_.publish(changes.anchors);
    publish_between_ticks(changes);
    if (std::exchange(shows_everyone_, false)) {
      for (Slot slot = 0; slot < life_.creatures.size(); ++slot) introduce(slot, changes);
    }
    for (const Slot slot : life_.arrived) {
      if (!life_.creatures[slot].known) introduce(slot, changes);
    }
    life_.arrived.clear();
  }

  bool explain(proto::NpcId id, v1::Explanation& explanation) const override {
    const std::optional<Slot> slot = life_.find(id);
    if (slot) explain_creature(life_, *slot, explanation);
    return slot.has_value();
  }
  void take_census(v1::Census& census) const override { count_wildlife(life_, census); }
  void measure(std::vector<Metric>& measures) const override { measure_wildlife(life_, measures); }

  void append_moving_anchors(std::vector<proto::AnchorChange>& anchors) const override {
    for (const Body& body : life_.bodies.all()) {
      if (body.aim != Aim::kGone && body.anchor.moving()) anchors.push_back({body.id, body.anchor});
    }
  }

  void append_truth(proto::Truth& truth) const override {
    for (Slot slot = 0; slot < life_.creatures.size(); ++slot) {
      const Creature& creature = life_.creatures[slot];
      if (!creature.is_living()) continue;
      truth.push_back(
          {creature.id, life_.position(slot), creature.doing.activity, creature.doing.animation});
    }
  }

  void visit_records(const RecordVisitor& visit) const override { record_wildlife(life_, visit); }
  void show_everyone() override { shows_everyone_ = true; }

  // The threats' lists need no saving: their next step makes the same views from the bodies.
  void serialize_shared(StateStream& stream) override { stream.fields(fed_until_.ms, life_); }

 private:
  void change_food_on_time() {
    const schedule::Moment now = town_.now();
    for (std::size_t id = 0; id < life_.rules.habitats.size(); ++id) {
      for (const world::TimedFoodChange& timed : life_.rules.habitats[id].food.changes) {
        schedule::Moment at = schedule::Moment::on(timed.day.value_or(now.day()), timed.time_s);
        if (!timed.day && at > now) at.ms -= schedule::kMsPerDay;
        if (fed_until_ < at && at <= now) change_food(life_, id, timed.change);
      }
    }
    // A nudge backwards must not bring a change round again.
    fed_until_ = std::max(fed_until_, now);
  }

  void settle(Slot slot, bool done) {
    life_.end_task(slot, done ? behaviour::Status::kSuccess : behaviour::Status::kFailure);
  }

  void reply(Slot slot, bool done) {
    if (life_.creatures[slot].task == Task::kAsked) settle(slot, done);
  }

  void die(Slot slot, Fate fate) {
    if (town_.recording) {
      life_.note(slot, "died", {{"cause", std::string(kFateNames.at(static_cast<int>(fate)))}});
    }
    life_.remove(slot, fate);
  }

  void note(Slot slot, std::string_view event, std::string_view key, std::string_view text) {
    if (town_.recording) life_.note(slot, event, {{key, std::string(text)}});
  }

  void show(Acquaintance who) {
    if (life_.shown.empty() || life_.shown.back().id != who.id) life_.shown.push_back(who);
  }

  void serialize_out(const Deed& deed) {
    using enum Deed::Kind;
    const Slot slot = deed.who.slot;
    switch (deed.kind) {
      case kDieOfAge:
        return die(slot, Fate::kOldAge);
      case kStarve:
        return die(slot, Fate::kStarved);
      case kGraze:
        return graze(life_, slot);
      case kStrike:
        return reply(slot, strike(life_, slot));
      case kMate:
        return reply(slot, mate(life_, slot));
      case kGiveBirth:
        return reply(slot, give_birth(life_, slot));
      case kTurn:
        note(slot, "behaviour_started", "behaviour",
             life::kBehaviourNames.at(static_cast<int>(life_.creatures[slot].behaviour)));
        return show(deed.who);
      case kShow:
        return show(deed.who);
      case kSay:
      case kCue:
        return life_.events.push_back(
            {deed.kind == kSay ? proto::NpcEvent::Kind::kLine : proto::NpcEvent::Kind::kCue,
             deed.who.id, proto::kNoAvatar, deed.text});
      case kLog:
        return note(slot, "logged", "message", deed.text);
      case kFault:
        ++life_.tree_faults;
        minds_.warn_of_creature_fault(deed.text);
        return note(slot, "tree_failed", "message", deed.text);
      case kCause:
        if (control_.on_cause) control_.on_cause(deed.who.id, life_.position(slot), deed.text);
        return;
      case kIgnored:
        return note(slot, "word_ignored", "word", deed.text);
    }
  }

  void stop_tree(Slot slot) {
    std::vector<Deed> deeds;
    thinkers_.front()->stop_tree(slot, deeds);
    for (const Deed& deed : deeds) serialize_out(deed);
  }

  void introduce(Slot slot, proto::Changes& changes) {
    Creature& creature = life_.creatures[slot];
    if (!creature.is_living()) return;
    creature.known = true;
    Body& body = life_.bodies.of(slot);
    // One who is shown again keeps the anchor that it had.
    if (!body.anchored) {
      body.anchor =
          proto::make_anchor(town_.tick, life_.position(slot), body.velocity_m_s, body.facing);
      body.anchored = true;
    }
    const bool newborn = creature.born_s == life_.now_s();
    changes.appeared.push_back(
        {creature.id, life_.kind_of(slot).role,
         static_cast<std::uint32_t>(
             Random(town_.world.seed, creature.id, purpose("appearance")).bits()),
         body.anchor, creature.doing,
         newborn ? proto::Appearance::Reason::kBorn : proto::Appearance::Reason::kCameOut,
         static_cast<std::uint16_t>(proto::round_to_int(creature.traits.length_m * 1000))});
  }

  Town& town_;
  BehaviourTrees& minds_;
  Wildlife life_;
  Steering steering_{life_};
  Threats threats_{life_};
  Control control_{life_, [this](Slot slot) { stop_tree(slot); }};
  // The file's changes of food have been made up to this time.
  schedule::Moment fed_until_;
  bool shows_everyone_ = false;

  std::vector<std::unique_ptr<Thinker>> thinkers_;
  std::vector<Slot> due_;
  std::vector<proto::Tick> next_thoughts_;  // Of those due.
  Chunks<Deed> deeds_;
};

}  // namespace
}  // namespace townsfolk::sim::fauna

namespace townsfolk::sim {

std::unique_ptr<Module> make_life(const Services& services) {
  return std::make_unique<fauna::Life>(services);
}

}  // namespace townsfolk::sim
