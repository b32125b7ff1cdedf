#include "tests/minds/mind_scene.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <utility>

namespace townsfolk::sim {

void Parties::write_into(v1::EmitStimulus& order) const {
  if (by_avatar) order.set_by_avatar_id(*by_avatar);
  if (by_npc) order.set_by_npc_id(*by_npc);
  if (to_npc) order.set_to_npc_id(*to_npc);
}

MindScene::MindScene(std::shared_ptr<const world::World> loaded, Options options)
    : Scene(loaded, std::move(options)), rules(std::move(loaded)) {
  on_tick = [this](const proto::Changes& changes) {
    events.insert(events.end(), changes.npc_events.begin(), changes.npc_events.end());
    for (const proto::DoingChange& change : changes.doings) doings[change.npc] = change.doing;
  };
}

void MindScene::run_s(double seconds) { run_ticks(std::llround(seconds * proto::kTicksPerSecond)); }

std::string MindScene::give(const std::function<void(v1::Order&)>& fill) {
  v1::Order message;
  fill(message);
  return order(message).detail;
}

void MindScene::emit(const std::string& stimulus, float x, float z, const Parties& parties) {
  const std::string refusal = give([&](v1::Order& message) {
    v1::EmitStimulus& fields = *message.mutable_emit_stimulus();
    fields.set_name(stimulus);
    fields.mutable_position()->set_x(x);
    fields.mutable_position()->set_z(z);
    parties.write_into(fields);
  });
  EXPECT_EQ(refusal, "");
}

void MindScene::hold(proto::NpcId npc, float seconds) {
  const std::string refusal = give([&](v1::Order& message) {
    message.mutable_hold_npc()->set_npc_id(npc);
    message.mutable_hold_npc()->set_lease_s(seconds);
  });
  EXPECT_EQ(refusal, "");
}

void MindScene::place_player(proto::AvatarId avatar, float x, float z) {
  tick({proto::PlaceAvatar{.avatar = avatar, .position = {x, 0, z}, .view_range_m = 50}});
}

v1::MindView mind_in(const Simulation& town, proto::NpcId npc) {
  v1::Explanation explanation;
  town.explain_modules(npc, explanation);
  return explanation.mind();
}

std::vector<std::string> decisions_in(const Simulation& town, proto::NpcId npc) {
  std::vector<std::string> texts;
  for (const Explanation::Decision& decision : town.explain(npc).decisions)
    texts.push_back(decision.text);
  return texts;
}

float MindScene::feeling(proto::NpcId npc, const std::string& emotion) const {
  const v1::MindView view = mind(npc);
  for (const auto& felt : view.emotions()) {
    if (felt.name() == emotion) return felt.level();
  }
  return 0;
}

float strength_in(const v1::MindView& mind, const std::string& about) {
  for (const auto& memory : mind.memories()) {
    if (memory.stage() == "long" && memory.about().starts_with(about)) return memory.strength();
  }
  return 0;
}

float MindScene::distance_m(proto::NpcId npc, float x, float z) const {
  const glm::vec3 at = position(npc).value();
  return std::hypot(at.x - x, at.z - z);
}

std::vector<Scene::NoteEntry> MindScene::notes_of(proto::NpcId npc, std::string_view event) const {
  std::vector<NoteEntry> own = notes(event);
  std::erase_if(own, [&](const NoteEntry& note) { return note.id != npc; });
  return own;
}

std::string open_world(const std::string& rest, const std::string& day_length) {
  return fmt::format("clock: {{start: '08:00', day_length: {}}}\nmap: {{size: [120, 80]}}\n{}{}",
                     day_length,
                     rest.find("\ntemplates:") == std::string::npos
                         ? "templates: {stand: [go: post, face: 0, rest]}\n"
                         : "",
                     rest);
}

}  // namespace townsfolk::sim
