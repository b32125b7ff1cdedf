#include "tests/fuzz/targets/parts.h"

#include <cmath>
#include <stdexcept>

#include "cognition/learning/policy_file.h"
#include "cognition/learning/trainer.h"
#include "server/world/rules/goal_rules.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::fuzz {

void promise(bool holds, std::string_view what) {
  if (!holds) throw std::logic_error("broken promise: " + std::string(what));
}

const test::ScratchFolder& scratch() {
  static const auto folder = [] {
    auto made = std::make_unique<test::ScratchFolder>();
    using Copy = std::filesystem::copy_options;
    for (const auto& example : std::filesystem::directory_iterator("examples")) {
      copy(example.path(), made->path(), Copy::recursive | Copy::skip_existing);
    }
    return made;
  }();
  return *folder;
}

world::LoadResult load_untrained(const std::filesystem::path& file) {
  world::LoadResult loaded = world::load_world(file, {.policy = {.wanted = false}});
  if (!loaded.world || !loaded.world->goals) return loaded;
  const learning::Trainer trainer(loaded.world->goals->rules, 1);
  const auto policy = scratch().write("untrained.policy", encode_policy(trainer.policy()));
  loaded = world::load_world(file, {.policy = {.file = policy}});
  promise(loaded.world != nullptr, "a fresh policy suits its rules: " + loaded.diagnostics.text());
  return loaded;
}

std::shared_ptr<const world::World> world_of_every_faculty() {
  static const world::LoadResult loaded = load_untrained("tests/fuzz/seeds/worlds/faculties.yaml");
  promise(loaded.world != nullptr, loaded.diagnostics.text());
  return loaded.world;
}

void live_in(std::shared_ptr<const world::World> world, int ticks) {
  const glm::vec3 middle = (world->mesh->bounds().low + world->mesh->bounds().high) / 2.0F;
  sim::Simulation town(std::move(world), {.threads = 1, .record_trace = true});
  proto::PlaceAvatar player;
  player.avatar = 1;
  player.position = middle;
  town.tick({player});
  for (int tick = 1; tick < ticks; ++tick) town.tick();
  question(town);
}

void question(const sim::Simulation& town) {
  for (const proto::TrueNpc& npc : town.truth()) {
    promise(std::isfinite(npc.position.x + npc.position.y + npc.position.z), "NPCs are somewhere");
  }
  v1::Census census;
  town.take_census(census);
  if (const auto first = town.find_npc("0")) {
    v1::Explanation explanation;
    town.explain(*first);
    town.explain_modules(*first, explanation);
  }
  town.state_hash();
}

}  // namespace townsfolk::fuzz
