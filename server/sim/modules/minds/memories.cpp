#include "server/sim/modules/minds/memories.h"

#include <algorithm>

namespace townsfolk::sim {
namespace {

// At the default rate this lasts a day and a half, where a full memory lasts five.
constexpr float kGreetedStrength = 0.85F;
constexpr float kShunnedForMinS = 3600;
// The conscientious forget more slowly.
constexpr emotion::TraitWeights kForgetfulTraits{0, -1, 0, 0, 0};

}  // namespace

float regard_for_deed(const world::StimulusRule& deed, bool done_to_it) {
  const emotion::Situation& situation = deed.situation;
  const float worth =
      situation.praiseworthiness != 0 ? situation.praiseworthiness : situation.desirability;
  return worth * (done_to_it ? 0.6F : 0.35F);
}

const memory::Cell* Memories::find(const Mind& mind, memory::Topic topic) const {
  const memory::Cell* cell = mind.long_term.find(topic);
  return cell != nullptr && cell->forgotten_at_s() > town_.elapsed_game_s() ? cell : nullptr;
}

float Memories::strength(const Mind& mind, const memory::Cell& cell) const {
  return pool_.character(mind).store.forgetting.strength(cell.trace, town_.elapsed_game_s());
}

bool Memories::is_in_mind(const Mind& mind, memory::Topic topic) const {
  return mind.working.holds(topic, memory::Stage::kShort, pool_.tick(), rules_.stages);
}

memory::WorkingMemory::Step Memories::activate(Mind& mind, memory::Topic topic,
                                               std::uint32_t times) const {
  if (!pool_.has(mind, world::kMemory)) return {};
  return mind.working.activate(topic, times, pool_.tick(), rules_.stages);
}

const memory::Cell* Memories::bring_back(Mind& mind, memory::Topic topic, bool entered) const {
  const memory::Cell* cell = find(mind, topic);
  if (cell != nullptr && entered) {
    mind.long_term.recall(*cell, town_.elapsed_game_s(), pool_.character(mind).store);
  }
  return cell;
}

// Or else a busy street would push out everything that matters more.
void Memories::limit_acquaintances(Mind& mind) const {
  std::uint32_t count = 0;
  mind.long_term.for_each_of(memory::Kind::kEntity, [&](const memory::Cell& cell) {
    count += cell.subject_sort == kAboutNpc ? 1 : 0;
  });
  if (count < pool_.character(mind).store.cells_max / 2) return;
  const memory::Cell* weakest = nullptr;
  float least = 2;
  mind.long_term.for_each_of(memory::Kind::kEntity, [&](const memory::Cell& cell) {
    const float now = cell.subject_sort == kAboutNpc ? strength(mind, cell) : least;
    if (now >= least) return;
    least = now;
    weakest = &cell;
  });
  mind.long_term.remove(*weakest);
}

float Memories::forgetting_rate_per_s(const Mind& mind, memory::Kind kind) const {
  return pool_.character(mind).forgetfulness * mind.personality.factor(kForgetfulTraits) *
         rules_.rates_per_h[static_cast<std::size_t>(kind)] / 3600;
}

const memory::Cell* Memories::store(Mind& mind, memory::Topic topic,
                                    std::span<const std::byte> content,
                                    float first_strength) const {
  const world::Character& character = pool_.character(mind);
  if (!character.has(world::kMemory)) return nullptr;
  if (topic.subject.sort == kAboutNpc && mind.long_term.find(topic) == nullptr)
    limit_acquaintances(mind);
  const double now_s = town_.elapsed_game_s();
  return mind.long_term.store(topic, content,
                              {now_s, first_strength, forgetting_rate_per_s(mind, topic.kind)},
                              now_s, character.store);
}

void Memories::rewrite(Mind& mind, const memory::Cell& cell,
                       std::span<const std::byte> content) const {
  mind.long_term.rewrite(cell, content, town_.elapsed_game_s(), pool_.character(mind).store);
}

bool Memories::fix(Mind& mind, memory::Topic topic, std::span<const std::byte> content) const {
  const memory::WorkingMemory::Step step = activate(mind, topic, rules_.stages.activations);
  if (const memory::Cell* cell = bring_back(mind, topic, step.entered)) {
    rewrite(mind, *cell, content);
    return false;
  }
  return store(mind, topic, content, 1) != nullptr;
}

void Memories::take_in(Mind& mind, memory::Subject who, memory::WorkingMemory::Step step) const {
  if (!step.entered && !step.ripe) return;
  const memory::Cell* cell = bring_back(mind, person_topic(who), step.entered);
  if (!step.ripe) return;
  if (cell == nullptr) {
    store(mind, person_topic(who), bytes_of(Acquaintance{}), 1);
  } else if (cell->recalls == 0 && cell->trace.strength < 1) {
    const memory::Content content = mind.long_term.content(*cell);
    store(mind, person_topic(who), content.span(), 1);
  } else if (town_.elapsed_game_s() - cell->trace.recalled_at >=
             rules_.stages.short_ticks * town_.game_s_per_tick) {
    // Or else two who are together all day, and never out of mind, would stay ghosts.
    bring_back(mind, person_topic(who), true);
  }
}

void Memories::perceive(Mind& mind, memory::Subject who, bool attended) const {
  if (attended) mind.company = who;
  if (!pool_.has(mind, world::kMemory)) return;
  take_in(mind, who,
          mind.working.perceive(person_topic(who), attended, pool_.tick(), rules_.stages));
}

void Memories::deal_with(Mind& mind, memory::Subject who) const {
  mind.company = who;
  take_in(mind, who, activate(mind, person_topic(who), rules_.stages.activations));
}

void Memories::greet(Mind& mind, memory::Subject who) const {
  mind.company = who;
  take_in(mind, who, activate(mind, person_topic(who), 1));
  if (find(mind, person_topic(who)) == nullptr)
    store(mind, person_topic(who), bytes_of(Acquaintance{}), kGreetedStrength);
}

void Memories::shift_regard(Mind& mind, memory::Subject who, float by) const {
  const memory::Cell* cell = find(mind, person_topic(who));
  if (cell == nullptr) return;
  const Acquaintance changed{std::clamp(regard(mind, who) + by, -1.0F, 1.0F)};
  memory::Content content = mind.long_term.content(*cell);
  std::ranges::copy(bytes_of(changed), content.bytes.begin());
  rewrite(mind, *cell, content.span());
}

void Memories::keep_words(Mind& mind, memory::Subject who, std::string_view words) const {
  const memory::Cell* cell = find(mind, person_topic(who));
  if (cell == nullptr || words.empty()) return;
  std::size_t size = std::min(words.size(), memory::kContentBytesMax - sizeof(Acquaintance));
  // It must not end within a character.
  while (size > 0 && size < words.size() && (words[size] & 0xc0) == 0x80) --size;
  memory::Content content = mind.long_term.content(*cell);
  std::ranges::copy(std::as_bytes(std::span(words).first(size)),
                    content.bytes.begin() + sizeof(Acquaintance));
  content.size = sizeof(Acquaintance) + size;
  rewrite(mind, *cell, content.span());
}

std::string Memories::words_of(const Mind& mind, const memory::Cell& cell) const {
  const memory::Content content = mind.long_term.content(cell);
  const std::span<const std::byte> text = content.span().subspan(sizeof(Acquaintance));
  return {reinterpret_cast<const char*>(text.data()), text.size()};
}

float Memories::familiarity(const Mind& mind, memory::Subject who) const {
  const memory::Cell* cell = find(mind, person_topic(who));
  if (cell == nullptr) return 0;
  const auto recalls = static_cast<float>(cell->recalls);
  return strength(mind, *cell) * recalls / (recalls + 1);
}

float Memories::regard(const Mind& mind, memory::Subject who) const {
  const memory::Cell* cell = find(mind, person_topic(who));
  return cell == nullptr ? 0 : content_of<Acquaintance>(mind, *cell).regard;
}

void Memories::notice(Mind& mind, world::StimulusId stimulus) const {
  activate(mind, stimulus_topic(stimulus), 1);
}

void Memories::on_applied(Mind& mind, memory::Topic topic, Report report, bool vivid) const {
  const memory::WorkingMemory::Step step =
      activate(mind, topic, vivid ? rules_.stages.activations : 1);
  if (const memory::Cell* cell = bring_back(mind, topic, step.entered)) {
    report.shun_until(
        std::max(report.shunned_until_s(), content_of<Report>(mind, *cell).shunned_until_s()));
    rewrite(mind, *cell, bytes_of(report));
  } else if (step.ripe) {
    store(mind, topic, bytes_of(report), 1);
  }
}

double Memories::end_of_shunning_s(const Mind& mind, float fear) const {
  const float lifetime_s = pool_.character(mind).store.forgetting.lifetime(
      {.strength = fear, .rate = forgetting_rate_per_s(mind, memory::Kind::kScene)});
  return town_.elapsed_game_s() + std::max(lifetime_s, kShunnedForMinS);
}

bool Memories::is_shunned(const Mind& mind, const memory::Cell& scene) const {
  return town_.elapsed_game_s() <
         std::min(scene.forgotten_at_s(), content_of<Report>(mind, scene).shunned_until_s());
}

const memory::Cell* Memories::reason_to_avoid(const Mind& mind, PlaceId place) const {
  const memory::Cell* reason = find(mind, path_topic(place));
  const glm::vec2 centre = nav::xz(town_.world.places[place].ground.position);
  const float within_m = town_.world.kind_of(place).radius_m + rules_.shun_m;
  mind.long_term.for_each_of(memory::Kind::kScene, [&](const memory::Cell& cell) {
    if (!is_shunned(mind, cell)) return;
    const auto report = content_of<Report>(mind, cell);
    if (nav::xz_length(glm::vec2(report.x, report.z) - centre) <= within_m) reason = &cell;
  });
  return reason;
}

bool Memories::avoids_any_place(const Mind& mind) const {
  bool any = false;
  mind.long_term.for_each_of(memory::Kind::kPath, [&](const memory::Cell&) { any = true; });
  mind.long_term.for_each_of(
      memory::Kind::kScene, [&](const memory::Cell& cell) { any = any || is_shunned(mind, cell); });
  return any;
}

}  // namespace townsfolk::sim
