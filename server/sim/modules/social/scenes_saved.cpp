// Saves and loads the scenes that are being played, and the requests for them.
#include <algorithm>

#include "server/sim/modules/social/scenes.h"

namespace townsfolk::sim {

void Scenes::save_request(const Request& request, saved::Tasks::Task& task, SnapshotWriter& writer,
                          const ActivityStacks& /*kinds*/) {
  saved::SceneRequest& out = *task.mutable_scene_request();
  out.set_scene(writer.name(writer.index().world.scenes[request.scene].name));
  for (const Person partner : request.partners) save_person(partner, *out.add_partners());
  if (request.result) out.set_result(*request.result);
}

std::optional<Scenes::Request> Scenes::load_request(const saved::SceneRequest& in,
                                                    const SnapshotReader& reader) const {
  const std::optional<std::uint32_t> scene = reader.find_in(town_.world.scenes, in.scene());
  if (!scene) return std::nullopt;
  Request request{*scene};
  for (const saved::Someone& saved : in.partners()) {
    reader.require(std::ranges::count(request.partners, load_person(saved)) == 0, "a partner");
    request.partners.push_back(load_person(saved));
  }
  reader.require(!request.partners.empty(), "a partner");
  if (in.has_result()) request.result = in.result();
  return request;
}

bool Scenes::save(Slot npc, saved::Cast& out, SnapshotWriter& writer) const {
  const auto found = casts_.find(npc);
  if (found == casts_.end()) return false;
  const Cast& cast = found->second;
  const world::SceneRule& scene = town_.world.scenes[cast.scene];
  const auto name_of_kind = [&](ActivityId kind) {
    return writer.name(activities_.stacks().kind(kind).name);
  };
  out.set_scene(writer.name(scene.name));
  out.set_place(writer.place(cast.place));
  for (const Player& player : cast.players) {
    saved::Cast::Player& written = *out.add_players();
    save_person(player.who, *written.mutable_who());
    if (player.part != kNoPart) written.set_part(writer.name(scene.parts[player.part].name));
    if (player.call) written.set_call(name_of_kind(*player.call));
    written.set_is_ready(player.is_ready);
    written.set_is_done(player.is_done);
  }
  if (cast.started) out.set_started_tick(*cast.started);
  out.set_deadline_tick(cast.deadline);
  out.set_step(cast.step);
  if (cast.asker) out.set_asker(name_of_kind(*cast.asker));
  return true;
}

void Scenes::load(Slot npc, const saved::Cast& in, const SnapshotReader& reader) {
  const ActivityStacks& kinds = activities_.stacks();
  const std::optional<std::uint32_t> scene = reader.find_in(town_.world.scenes, in.scene());
  Cast cast{.scene = scene.value_or(0), .place = reader.place(in.place())};
  bool is_whole = scene && (in.place() == 0 || (cast.place != world::kNoPlace &&
                                                town_.world.kind_of(cast.place).service));
  for (const saved::Cast::Player& saved : in.players()) {
    Player player{
        .who = load_person(saved.who()), .is_ready = saved.is_ready(), .is_done = saved.is_done()};
    reader.require(player.who && !has(player.who) &&
                       std::ranges::count(cast.players, player.who, &Player::who) == 0,
                   "a player");
    if (scene && saved.part() != 0) {
      player.part =
          reader.find_in(town_.world.scenes[*scene].parts, saved.part()).value_or(kNoPart);
    }
    if (saved.call() != 0) player.call = kinds.find_kind(reader.name(saved.call()));
    reader.require(!player.call || (kinds.kind(*player.call).is_call && player.who.is_npc()),
                   "a call");
    reader.require(!player.is_ready || player.call, "a player");
    is_whole = is_whole && (saved.part() == 0 || player.part != kNoPart);
    cast.players.push_back(player);
  }
  reader.require(cast.players.size() >= 2 && cast.players[0].who == person_of(town_, npc),
                 "a cast");
  if (in.has_started_tick()) cast.started = reader.tick(in.started_tick());
  cast.deadline = reader.tick(in.deadline_tick());
  cast.step = reader.within<std::uint32_t>(in.step(), 0, world::kSceneStepsMax, "a step");
  if (in.has_asker()) cast.asker = kinds.find_kind(reader.name(in.asker()));
  if (is_whole) add(npc, std::move(cast));
}

// A part that an edit has changed would start again, while the others are further on.
void Scenes::mend(std::span<const Slot> npcs) {
  for (const Slot npc : npcs) {
    const auto found = casts_.find(npc);
    if (found == casts_.end()) continue;
    const Cast& cast = found->second;
    for (const Player& player : cast.players) {
      const std::optional<Slot> other = slot_of(town_, player.who);
      const bool has_restarted = cast.started && other && player.part != kNoPart &&
                                 town_.entities.doing(*other).activity_start != cast.started;
      if (has_restarted) abort(player.who);
    }
    marked_.insert(npc);
  }
  requests_.mend(npcs, [&](Holder holder, Request& request) {
    if (!has(person_of(town_, holder.npc)) && !follows_.has(holder))
      request.result = request.result.value_or(false);
    return activities_.waits_for_handler(holder);
  });
}

bool Scenes::owns(Holder call) const {
  const auto first = cast_of_.find(person_of(town_, call.npc));
  return first != cast_of_.end() &&
         std::ranges::find(casts_.at(first->second).players, first->first, &Player::who)->call ==
             call.activity;
}

}  // namespace townsfolk::sim
