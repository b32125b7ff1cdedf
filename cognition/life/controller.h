#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// Chooses which behaviour a creature follows, and whether it stays in its habitat.
namespace townsfolk::life {

// Each behaviour has priority over those before it. Saves hold the numbers of these values.
enum class Behaviour : std::uint8_t {
  kWander,
  kSchool,
  kCourt,
  kGuard,
  kFeed,
  kMigrate,
  kSpawn,
  kFlee
};
inline constexpr std::array<std::string_view, 8> kBehaviourNames = {
    "wander", "school", "court", "guard", "feed", "migrate", "spawn", "flee"};

// A creature starts to flee at this fear.
inline constexpr float kFleeFear = 0.5F;
// A creature stops fleeing under this fear.
inline constexpr float kCalmFear = 0.2F;
inline constexpr float kHungryAppetite = 0.5F;
// A behaviour whose cause still holds lasts at least this long, unless the creature must flee.
inline constexpr float kCommitmentS = 3;

// The inputs to the choice of a behaviour.
struct Urges {
  float fear = 0;
  float appetite = 0;
  bool in_meal = false;
  bool may_mate = false;
  bool brood_due = false;
  bool has_brood_to_guard = false;
  // It wants to leave its habitat, by its own choice or for a designer's goal.
  bool leaving = false;
  // It is on a link, and so has to go on to its end.
  bool under_way = false;
  bool schools = false;
};

// `followed_s` is the real time for which the creature has followed `current`.
Behaviour arbitrate(const Urges& urges, Behaviour current, float followed_s);

// Saves hold the numbers of these values.
enum class HabitatChoice : std::uint8_t { kPlenty, kBalance, kShortOfFood, kThreatened };
inline constexpr std::array<std::string_view, 4> kHabitatChoiceNames = {
    "plenty", "balance", "short_of_food", "threatened"};

// `food` and `danger` are what the creature has lately perceived, from 0 to 1.
HabitatChoice judge_habitat(float food, float danger, float warning_line, float threat_line);
constexpr bool leaves(HabitatChoice choice) { return choice >= HabitatChoice::kShortOfFood; }

}  // namespace townsfolk::life
