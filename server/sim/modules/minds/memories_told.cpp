// Word of mouth.
#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "server/sim/modules/minds/memories.h"

namespace townsfolk::sim {
namespace {

constexpr std::size_t kToldPerTalkMax = 2;
constexpr std::array kKindsTold = {memory::Kind::kScene, memory::Kind::kPath};

}  // namespace

bool Memories::is_news(const Mind& mind, const memory::Cell& cell) const {
  const double now_s = town_.elapsed_game_s();
  return cell.forgotten_at_s() > now_s &&
         now_s - content_of<Report>(mind, cell).happened_s < pool_.rules.conversation.news_for_s;
}

bool Memories::has_news(const Mind& mind) const {
  bool any = false;
  for (const memory::Kind kind : kKindsTold) {
    mind.long_term.for_each_of(kind,
                               [&](const memory::Cell& cell) { any = any || is_news(mind, cell); });
  }
  return any;
}

int Memories::tell(Mind& teller, Mind& listener) const {
  if (!pool_.has(listener, world::kMemory)) return 0;
  std::vector<std::pair<float, memory::Topic>> news;
  for (const memory::Kind kind : kKindsTold) {
    teller.long_term.for_each_of(kind, [&](const memory::Cell& cell) {
      if (!is_news(teller, cell)) return;
      const float happened_s = content_of<Report>(teller, cell).happened_s;
      const memory::Cell* known = find(listener, cell.topic());
      if (known == nullptr || content_of<Report>(listener, *known).happened_s < happened_s) {
        news.emplace_back(happened_s, cell.topic());
      }
    });
  }
  std::ranges::stable_sort(news, std::greater(), [](const auto& item) { return item.first; });
  news.resize(std::min(news.size(), kToldPerTalkMax));
  for (const auto& [happened_s, topic] : news) pass_on(teller, listener, topic);
  return static_cast<int>(news.size());
}

void Memories::pass_on(Mind& teller, Mind& listener, memory::Topic topic) const {
  const memory::Cell& source = *bring_back(teller, topic, activate(teller, topic, 1).entered);
  auto report = content_of<Report>(teller, source);
  // A recall strengthens the teller's memory, but adds nothing to what it was told.
  const float told_strength =
      pool_.rules.conversation.fidelity *
      std::min(strength(teller, source), static_cast<float>(report.first_strength) / UINT16_MAX);
  report.first_strength = static_cast<std::uint16_t>(told_strength * UINT16_MAX);
  report.tellings = std::min(report.tellings + 1, UINT8_MAX);
  report.shunned = 0;

  if (const memory::Cell* known =
          bring_back(listener, topic, activate(listener, topic, 1).entered)) {
    report.shun_until(content_of<Report>(listener, *known).shunned_until_s());
    rewrite(listener, *known, bytes_of(report));
  } else {
    store(listener, topic, bytes_of(report), told_strength);
  }
  if (report.culprit != proto::kNoAvatar) {
    const memory::Subject culprit{kAboutPlayer, report.culprit};
    if (find(listener, person_topic(culprit)) == nullptr)
      store(listener, person_topic(culprit), bytes_of(Acquaintance{}), told_strength);
    const world::StimulusRule& deed = pool_.rules.stimuli[stimulus_of_incident(topic.subject)];
    shift_regard(listener, culprit, told_strength * regard_for_deed(deed, false));
  }
  if (!town_.recording) return;
  town_.note(listener.npc, "told",
             {{"by", static_cast<double>(teller.id)},
              {"about", name_of(topic.subject)},
              {"tellings", static_cast<double>(report.tellings)},
              {"strength", told_strength}});
}

}  // namespace townsfolk::sim
