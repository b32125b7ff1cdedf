#pragma once

#include <optional>
#include <vector>

#include "cognition/behaviour/host.h"
#include "cognition/behaviour/mind_words.h"
#include "cognition/life/words.h"
#include "server/sim/modules/creatures/deed.h"
#include "server/sim/modules/creatures/wildlife.h"

namespace townsfolk::sim::fauna {

struct FoodSighting {
  int tile = 0;
  float fullness = 0;
  // It is worth the move from the tile that the creature is on.
  bool better = false;
};

// The best of the tile that it is on, and of those beside it that it perceives.
FoodSighting look_for_food(const Wildlife& wildlife, Slot slot);

// The actions and conditions that a creature's trees call. Each thread has its own, and it changes
// only the creature whose tree is being ticked.
class Instincts final : public behaviour::Host {
 public:
  explicit Instincts(Wildlife& wildlife) : life_(wildlife) {}

  void act_for(Slot slot, std::vector<Deed>& deeds) {
    slot_ = slot;
    deeds_ = &deeds;
  }
  void ask(Deed::Kind kind, std::string text = {});

  behaviour::Status go(behaviour::Goal goal, behaviour::Symbol place, float pace) override;
  behaviour::Status walk_status() override { return self().task_status; }
  void stop() override;
  void play(behaviour::Symbol animation) override;
  void say(behaviour::Symbol line) override;
  void log(behaviour::Symbol message) override;
  behaviour::DayTimes day_times() override;
  int count_near(behaviour::Company company, float radius_m) override;
  behaviour::Value use(const behaviour::WordInfo& word,
                       std::span<const behaviour::Value> arguments) override;
  behaviour::Value call(behaviour::Symbol method, const behaviour::Value& owner,
                        std::span<behaviour::Value> arguments) override;

 private:
  Creature& self() { return life_.creatures[slot_]; }
  Body& body() { return life_.bodies.of(slot_); }
  const world::Species& kind() const { return life_.kind_of(slot_); }

  behaviour::Value use_mind_word(const behaviour::WordInfo& word,
                                 std::span<const behaviour::Value> arguments);
  void express(std::string_view expression);
  behaviour::Status run_away(float metres, float pace);
  behaviour::Status perform(life::Verb verb, float pace);
  behaviour::Status begin(Task task, Aim aim, float pace);
  behaviour::Status head_for(glm::vec3 point, float pace, Task task = Task::kGoing);
  behaviour::Status chase(Acquaintance other, float pace);
  behaviour::Status ask_for(Deed::Kind deed);
  behaviour::Status seek_food(float pace);
  behaviour::Status eat();
  behaviour::Status seek_mate(float pace);
  behaviour::Status seek_site(float pace);

  Wildlife& life_;
  Slot slot_ = 0;
  std::vector<Deed>* deeds_ = nullptr;
};

}  // namespace townsfolk::sim::fauna
