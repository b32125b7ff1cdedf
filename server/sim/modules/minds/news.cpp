#include "server/sim/modules/minds/news.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace townsfolk::sim {
namespace {

constexpr std::size_t kToldPerTalkMax = 2;
constexpr std::array kKindsTold = {memory::Kind::kScene, memory::Kind::kPath};

}  // namespace

// Gives false if the NPC has no memory of the topic. A new report never shortens its shunning.
bool News::update_known(Mind& mind, memory::Topic topic, Memories::Activation activation,
                        Report report) const {
  const memory::MemoryCell* known = memories_.recall(mind, topic, activation);
  if (known == nullptr) return false;
  report.shun_until(
      std::max(report.shunned_until_s(), content_of<Report>(mind, *known).shunned_until_s()));
  memories_.rewrite(mind, *known, bytes_of(report));
  return true;
}

void News::witness(Mind& mind, world::StimulusId stimulus, Report report, bool vivid) const {
  const memory::Topic topic = incident_topic(stimulus, {report.x, report.z});
  const Memories::Activation activation =
      vivid ? memories_.rehearse(mind, topic) : memories_.activate(mind, topic);
  if (!update_known(mind, topic, activation, report) && activation.rehearsed)
    memories_.store(mind, topic, bytes_of(report), 1);
}

bool News::is_worth_telling(const Mind& mind, const memory::MemoryCell& cell) const {
  const double now_s = pool_.town.elapsed_game_s();
  return memories_.holds(mind, cell) &&
         now_s - content_of<Report>(mind, cell).happened_s < pool_.rules.conversation.news_for_s;
}

bool News::has_any(const Mind& mind) const {
  return std::ranges::any_of(kKindsTold, [&](memory::Kind kind) {
    return std::ranges::any_of(mind.long_term.of_kind(kind), [&](const memory::MemoryCell& cell) {
      return is_worth_telling(mind, cell);
    });
  });
}

int News::tell(Mind& teller, Mind& listener) const {
  if (!pool_.has(listener, world::kMemory)) return 0;
  std::vector<std::pair<float, memory::Topic>> news;
  for (const memory::Kind kind : kKindsTold) {
    for (const memory::MemoryCell& cell : teller.long_term.of_kind(kind)) {
      if (!is_worth_telling(teller, cell)) continue;
      const float happened_s = content_of<Report>(teller, cell).happened_s;
      const memory::MemoryCell* known = memories_.find(listener, cell.topic());
      if (known == nullptr || content_of<Report>(listener, *known).happened_s < happened_s) {
        news.emplace_back(happened_s, cell.topic());
      }
    }
  }
  std::ranges::stable_sort(news, std::greater(), [](const auto& item) { return item.first; });
  news.resize(std::min(news.size(), kToldPerTalkMax));
  for (const auto& [happened_s, topic] : news) pass_on(teller, listener, topic);
  return static_cast<int>(news.size());
}

void News::pass_on(Mind& teller, Mind& listener, memory::Topic topic) const {
  const memory::MemoryCell* source =
      memories_.recall(teller, topic, memories_.activate(teller, topic));
  if (source == nullptr) return;
  auto report = content_of<Report>(teller, *source);
  // A recall strengthens the teller's memory, but adds nothing to what it was told.
  const float told_strength = pool_.rules.conversation.fidelity *
                              std::min(memories_.strength(teller, *source),
                                       static_cast<float>(report.first_strength) / UINT16_MAX);
  report.first_strength = static_cast<std::uint16_t>(told_strength * UINT16_MAX);
  report.tellings = std::min(report.tellings + 1, UINT8_MAX);
  report.shunned_half_hours = 0;
  if (!update_known(listener, topic, memories_.activate(listener, topic), report))
    memories_.store(listener, topic, bytes_of(report), told_strength);

  if (report.culprit != proto::kNoAvatar) {
    const memory::Subject culprit{kAboutPlayer, report.culprit};
    const world::StimulusRule& deed = pool_.rules.stimuli[stimulus_of_incident(topic.subject)];
    acquaintances_.introduce(listener, culprit, told_strength);
    acquaintances_.change_regard(listener, culprit, told_strength * regard_for_deed(deed, false));
  }
  Town& town = pool_.town;
  if (!town.recording) return;
  town.note(listener.npc, "told",
            {{"by", static_cast<double>(teller.id)},
             {"about", subject_name(town, topic.subject)},
             {"tellings", static_cast<double>(report.tellings)},
             {"strength", told_strength}});
}

}  // namespace townsfolk::sim
