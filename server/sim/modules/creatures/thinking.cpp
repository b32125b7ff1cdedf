#include "server/sim/modules/creatures/thinking.h"

#include "aoi/prefetch.h"
#include "server/sim/modules/creatures/breeding.h"
#include "server/sim/modules/creatures/feeding.h"

namespace townsfolk::sim::creatures {

Thinking::Thinking(Ecosystem& ecosystem, int threads)
    : ecosystem_(ecosystem), town_(ecosystem.town) {
  for (int i = 0; i < threads; ++i) brains_.emplace_back(ecosystem);
  for (const world::Species& species : town_.world.life->species) {
    for (const behaviour::Invocation& each : species.templates) {
      writes_town_values_ |= town_.world.program.code().trees[each.tree].writes_shared;
    }
  }
}

void Thinking::run() {
  constexpr std::size_t kChunkCreatures = 256;
  ecosystem_.alarms.take_due(town_.tick, due_);
  next_thoughts_.resize(due_.size());
  const auto fetch = [&](Slot slot) {
    const auto* bytes = reinterpret_cast<const char*>(&ecosystem_.creatures[slot]);
    for (std::size_t line = 0; line < sizeof(Creature); line += 64) aoi::prefetch(bytes + line);
    aoi::prefetch(&ecosystem_.bodies.of(slot).position);
    aoi::prefetch(&ecosystem_.bodies.of(slot).aim);
  };
  // Trees that write the town's values must tick one at a time.
  const std::size_t chunk_creatures = writes_town_values_ ? due_.size() + 1 : kChunkCreatures;
  effects_.run<Slot>(due_, chunk_creatures, [&](std::span<const Slot> chunk, auto& effects) {
    Brain& brain = brains_[worker_index()];
    proto::Tick* next = &next_thoughts_[chunk.data() - due_.data()];
    for_each_fetched(chunk, fetch, [&](Slot slot) { *next++ = brain.think(slot, effects); });
  });
  for (std::size_t i = 0; i < due_.size(); ++i) ecosystem_.alarms.set(due_[i], next_thoughts_[i]);
  // An earlier effect may have killed the creature. Its slot then has kNoNpc or a newborn's id.
  const proto::NpcId first_newborn = town_.roster.next_id();
  effects_.for_each_result([&](const Effect& effect) {
    if (ecosystem_.creatures[effect.npc].id < first_newborn) apply(effect);
  });
}

void Thinking::stop_tree(Slot slot) {
  std::vector<Effect> effects;
  brains_.front().stop_tree(slot, effects);
  for (const Effect& effect : effects) apply(effect);
}

void Thinking::apply(const Effect& effect) {
  if (const auto* custom = std::get_if<Effect::Custom>(&effect.what)) {
    apply(effect.npc, static_cast<Command>(custom->code), custom->text);
  } else if (const auto* log = std::get_if<Effect::Log>(&effect.what)) {
    note(effect.npc, "logged", "message", log->message);
  } else if (const auto* play = std::get_if<Effect::Play>(&effect.what)) {
    town_.entities.set_animation(effect.npc, play->animation);
  } else {
    const auto& announce = std::get<Effect::Announce>(effect.what);
    town_.replicator.announce(effect.npc, announce.kind, proto::kNoAvatar, announce.text);
  }
}

void Thinking::apply(Slot slot, Command command, const std::string& text) {
  Entities& entities = town_.entities;
  switch (command) {
    case Command::kDieOfAge:
      return die(slot, LossCause::kOldAge);
    case Command::kStarve:
      return die(slot, LossCause::kStarved);
    case Command::kGraze:
      return graze(ecosystem_, slot);
    case Command::kStrike:
      return answer(slot, strike(ecosystem_, slot));
    case Command::kMate:
      return answer(slot, mate(ecosystem_, slot));
    case Command::kGiveBirth:
      return answer(slot, give_birth(ecosystem_, slot));
    case Command::kShowBehaviour:
      entities.set_activity(slot, world::activity_id(ecosystem_.template_of(slot).tree),
                            town_.tick);
      entities.set_feeling(slot, {});
      return note(slot, "behaviour_started", "behaviour",
                  life::kBehaviourNames.at(static_cast<int>(ecosystem_.creatures[slot].behaviour)));
    case Command::kExpress: {
      const std::vector<std::string>& known = town_.world.expressions;
      const auto found = std::ranges::find(known, text);
      const proto::NameId expression = found == known.end() ? 0 : found - known.begin();
      return entities.set_feeling(slot, {.expression = expression});
    }
    case Command::kReportFault:
      ++ecosystem_.tree_faults;
      entities.set_activity(slot, 0, town_.tick);
      ecosystem_.trees.warn_of_creature_fault(text);
      return note(slot, "tree_failed", "message", text);
    case Command::kCauseStimulus:
      return town_.hooks.creature_caused_stimulus(slot, text);
    case Command::kReportIgnoredWord:
      return note(slot, "word_ignored", "word", text);
  }
}

void Thinking::answer(Slot slot, bool succeeded) {
  if (ecosystem_.creatures[slot].task != Task::kAsked) return;
  ecosystem_.end_task(slot, succeeded ? behaviour::Status::kSuccess : behaviour::Status::kFailure);
}

void Thinking::die(Slot slot, LossCause cause) {
  note(slot, "died", "cause", kLossCauseNames.at(static_cast<int>(cause)));
  ecosystem_.remove(slot, cause);
}

void Thinking::note(Slot slot, std::string_view event, std::string_view key,
                    std::string_view text) {
  if (town_.recording) town_.note(slot, event, {{key, std::string(text)}});
}

}  // namespace townsfolk::sim::creatures
