#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/slot.h"
#include "server/nav/crowd/crowd_types.h"
#include "server/sim/places/reservations.h"
#include "server/world/rules/world.h"

namespace townsfolk::sim {

// The priorities of the built-in kinds of activity. A module may use any number between 0 and
// kHoldPriority, since the game must always be able to hold an NPC.
inline constexpr int kGreetingPriority = 5;
inline constexpr int kAvoidancePriority = 10;
inline constexpr int kConversationPriority = 20;
inline constexpr int kErrandPriority = 30;
inline constexpr int kStreetEventPriority = 39;
inline constexpr int kShowPriority = 40;
inline constexpr int kOverridePriority = 45;
inline constexpr int kPlayerTalkPriority = 50;
inline constexpr int kReactionPriority = 60;
inline constexpr int kAbsencePriority = 65;
inline constexpr int kHoldPriority = 70;
// A call takes the first of these that is above the activity which it is a part of.
inline constexpr std::array kCallPriorities = {41, 42, 43, 46, 47, 48};

// How an NPC gets to the place of an activity.
enum class Travel : std::uint8_t { kOnFoot, kAtOnce };

// What the owner of an activity hears. Events come after each order and at the end of the decide
// and react phases, so none waits from one tick to the next. An activity that its owner has ended
// or replaced sends no more.
enum class ActivityEvent : std::uint8_t {
  // The NPC has reached the activity's place or goal for the first time, and the template starts.
  kArrived,
  // No way leads there. The NPC stands until the owner ends or replaces the activity.
  kNoWay,
  // An activity of higher priority has covered this one.
  kSuspended,
  // The NPC does again what it did when it was suspended. If it had arrived, it is back there.
  kResumed,
  // The activity has ended because the row changed, the calendar jumped, or the NPC left the town.
  kEnded,
};

// A reason to take an NPC from its schedule. A module declares each of its own.
struct ActivityKind {
  // Which NPCs it may take from their schedules.
  enum class Interrupts : std::uint8_t {
    // Those out of doors whose row is interruptible, and who do not sleep, perform or hurry.
    kFree,
    // Those out of doors who do not sleep or perform.
    kAwake,
    kOutdoors,
    kAnyone,
  };

  // Saves hold this name.
  std::string_view name;
  // It suspends the activities of lower priority. No two kinds should have the same.
  int priority = 0;
  Interrupts interrupts = Interrupts::kFree;
  // An overlay, such as a greeting, does not move the body, and neither suspends nor is suspended.
  bool is_overlay = false;
  bool ends_with_row = false;
  bool survives_calendar_jump = false;
  // If false, the NPC stays in its district until the activity ends.
  bool crosses_borders = true;
  // A row that ends meanwhile is not missed. `explain` gives the activity's `status` as its reason.
  bool replaces_day = false;
  // The NPC goes indoors at the activity's place, and takes no room there or for its rows. Its
  // other activities end.
  bool leaves_town = false;
  // It is a part of the activity just below it, such as a scene, and ends with that.
  bool is_call = false;
  std::function<void(Slot, ActivityEvent)> on_event;
};

// What an NPC does for the owner: it walks, if there is anywhere to go, and then runs the template,
// if there is one. Its rows go on changing meanwhile.
struct Activity {
  // The place at which the template acts. The NPC reserves room there, or waits for room.
  world::PlaceId place = world::kNoPlace;
  // If left out, it is the place's entrance. With no place either, the NPC stops where it stands.
  std::optional<nav::WalkGoal> goal;
  std::optional<behaviour::Invocation> tree;
  // What `explain` says that the NPC is doing, such as "talking with Mei".
  std::string status;
  // Why, for the NPC's decisions in `explain`, such as "fear of the bang". With no cause, the
  // start is no decision.
  std::string cause;
  // If set, the NPC takes this numbered slot of the place, which must be free, in place of room.
  // The slot is its goal, and `status` follows "at" or "on the way to".
  std::optional<std::uint16_t> slot;
};

}  // namespace townsfolk::sim
