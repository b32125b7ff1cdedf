// Subjects by their names: for people to read, and to find them again after a reload.
#include <fmt/core.h>

#include <algorithm>

#include "server/sim/modules/minds/memories.h"

namespace townsfolk::sim {

std::string Memories::name_of(memory::Subject subject) const {
  switch (subject.sort) {
    case kAboutNpc: {
      const std::optional<NpcId> npc = town_.roster.slot_of(subject.id);
      std::string name = npc ? town_.roster.name_of(*npc) : "";
      // It may be in another district.
      if (!npc && town_.district && town_.world.is_living(subject.id))
        name = town_.world.name_of(subject.id);
      return name.empty() ? fmt::format("NPC {}", subject.id) : name;
    }
    case kAboutPlayer:
      return fmt::format("player {}", subject.id);
    case kAboutPlace:
      return town_.world.places[subject.id].name;
    case kAboutStimulus:
      return pool_.rules.stimuli[subject.id].name;
    case kAboutIncident:
      return pool_.rules.stimuli[stimulus_of_incident(subject)].name;
    case kAboutErrand:
      return pool_.rules.errands[subject.id].name;
    case kAboutLesson:
      return pool_.rules.lessons[subject.id].name;
    default:
      return "";
  }
}

std::optional<memory::Topic> Memories::translate(memory::Topic topic,
                                                 const Memories& previous) const {
  const memory::Subject subject = topic.subject;
  if (subject.sort == kAboutNpc || subject.sort == kAboutPlayer) return topic;
  const std::string name = previous.name_of(subject);
  std::optional<std::uint32_t> id;
  if (subject.sort == kAboutPlace) {
    const std::vector<world::Place>& places = town_.world.places;
    if (subject.id < places.size() && places[subject.id].name == name) return topic;
    const auto found = std::ranges::find(places, name, &world::Place::name);
    if (found != places.end()) id = found - places.begin();
  } else if (subject.sort == kAboutErrand) {
    id = world::find_named(pool_.rules.errands, name);
  } else if (subject.sort == kAboutLesson) {
    id = world::find_named(pool_.rules.lessons, name);
  } else if (const auto stimulus = world::find_named(pool_.rules.stimuli, name)) {
    id = subject.sort == kAboutStimulus ? std::uint32_t{*stimulus}
                                        : std::uint32_t{*stimulus} << 24 | (subject.id & 0xffffff);
  }
  if (!id) return std::nullopt;
  return memory::Topic{{subject.sort, *id}, topic.kind};
}

void Memories::inherit(Mind& mind, const Mind& former, const Memories& previous) const {
  if (!pool_.has(mind, world::kMemory)) return;
  mind.working = former.working;
  mind.working.rename_topics([&](memory::Topic topic) { return translate(topic, previous); });
  former.long_term.for_each([&](const memory::Cell& cell) {
    const std::optional<memory::Topic> topic = translate(cell.topic(), previous);
    if (!topic) return;
    memory::Content content = former.long_term.content(cell);
    if (cell.kind == memory::Kind::kMission) {
      auto mission = content_of<Mission>(former, cell);
      const auto place = mission.place == world::kNoPlace
                             ? std::nullopt
                             : translate(path_topic(mission.place), previous);
      mission.place = place ? place->subject.id : world::kNoPlace;
      std::ranges::copy(bytes_of(mission), content.bytes.begin());
    }
    mind.long_term.adopt(cell, *topic, content.span(), town_.elapsed_game_s(),
                         pool_.character(mind).store);
  });
}

}  // namespace townsfolk::sim
