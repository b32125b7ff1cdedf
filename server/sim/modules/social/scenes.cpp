#include "server/sim/modules/social/scenes.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "server/sim/town/people.h"

namespace townsfolk::sim {
namespace {

// The one who asks for a scene comes this near before the others take notice.
constexpr float kHailM = 4;
// Those who are further from the second player walk up to it.
constexpr float kTalkingM = 1.7F;
constexpr proto::Tick kMeetingTicksMax = proto::Tick{60} * proto::kTicksPerSecond;
constexpr proto::Tick kSceneTicksMax = proto::Tick{600} * proto::kTicksPerSecond;

}  // namespace

Scenes::Scenes(const Services& services, Follows& follows)
    : town_(services.town),
      agenda_(services.agenda),
      trees_(services.trees),
      activities_(services.activities),
      follows_(follows),
      requests_(town_, activities_, "scene_requests", save_request,
                [this](Holder, const saved::Tasks::Task& task, const SnapshotReader& reader) {
                  return load_request(task.scene_request(), reader);
                }) {
  const auto mark_holder = [this](Holder holder) {
    if (!casts_.empty()) mark(person_of(town_, holder.npc));
  };
  activities_.suspending.connect(mark_holder);
  activities_.stopped.connect(mark_holder);
  activities_.call_event.connect(
      [mark_holder](Holder holder, ActivityEvent) { mark_holder(holder); });
  activities_.resumed.connect([this](Holder holder) { requests_.mark(holder.npc); });
  trees_.finished.connect([this](Slot npc, bool succeeded) {
    Player* player = find_player(npc);
    if (player == nullptr) return;
    player->is_done = true;
    if (!succeeded) casts_.at(cast_of_.at(player->who)).outcome = Outcome::kFailed;
    mark(player->who);
  });
  town_.hooks.leaving.connect([this](Slot npc) {
    const auto first = cast_of_.find(person_of(town_, npc));
    if (first != cast_of_.end()) end(first->second, Outcome::kAborted);
  });
  town_.hooks.decide.connect([this] {
    for (auto due = deadlines_.begin(); due != deadlines_.end() && due->first <= town_.tick;
         ++due) {
      marked_.insert(due->second);
    }
  });
  town_.hooks.entered.connect([this](std::span<const Slot> npcs, Entry entry) {
    if (needs_mending(entry)) mend(npcs);
  });
  town_.hooks.find_partner.connect([this](Slot npc, Person& partner) {
    if (const Person found = partner_of(person_of(town_, npc))) partner = found;
  });
  town_.hooks.find_ties.connect([this](Slot npc, Ties& ties) {
    if (has(person_of(town_, npc))) ties.may_leave = false;
  });
  town_.hooks.metrics.connect(std::bind_front(&Scenes::add_metrics, this));
  town_.hooks.check_invariants.connect([this] {
    for (const auto& [first, cast] : casts_) {
      for (const Player& player : cast.players) {
        check(!player.call || activities_.top(slot_of(town_, player.who).value()) == player.call,
              "each player of a scene is playing it");
      }
    }
  });
  town_.sections.add("scenes")
      .npcs<saved::Cast>(std::bind_front(&Scenes::save, this), std::bind_front(&Scenes::load, this))
      .among([this] {
        std::vector<Slot> npcs;
        npcs.reserve(casts_.size());
        for (const auto& [first, cast] : casts_) npcs.push_back(first);
        std::ranges::sort(npcs);
        return npcs;
      });
}

bool Scenes::request(Slot npc, std::uint32_t scene, std::vector<Person> partners) {
  const Person own = person_of(town_, npc);
  const auto can_play = [&](Person other) {
    return other != own && is_free(other) && std::ranges::count(partners, other) == 1;
  };
  const std::size_t parts = town_.world.scenes[scene].parts.size();
  if (has(own) || partners.size() + 1 != std::max<std::size_t>(parts, 2) ||
      !std::ranges::all_of(partners, can_play)) {
    return false;
  }
  follows_.start(npc, {.who = partners.front(), .within_m = kHailM, .ends_on_arrival = true});
  requests_.add(requests_.top(npc), {scene, std::move(partners)});
  return true;
}

bool Scenes::is_free(Person person) const {
  if (has(person) || !locate(town_, person)) return false;
  const std::optional<Slot> npc = slot_of(town_, person);
  if (!npc) return person.is_avatar();
  const world::Row& row = agenda_.row(*npc);
  return activities_.top(*npc) == ActivityId::kSchedule && row.interruptible && !row.sleeps &&
         !activities_.is_performing(*npc) && !(row.arrive_by && !activities_.has_arrived(*npc)) &&
         trees_.walk_handler->least_priority(*npc) <= kShowPriority;
}

bool Scenes::end_approach(Slot npc, bool reached) {
  const Request* request = requests_.find_top(npc);
  if (request == nullptr) return false;
  const auto can_play = std::bind_front(&Scenes::is_free, this);
  if (!reached || !activities_.next_call(npc) || has(person_of(town_, npc)) ||
      !std::ranges::all_of(request->partners, can_play)) {
    drop_request(npc);
    trees_.end_walk(npc, false);
    return true;
  }
  Cast cast{
      .scene = request->scene, .players = {{person_of(town_, npc)}}, .asker = activities_.top(npc)};
  for (const Person partner : request->partners) cast.players.push_back({partner});
  assign_parts(cast);
  begin(npc, std::move(cast), true);
  return true;
}

// One whose role is the name of a part plays that. The other parts are given out in order.
void Scenes::assign_parts(Cast& cast) const {
  const std::vector<world::SceneRule::Part>& parts = town_.world.scenes[cast.scene].parts;
  for (const bool by_role : {true, false}) {
    for (Player& player : cast.players) {
      const std::optional<Slot> npc = slot_of(town_, player.who);
      const std::string role = npc ? town_.world.roles[town_.entities.role(*npc)] : "player";
      for (std::uint32_t part = 0; part < parts.size() && player.part == kNoPart; ++part) {
        if (by_role && parts[part].name != role) continue;
        if (std::ranges::count(cast.players, part, &Player::part) == 0) player.part = part;
      }
    }
  }
}

void Scenes::serve(PlaceId place, Slot keeper, Person customer) {
  const world::ServiceRule& service = town_.world.kind_of(place).service.value();
  Cast cast{service.scene, place, {{person_of(town_, keeper)}, {customer}}};
  const std::vector<world::SceneRule::Part>& parts = town_.world.scenes[service.scene].parts;
  for (std::uint32_t part = 0; part < parts.size(); ++part) {
    cast.players[parts[part].name == "keeper" ? 0 : 1].part = part;
  }
  begin(keeper, std::move(cast), service.at_seats);
}

void Scenes::add(Slot first, Cast cast) {
  for (const Player& player : cast.players) cast_of_[player.who] = first;
  deadlines_.emplace(cast.deadline, first);
  casts_[first] = std::move(cast);
}

void Scenes::begin(Slot first, Cast fresh, bool walks) {
  fresh.deadline = town_.tick + kMeetingTicksMax;
  add(first, std::move(fresh));
  Cast& cast = casts_.at(first);
  marked_.insert(first);
  const Person host = cast.players[1].who;
  const std::optional<Slot> host_npc = slot_of(town_, host);
  const glm::vec3 spot = locate(town_, host).value().position;
  const auto must_walk = [&](const Player& player) {
    return player.who.is_npc() &&
           glm::distance(locate(town_, player.who).value().position, spot) > kTalkingM;
  };
  if (!walks || std::ranges::none_of(cast.players, must_walk)) return play(first, cast);
  const nav::GroundPoint ground = host_npc ? town_.position(*host_npc) : town_.nearest_ground(spot);
  for (Player& player : cast.players) {
    const std::optional<Slot> npc = slot_of(town_, player.who);
    // One who sits goes on with what it does until the others are there.
    if (!npc || (player.who == host && town_.crowd.is_seated(*npc))) continue;
    Activity meeting{.status = fmt::format("meeting {} for the scene {}",
                                           name_of(town_, partner_of(player.who)),
                                           town_.world.scenes[cast.scene].name)};
    if (must_walk(player)) meeting.goal = {ground, 0.6F * kTalkingM, kTalkingM};
    player.call = activities_.next_call(*npc);
    activities_.start(*npc, player.call.value(), std::move(meeting));
  }
}

void Scenes::set_deadline(Slot first, Cast& cast, proto::Tick tick) {
  deadlines_.erase({std::exchange(cast.deadline, tick), first});
  deadlines_.emplace(tick, first);
}

void Scenes::play(Slot first, Cast& cast) {
  const world::SceneRule& scene = town_.world.scenes[cast.scene];
  cast.started = town_.tick;
  set_deadline(first, cast, town_.tick + kSceneTicksMax);
  glm::vec3 middle{};
  for (const Player& player : cast.players) middle += locate(town_, player.who).value().position;
  middle /= static_cast<float>(cast.players.size());
  for (Player& player : cast.players) {
    const std::optional<Slot> npc = slot_of(town_, player.who);
    player.is_done = !npc || player.part == kNoPart;
    if (!npc) continue;
    const Person partner = partner_of(player.who);
    Activity part{
        .status = fmt::format("playing the scene {} with {}", scene.name, name_of(town_, partner))};
    if (player.part != kNoPart) part.tree = {scene.parts[player.part].tree};
    const proto::NameId animation = town_.entities.doing(*npc).animation;
    if (!player.call) player.call = activities_.next_call(*npc);
    activities_.start(*npc, player.call.value(), std::move(part));
    if (town_.crowd.is_seated(*npc)) town_.entities.set_animation(*npc, animation);
    town_.crowd.face(*npc, nav::xz(middle - town_.crowd.coordinates(*npc)));
    town_.mark_attention_changed(*npc);
    if (partner.is_avatar())
      town_.replicator.announce(*npc, proto::NpcEvent::Kind::kCue, partner.id, "scene_started");
  }
  note(cast, std::nullopt);
}

Scenes::Player* Scenes::find_player(Slot npc) {
  const auto first = cast_of_.find(person_of(town_, npc));
  if (first == cast_of_.end()) return nullptr;
  Cast& cast = casts_.at(first->second);
  Player& player = *std::ranges::find(cast.players, first->first, &Player::who);
  return cast.started && player.call == activities_.top(npc) ? &player : nullptr;
}

bool Scenes::finish_step(Slot npc) {
  Player* player = find_player(npc);
  if (player == nullptr) return false;
  player->is_ready = true;
  mark(player->who);
  return true;
}

bool Scenes::leads(Slot npc) const {
  return requests_.find_top(npc) != nullptr || has(person_of(town_, npc));
}

void Scenes::mark(Person person) {
  if (const auto first = cast_of_.find(person); first != cast_of_.end())
    marked_.insert(first->second);
}

void Scenes::abort(Person person) {
  const auto first = cast_of_.find(person);
  if (first == cast_of_.end()) return;
  casts_.at(first->second).outcome = Outcome::kAborted;
  marked_.insert(first->second);
}

bool Scenes::settle() {
  const bool has_work = !marked_.empty();
  while (!marked_.empty()) review(marked_.extract(marked_.begin()).value());
  const bool had_requests = requests_.review_marked([&](Holder holder, const Request& request) {
    if (!request.result || requests_.top(holder.npc) != holder ||
        activities_.step(holder.npc) != Step::kActive)
      return;
    trees_.end_walk(holder.npc, *request.result);
    requests_.erase(holder);
  });
  return has_work || had_requests;
}

bool Scenes::can_go_on(const Cast& cast, const Player& player) const {
  if (!locate(town_, player.who)) return false;
  const std::optional<Slot> npc = slot_of(town_, player.who);
  if (!npc) return player.who.is_avatar();
  if (!player.call)
    return !cast.started && town_.crowd.is_seated(*npc) && activities_.next_call(*npc);
  return activities_.top(*npc) == player.call && activities_.step(*npc) != Step::kStranded;
}

void Scenes::review(Slot first) {
  const auto found = casts_.find(first);
  if (found == casts_.end()) return;
  Cast& cast = found->second;
  if (cast.outcome) return end(first, *cast.outcome);
  const auto goes_on = [&](const Player& player) { return can_go_on(cast, player); };
  if (town_.tick >= cast.deadline || !std::ranges::all_of(cast.players, goes_on)) {
    return end(first, Outcome::kAborted);
  }
  if (!cast.started) {
    const auto is_there = [&](const Player& player) {
      return !player.call || activities_.step(slot_of(town_, player.who).value()) == Step::kActive;
    };
    if (!std::ranges::all_of(cast.players, is_there)) return;
    play(first, cast);
  }
  if (!std::ranges::all_of(cast.players,
                           [](const Player& each) { return each.is_ready || each.is_done; }))
    return;
  if (++cast.step >= town_.world.scenes[cast.scene].steps ||
      std::ranges::all_of(cast.players, &Player::is_done)) {
    return end(first, Outcome::kCompleted);
  }
  // All wake in one tick, so the first effects of a step happen together or not at all.
  for (Player& player : cast.players) {
    if (std::exchange(player.is_ready, false))
      trees_.end_walk(slot_of(town_, player.who).value(), true);
  }
}

void Scenes::note(const Cast& cast, std::optional<bool> completed) {
  if (!town_.recording) return;
  const world::SceneRule& scene = town_.world.scenes[cast.scene];
  for (const Player& player : cast.players) {
    const Person partner = partner_of(player.who);
    std::vector<Note::Field> fields = {
        {"scene", scene.name},
        {"part", player.part == kNoPart ? "" : scene.parts[player.part].name},
        {partner.is_avatar() ? "with_avatar" : "with", static_cast<double>(partner.id)}};
    if (completed) fields.push_back({"completed", *completed});
    if (cast.place != world::kNoPlace)
      fields.push_back({"place", town_.world.places[cast.place].name});
    note_of(town_, player.who, completed ? "scene_ended" : "scene_started", std::move(fields));
  }
}

void Scenes::end(Slot first, Outcome outcome) {
  if (const Cast& ending = casts_.at(first); ending.started)
    note(ending, outcome == Outcome::kCompleted);
  const Cast cast = std::move(casts_.extract(first).mapped());
  ++ended_counts_.at(static_cast<std::size_t>(outcome));
  deadlines_.erase({cast.deadline, first});
  for (const Player& player : cast.players) cast_of_.erase(player.who);
  if (Request* request = cast.asker ? requests_.find({first, *cast.asker}) : nullptr) {
    request->result = outcome == Outcome::kCompleted;
    requests_.mark(first);
  }
  const Person second = cast.players[1].who;
  if (second.is_avatar() && cast.started) {
    town_.replicator.announce(first, proto::NpcEvent::Kind::kCue, second.id,
                              outcome == Outcome::kCompleted ? "scene_completed" : "scene_aborted");
  }
  for (const Player& player : cast.players) {
    const std::optional<Slot> npc = slot_of(town_, player.who);
    if (!npc || !player.call) continue;
    town_.mark_attention_changed(*npc);
    if (npc == first && cast.asker) {
      activities_.end_in_place(*npc, *player.call);
    } else {
      activities_.end(*npc, *player.call);
    }
  }
  if (cast.place != world::kNoPlace) service_ended(cast.place, second, outcome);
}

Person Scenes::partner_of(Person person) const {
  const auto first = cast_of_.find(person);
  if (first == cast_of_.end()) return {};
  const std::vector<Player>& players = casts_.at(first->second).players;
  return players[players[0].who == person ? 1 : 0].who;
}

void Scenes::add_metrics(std::vector<Metric>& metrics) const {
  constexpr std::array kOutcomes = {"completed", "failed", "aborted"};
  if (town_.world.scenes.empty()) return;
  metrics.push_back({"scenes", "Scenes that are being played, or whose players are meeting.",
                     Metric::Kind::kGauge, static_cast<double>(casts_.size())});
  for (std::size_t outcome = 0; outcome < kOutcomes.size(); ++outcome) {
    metrics.push_back({"scenes_total",
                       "Scenes that have ended.",
                       Metric::Kind::kCounter,
                       static_cast<double>(ended_counts_.at(outcome)),
                       {"outcome", kOutcomes.at(outcome)}});
  }
}

}  // namespace townsfolk::sim
