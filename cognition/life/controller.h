#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The high-level controller: which behaviour a creature follows, and whether it stays where it is.
namespace townsfolk::life {

// The free ones come first, and each outranks those before it.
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

// A creature flees from this fear on, until it is under the second.
inline constexpr float kFleeFear = 0.5F;
inline constexpr float kCalmFear = 0.2F;
inline constexpr float kHungryAppetite = 0.5F;
// A behaviour whose cause still holds gives way no sooner than this, except to flight.
inline constexpr float kCommitmentS = 3;

// What pulls at a creature.
struct Urges {
  float fear = 0;
  float appetite = 0;
  bool in_meal = false;
  bool may_mate = false;
  bool brood_due = false;
  bool has_brood_to_guard = false;
  // By its own choice, or for a designer's goal.
  bool leaving = false;
  // It is on a link, and so has to go on to its end.
  bool under_way = false;
  bool schools = false;
};

// `held_s` is the real time for which it has followed `current`.
Behaviour arbitrate(const Urges& urges, Behaviour current, float held_s);

enum class HabitatChoice : std::uint8_t { kPlenty, kBalance, kShortOfFood, kThreatened };
inline constexpr std::array<std::string_view, 4> kHabitatChoiceNames = {
    "plenty", "balance", "short_of_food", "threatened"};

// `food` and `danger` are what it has lately perceived, from 0 to 1.
HabitatChoice judge_habitat(float food, float danger, float warning_line, float threat_line);
constexpr bool leaves(HabitatChoice choice) { return choice >= HabitatChoice::kShortOfFood; }

}  // namespace townsfolk::life
