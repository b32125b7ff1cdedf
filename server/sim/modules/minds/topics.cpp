#include "server/sim/modules/minds/topics.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace townsfolk::sim {
namespace {

constexpr double kHalfHourS = 1800;
constexpr float kSquareM = 8;
// An incident's id holds its stimulus, and then the column and the row of its square.
constexpr int kSquareBits = 12;
constexpr std::uint32_t kLastSquare = (1U << kSquareBits) - 1;

std::string npc_name(const Town& town, proto::NpcId id) {
  const std::optional<Slot> npc = town.roster.slot_of(id);
  std::string name = npc ? town.roster.name_of(*npc) : "";
  // The NPC may be in another district.
  if (!npc && town.district && town.world.is_living(id)) name = town.world.name_of(id);
  return name.empty() ? fmt::format("NPC {}", id) : name;
}

}  // namespace

double Report::shunned_until_s() const {
  if (shunned_half_hours == 0) return 0;
  if (shunned_half_hours == kUntilForgotten) return std::numeric_limits<double>::infinity();
  return (std::floor(happened_s / kHalfHourS) + shunned_half_hours) * kHalfHourS;
}

void Report::shun_until(double until_s) {
  const double half_hours = std::ceil(until_s / kHalfHourS) - std::floor(happened_s / kHalfHourS);
  shunned_half_hours =
      static_cast<std::uint8_t>(std::clamp<double>(half_hours, 0, kUntilForgotten));
}

memory::Content person_content(float regard, std::string_view words) {
  std::size_t size = std::min(words.size(), memory::kContentBytesMax - sizeof(Acquaintance));
  while (size > 0 && size < words.size() && (words[size] & 0xc0) == 0x80) --size;
  memory::Content content{.size = sizeof(Acquaintance) + size};
  const auto after = std::ranges::copy(bytes_of(Acquaintance{regard}), content.bytes.begin()).out;
  std::ranges::copy(std::as_bytes(std::span(words).first(size)), after);
  return content;
}

std::string_view words_in(const memory::Content& content) {
  const std::span<const std::byte> text = content.span().subspan(sizeof(Acquaintance));
  return {reinterpret_cast<const char*>(text.data()), text.size()};
}

memory::Topic incident_topic(world::StimulusId id, glm::vec2 at) {
  const auto square = [](float metres) {
    return static_cast<std::uint32_t>(
        std::clamp<float>((metres + nav::kLevelExtentMaxM) / kSquareM, 0, kLastSquare));
  };
  return {{kAboutIncident,
           (std::uint32_t{id} << kSquareBits | square(at.x)) << kSquareBits | square(at.y)},
          memory::Kind::kScene};
}

glm::vec2 position_of_incident(memory::Subject incident) {
  const glm::vec2 square(incident.id >> kSquareBits & kLastSquare, incident.id & kLastSquare);
  return (square + 0.5F) * kSquareM - nav::kLevelExtentMaxM;
}

std::string subject_name(const Town& town, memory::Subject subject) {
  const world::MindRules& rules = *town.world.minds;
  switch (subject.sort) {
    case kAboutNpc:
      return npc_name(town, subject.id);
    case kAboutPlayer:
      return fmt::format("player {}", subject.id);
    case kAboutPlace:
      return town.world.places[subject.id].name;
    case kAboutStimulus:
      return rules.stimuli[subject.id].name;
    case kAboutIncident:
      return rules.stimuli[stimulus_of_incident(subject)].name;
    case kAboutErrand:
      return rules.errands[subject.id].name;
    case kAboutLesson:
      return rules.lessons[subject.id].name;
    default:
      return "";
  }
}

}  // namespace townsfolk::sim
