#pragma once

#include <optional>
#include <vector>

#include "cognition/life/words.h"
#include "server/sim/behaviour/entity_actions.h"
#include "server/sim/modules/creatures/ecosystem.h"

namespace townsfolk::sim::creatures {

// The codes of the creatures' Effect::Custom. Thinking applies them.
enum class Command : std::uint8_t {
  kDieOfAge,
  kStarve,
  kGraze,
  kStrike,
  kMate,
  kGiveBirth,
  // The creature has started a behaviour.
  kShowBehaviour,
  // The text names an expression.
  kExpress,
  // The text describes the fault.
  kReportFault,
  // The text names a stimulus.
  kCauseStimulus,
  // The text names a word that needs a mind.
  kReportIgnoredWord,
};

struct FoodSighting {
  int tile = 0;
  float fullness = 0;
  // The tile is worth a move from the one that the creature is on.
  bool better = false;
};

// Gives the best of the creature's own tile and the tiles beside it that it perceives.
FoodSighting look_for_food(const Ecosystem& ecosystem, Slot slot);

// The actions and conditions that a creature's trees call. Each thread has its own, and it changes
// only the creature whose tree is being ticked.
class CreatureActions final : public EntityActions {
 public:
  explicit CreatureActions(Ecosystem& ecosystem)
      : EntityActions(ecosystem.town), ecosystem_(ecosystem) {}

  void act_for(Slot slot, std::vector<Effect>& effects) {
    slot_ = slot;
    effects_ = &effects;
  }
  void queue(Command command, std::string text = {}) {
    ask(Effect::Custom{static_cast<std::uint8_t>(command), std::move(text)});
  }

  behaviour::Status go(behaviour::MoveTarget goal, behaviour::Symbol place, float pace) override;
  behaviour::Status walk_status() override { return self().task_status; }
  void stop() override;
  int count_near(behaviour::Company company, float radius_m) override;
  behaviour::Value use(const behaviour::WordInfo& word,
                       std::span<const behaviour::Value> arguments) override;

 private:
  Creature& self() { return ecosystem_.creatures[slot_]; }
  Body& body() { return ecosystem_.bodies.of(slot_); }
  const world::Species& kind() const { return ecosystem_.species_of(slot_); }

  behaviour::Value use_mind_word(const behaviour::WordInfo& word,
                                 std::span<const behaviour::Value> arguments);
  behaviour::Status run_away(float metres, float pace);
  behaviour::Status perform(life::Verb verb, float pace);
  behaviour::Status begin(Task task, Aim aim, float pace);
  behaviour::Status go_to(glm::vec3 point, float pace, Task task = Task::kGoing);
  behaviour::Status chase(CreatureRef other, float pace);
  behaviour::Status wait_for(Command command);
  behaviour::Status seek_food(float pace);
  behaviour::Status eat();
  behaviour::Status seek_mate(float pace);
  behaviour::Status seek_site(float pace);

  Ecosystem& ecosystem_;
};

}  // namespace townsfolk::sim::creatures
