#include "server/sim/modules/minds/minds.h"

#include <algorithm>
#include <cmath>

#include "server/sim/activity/activities.h"
#include "server/sim/activity/greetings.h"
#include "server/sim/module/creatures.h"
#include "server/sim/modules/minds/mind_wire.h"
#include "server/sim/modules/minds/perception.h"
#include "server/sim/modules/minds/tree_words.h"
#include "server/world/change/inventory.h"

namespace townsfolk::sim {
namespace {

class Minds final : public Module {
 public:
  explicit Minds(const Services& services)
      : services_(services), parts_(services), perception_(parts_), words_(parts_) {
    services.greetings.will_greet = [this](NpcId npc, proto::AvatarId avatar) {
      return meet(npc, avatar);
    };
    services.shows.willingness = [this](NpcId npc, PlaceId stage, NpcId performer, float base) {
      return willingness(npc, stage, performer, base);
    };
    parts_.errands.on_no_way = [this](Mind& mind, PlaceId place) {
      parts_.aversions.find_no_way(mind, place);
    };
    if (services.town.creatures == nullptr) return;
    services.town.creatures->on_cause = [this](proto::NpcId id, glm::vec3 at,
                                               std::string_view name) {
      if (const auto stimulus = world::find_named(parts_.pool.rules.stimuli, name))
        parts_.stimuli.emit({*stimulus, at, {kAboutNpc, id}});
    };
  }

  void start(const Module* previous) override {
    if (services_.town.restoring) return;
    const auto* former = static_cast<const Minds*>(previous);
    for (const NpcId npc : services_.town.roster.living()) {
      Mind* mind = parts_.pool.add(npc);
      if (mind == nullptr) continue;
      parts_.perception_index.add(*mind);
      const std::optional<NpcId> slot =
          former != nullptr ? services_.town.roster.former_slot(npc) : std::nullopt;
      const Mind* old = slot ? former->parts_.pool.find(*slot) : nullptr;
      if (old != nullptr) {
        inherit(*mind, *old, former->parts_);
      } else {
        bring_up(*mind);
      }
    }
    if (former != nullptr) parts_.stimuli.inherit(former->parts_.stimuli);
    parts_.perception_index.catch_up();
  }

  void recover(const Module& earlier, const world::Recovery& recovery) override {
    const MindParts& former = static_cast<const Minds&>(earlier).parts_;
    for (const Mind& old : former.pool.all()) {
      if (old.npc == proto::kNoNpc) continue;
      if (!recovery.minds.contains(former.pool.town.roster.group_of(old.npc).entry)) continue;
      const std::optional<NpcId> npc = services_.town.roster.slot_of(old.id);
      Mind* mind = npc ? parts_.pool.find(*npc) : nullptr;
      if (mind == nullptr) continue;
      mind->long_term = {};
      inherit(*mind, old, former);
    }
  }

  void add(NpcId npc) override {
    Mind* mind = parts_.pool.add(npc);
    if (mind == nullptr) return;
    parts_.perception_index.add(*mind);
    bring_up(*mind);
  }

  void remove(NpcId npc) override {
    parts_.errands.forget(npc);
    Mind* mind = parts_.pool.find(npc);
    if (mind == nullptr) return;
    parts_.conversations.end(npc);
    parts_.aversions.forget(npc);
    parts_.perception_index.remove(*mind);
    parts_.pool.remove(*mind);
  }

  void calendar_jumped() override {
    parts_.conversations.forget_all();
    parts_.errands.forget_all();
    parts_.stimuli.follow_calendar();
    parts_.perception_index.catch_up();
  }

  std::optional<proto::Outcome> handle(const proto::Order& order) override {
    return obey_mind_order(parts_, *order.message);
  }
  void on_applied(const proto::Order& order) override {
    witness_interaction(parts_, *order.message);
  }

  void wake() override { parts_.stimuli.advance(); }

  void decide() override {
    words_.start_errands();
    parts_.errands.advance();
    parts_.conversations.advance();
    parts_.aversions.advance();
  }

  void react(const TickEvents& tick_events) override {
    for (const DetourNews& news : tick_events.detours) {
      parts_.errands.hear(news);
      parts_.conversations.hear(news);
    }
    for (const auto& [npc, place] : services_.activities.strandings()) {
      if (Mind* mind = parts_.pool.find(npc)) parts_.aversions.find_no_way(*mind, place);
    }
    parts_.perception_index.advance();
    perception_.advance();
    words_.start_errands();
  }

  std::optional<behaviour::Value> answer(
      NpcId npc, const behaviour::WordInfo& word,
      std::span<const behaviour::Value> arguments) const override {
    const std::optional<behaviour::MindWord> own = behaviour::as_mind_word(word);
    return own ? std::optional(words_.answer(npc, *own, arguments)) : std::nullopt;
  }

  bool perform(NpcId npc, const behaviour::WordInfo& word,
               std::span<const behaviour::Value> arguments) override {
    const std::optional<behaviour::MindWord> own = behaviour::as_mind_word(word);
    return own && words_.perform(npc, word, arguments);
  }

  bool explain(proto::NpcId id, v1::Explanation& explanation) const override {
    const std::optional<NpcId> npc = services_.town.roster.slot_of(id);
    if (const Mind* mind = npc ? parts_.pool.find(*npc) : nullptr)
      explain_mind(parts_, *mind, explanation);
    return false;
  }

  void describe(NpcId npc, NpcRecord& record) const override {
    if (const Mind* mind = parts_.pool.find(npc)) record_mind(parts_, *mind, record);
  }

  void measure(std::vector<Metric>& measures) const override {
    const auto count = [&](std::string_view name, std::string_view help, std::uint64_t value,
                           Metric::Label label = {}) {
      measures.push_back({name, help, Metric::Kind::kCounter, static_cast<double>(value), label});
    };
    measures.push_back({"minds", "NPCs who have a mind", Metric::Kind::kGauge,
                        static_cast<double>(parts_.pool.living_count())});
    count("stimuli_total", "Stimuli that have happened", parts_.stimuli.emitted_count());
    count("stimuli_dropped_total", "Stimuli left out because too many were going on",
          parts_.stimuli.dropped_count());
    count("perceptions_total", "Times that an NPC has perceived a stimulus",
          parts_.stimuli.perceived_count());
    for (std::size_t index = 0; index < emotion::kEmotionNames.size(); ++index) {
      count("emotions_total", "Emotions that have begun", parts_.moods.stirred_count(index),
            {"emotion", emotion::kEmotionNames[index]});
    }
    count("errands_total", "Errands and reactions that have begun", parts_.errands.begun_count());
    count("conversations_total", "Conversations that have begun",
          parts_.conversations.held_count());
    count("tellings_total", "Memories that have been passed on", parts_.conversations.told_count());
  }

  void serialize(NpcId npc, StateStream& state) override {
    if (Mind* mind = parts_.pool.find(npc)) parts_.pool.serialize(*mind, state);
  }

  void serialize_shared(StateStream& state) override {
    parts_.pool.serialize_shared(state);
    parts_.perception_index.serialize_shared(state);
    parts_.aversions.serialize_shared(state);
    parts_.errands.serialize_shared(state);
    parts_.conversations.serialize_shared(state);
    parts_.stimuli.serialize_shared(state);
    words_.serialize_shared(state);
  }

  void carry_traveller(NpcId npc, StateStream& state) override {
    Mind* mind = state.reading() ? parts_.pool.add(npc) : parts_.pool.find(npc);
    if (mind == nullptr) return;
    if (state.reading()) parts_.perception_index.add(*mind);
    parts_.pool.serialize(*mind, state);
    parts_.aversions.carry_traveller(npc, state);
    parts_.errands.carry_traveller(npc, state);
  }

  bool is_tied(NpcId npc) const override {
    // An errand crosses a border with the mind, so one who has no mind finishes it first.
    return parts_.conversations.partner_of(npc) ||
           (!parts_.pool.holds(npc) && parts_.errands.is_running(npc));
  }

  void hear(const RemoteEvent& remote_event) override { parts_.stimuli.hear(remote_event); }

 private:
  void bring_up(Mind& mind) {
    for (const world::LessonId lesson : parts_.pool.character(mind).knows)
      parts_.memories.fix(mind, lesson_topic(lesson));
  }

  void inherit(Mind& mind, const Mind& old, const MindParts& former) {
    const world::Character& character = parts_.pool.character(mind);
    // A new seed changes nobody, but a designer who changes a role's traits wants to see them.
    const world::Character& old_character = former.pool.character(old);
    if (character.personality.traits == old_character.personality.traits &&
        character.personality_spread == old_character.personality_spread) {
      mind.personality = old.personality;
    }
    for (std::size_t motive = 0; motive < emotion::kMotiveCount && character.has(world::kMotives);
         ++motive) {
      mind.motives[motive] = character.motives[motive].drive.shifted(
          former.moods.level(old, static_cast<emotion::Motive>(motive)), 0);
    }
    if (character.has(world::kEmotion)) mind.feelings = old.feelings;
    mind.next_talk_tick = old.next_talk_tick;
    mind.company = old.company;
    mind.stirred_from = old.stirred_from;
    parts_.memories.inherit(mind, old, former.memories);
    // What it was born knowing and has since forgotten stays forgotten.
    for (const world::LessonId lesson : character.knows) {
      const auto was =
          world::find_named(former.pool.rules.lessons, parts_.pool.rules.lessons[lesson].name);
      if (!was || std::ranges::count(old_character.knows, *was) == 0)
        parts_.memories.fix(mind, lesson_topic(lesson));
    }
    if (const auto unfinished = former.errands.unfinished(old.npc)) {
      if (const auto errand = world::find_named(parts_.pool.rules.errands, unfinished->first)) {
        parts_.memories.fix(mind, mission_topic(*errand),
                            bytes_of(Mission{world::kNoPlace, unfinished->second}));
      }
    }
    parts_.aversions.review(mind);
    parts_.moods.show(mind);
  }

  bool meet(NpcId npc, proto::AvatarId avatar) {
    Mind* mind = parts_.pool.find(npc);
    if (mind == nullptr) return true;
    const memory::Subject player{kAboutPlayer, avatar};
    parts_.memories.greet(*mind, player);
    return !parts_.memories.avoids(*mind, player);
  }

  // Each thing that tells multiplies the odds, so a chance of 0 or 1 stays as it is.
  float willingness(NpcId npc, PlaceId stage, NpcId performer, float base) const {
    const Mind* mind = parts_.pool.find(npc);
    if (mind == nullptr) return base;
    if (parts_.memories.reason_to_avoid(*mind, stage) != nullptr) return 0;
    float doublings = 2 * (parts_.moods.level(*mind, emotion::kFun) - 0.5F);
    if (const auto felt = mind->feelings.strongest(parts_.pool.tick())) {
      doublings +=
          (parts_.pool.rules.emotions[felt->emotion].appraisal.when.is_pleasant() ? 2.0F : -4.0F) *
          felt->intensity;
    }
    if (performer != proto::kNoNpc) {
      const memory::Subject who{kAboutNpc, services_.town.roster.id_of(performer)};
      doublings += parts_.memories.familiarity(*mind, who) + 3 * parts_.memories.regard(*mind, who);
    }
    const float yes =
        base * mind->personality.factor(parts_.pool.rules.show_traits) * std::exp2(doublings);
    return yes / (yes + 1 - base);
  }

  const Services& services_;
  MindParts parts_;
  Perception perception_;
  TreeWords words_;
};

}  // namespace

std::unique_ptr<Module> make_minds(const Services& services) {
  return std::make_unique<Minds>(services);
}

}  // namespace townsfolk::sim
