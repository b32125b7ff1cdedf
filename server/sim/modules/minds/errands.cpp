#include "server/sim/modules/minds/errands.h"

#include <fmt/core.h>

#include <limits>
#include <vector>

#include "server/sim/activity/activities.h"

namespace townsfolk::sim {
namespace {

// A reaction starts afresh for an emotion that is this much stronger.
constexpr float kFreshShock = 0.2F;

}  // namespace

void Errands::note(const Mind& mind, std::string_view event, const Errand& pursuit,
                   std::string_view why) const {
  if (!services_.town.recording) return;
  std::vector<Note::Field> fields = {{"errand", pool_.rules.errands[pursuit.errand].name}};
  if (pursuit.place != world::kNoPlace)
    fields.emplace_back("place", services_.town.world.places[pursuit.place].name);
  if (!why.empty()) fields.emplace_back("cause", std::string(why));
  services_.town.note(mind.npc, event, std::move(fields));
}

std::optional<PlaceId> Errands::choose_place(const Mind& mind, world::DestinationId go) const {
  const Town& town = services_.town;
  const nav::GroundPoint from = town.position(mind.npc);
  const PlaceId nearest = town.roster.nearest_place(mind.npc, go, from);
  if (nearest == world::kNoPlace) return std::nullopt;
  if (memories_.reason_to_avoid(mind, nearest) == nullptr) return nearest;
  if (go == world::kHome) return std::nullopt;
  std::optional<PlaceId> best;
  float least_m = std::numeric_limits<float>::infinity();
  for (const PlaceId place : town.world.destinations[go].places) {
    const float distance_m =
        nav::distance_between(town.world.places[place].ground.position, from.position);
    if (distance_m >= least_m || memories_.reason_to_avoid(mind, place) != nullptr) continue;
    best = place;
    least_m = distance_m;
  }
  return best;
}

bool Errands::may_begin(const Mind& mind, const Errand& pursuit) const {
  const Borrower borrower = pursuit.borrower();
  const auto other = running_.find(mind.npc);
  if (other == running_.end() || services_.activities.borrower_of(mind.npc) != borrower) {
    return services_.activities.may_borrow(mind.npc, borrower);
  }
  const Errand& running = other->second;
  if (pursuit.cause == Cause::kEmotion && running.cause == Cause::kEmotion) {
    return pursuit.intensity >= running.intensity + kFreshShock;
  }
  return pursuit.cause > running.cause && pursuit.cause >= Cause::kEmotion;
}

bool Errands::begin(Mind& mind, Errand pursuit, std::string_view why) {
  if (!may_begin(mind, pursuit)) return false;
  Town& town = services_.town;
  const world::Errand& errand = pool_.rules.errands[pursuit.errand];
  if (pursuit.ticks == 0) pursuit.ticks = errand.ticks;
  if (errand.go && (pursuit.place == world::kNoPlace ||
                    memories_.reason_to_avoid(mind, pursuit.place) != nullptr)) {
    const std::optional<PlaceId> place = choose_place(mind, *errand.go);
    if (!place) return false;
    pursuit.place = *place;
  }
  if (const auto other = running_.find(mind.npc); other != running_.end())
    interrupt(mind, other->second);

  Detour detour{
      .borrower = pursuit.borrower(), .place = pursuit.place, .activity = errand.activity};
  if (pursuit.place == world::kNoPlace) {
    detour.status = fmt::format("{}, because of {}", errand.name, why);
    pursuit.end_tick = town.tick + pursuit.ticks;
  } else {
    detour.status = fmt::format("{} at {}, because of {}", errand.name,
                                town.world.places[pursuit.place].name, why);
    detour.goal = town.stations.entrance(pursuit.place, town.position(mind.npc), 1);
    detour.goal->pace = errand.pace;
  }
  services_.activities.borrow(mind.npc, std::move(detour));
  running_[mind.npc] = pursuit;
  ++begun_;
  note(mind, pursuit.cause == Cause::kMission ? "errand_resumed" : "errand_started", pursuit, why);
  return true;
}

void Errands::follow_urge(Mind& mind, emotion::Motive motive) {
  begin(mind, {Cause::kMotive, *pool_.character(mind).motives[motive].errand},
        emotion::kMotiveNames[motive]);
}

void Errands::follow_tree(Mind& mind, world::ErrandId errand) {
  begin(mind, {Cause::kTree, errand}, "its template");
}

void Errands::follow_lesson(Mind& mind, world::LessonId lesson) {
  const world::Lesson& rule = pool_.rules.lessons[lesson];
  if (begin(mind, {Cause::kLesson, rule.errand}, rule.name))
    memories_.fix(mind, lesson_topic(lesson));
}

void Errands::react(Mind& mind, Moods::Felt felt) {
  begin(mind,
        {.cause = Cause::kEmotion,
         .errand = *pool_.rules.emotions[felt.emotion].reaction,
         .intensity = felt.intensity},
        emotion::kEmotionNames[felt.emotion]);
}

void Errands::resume(Mind& mind) {
  std::optional<memory::Topic> topic;
  mind.long_term.for_each_of(memory::Kind::kMission,
                             [&](const memory::Cell& cell) { topic = cell.topic(); });
  const memory::Cell* cell = topic ? memories_.find(mind, *topic) : nullptr;
  if (cell == nullptr) return;
  const auto mission = content_of<Mission>(mind, *cell);
  const Errand pursuit{Cause::kMission, static_cast<world::ErrandId>(cell->subject_id),
                       mission.place, mission.ticks_left};
  if (!may_begin(mind, pursuit)) return;
  // If there is nowhere left to do it, it gives up.
  mind.long_term.remove(*cell);
  begin(mind, pursuit, "an errand left undone");
}

std::uint32_t Errands::ticks_left(const Errand& pursuit) const {
  return pursuit.end_tick == 0 ? pursuit.ticks
                               : std::max<proto::Tick>(1, pursuit.end_tick - services_.town.tick);
}

void Errands::interrupt(Mind& mind, const Errand& pursuit) {
  if (pursuit.cause == Cause::kEmotion) return;
  if (pool_.holds(mind.npc)) {
    memories_.fix(mind, mission_topic(pursuit.errand),
                  bytes_of(Mission{pursuit.place, ticks_left(pursuit)}));
  }
  note(mind, "errand_interrupted", pursuit);
}

std::optional<std::pair<std::string, std::uint32_t>> Errands::unfinished(NpcId npc) const {
  const auto found = running_.find(npc);
  if (found == running_.end() || found->second.cause == Cause::kEmotion) return std::nullopt;
  return std::pair(pool_.rules.errands[found->second.errand].name, ticks_left(found->second));
}

void Errands::finish(Mind& mind, const Errand& pursuit) {
  for (std::size_t motive = 0; motive < emotion::kMotiveCount && pool_.holds(mind.npc); ++motive) {
    if (pool_.character(mind).motives[motive].errand == pursuit.errand)
      moods_.shift(mind, static_cast<emotion::Motive>(motive), -1);
  }
  note(mind, "errand_done", pursuit);
  services_.activities.give_back(mind.npc, pursuit.borrower());
}

// News may be of an earlier pursuit, so each is checked against how things stand.
void Errands::hear(const DetourNews& news) {
  const auto found = running_.find(news.npc);
  if (found == running_.end() || found->second.borrower() != news.borrower) return;
  Mind& mind = pool_.find_or_blank(news.npc);
  const Errand pursuit = found->second;
  if (services_.activities.borrower_of(news.npc) != news.borrower) {
    running_.erase(found);
    return interrupt(mind, pursuit);
  }
  if (pursuit.end_tick != 0 || services_.town.crowd.state(news.npc) != nav::MoveState::kStanding)
    return;
  if (news.kind == DetourNews::Kind::kArrived)
    found->second.end_tick = services_.town.tick + pursuit.ticks;
  if (news.kind != DetourNews::Kind::kNoWay) return;
  running_.erase(found);
  if (pool_.holds(news.npc)) on_no_way(mind, pursuit.place);
  services_.activities.give_back(news.npc, news.borrower);
}

void Errands::advance() {
  for (auto entry = running_.begin(); entry != running_.end();) {
    if (entry->second.end_tick == 0 || entry->second.end_tick > services_.town.tick) {
      ++entry;
    } else {
      finish(pool_.find_or_blank(entry->first), entry->second);
      entry = running_.erase(entry);
    }
  }
}

void Errands::serialize_shared(StateStream& state) {
  state.fields(running_);
  for (const auto& [npc, pursuit] : running_) check_what_was_read(npc, state);
}

void Errands::carry_traveller(NpcId npc, StateStream& state) {
  if (!state.value(running_.contains(npc))) return;
  state.fields(running_[npc]);
  check_what_was_read(npc, state);
}

void Errands::check_what_was_read(NpcId npc, const StateStream& state) const {
  const Errand& pursuit = running_.at(npc);
  const bool has_somewhere = pursuit.place == world::kNoPlace
                                 ? pursuit.end_tick != 0
                                 : pursuit.place < services_.town.world.places.size();
  state.require(services_.town.roster.is_living(npc) && pursuit.cause <= Cause::kLesson &&
                    pursuit.errand < pool_.rules.errands.size() && has_somewhere &&
                    pursuit.end_tick >= 0 && pursuit.intensity >= 0,
                "an errand");
}

}  // namespace townsfolk::sim
