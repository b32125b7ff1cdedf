#pragma once

#include <cstdint>
#include <span>

#include "cognition/behaviour/value.h"

namespace townsfolk::behaviour {

struct WordInfo;

enum class MoveTarget : std::uint8_t {
  kSpot,      // A random spot in the row's place.
  kPost,      // The NPC's own spot there, or the slot that it holds.
  kWaypoint,  // The next point of the place's route; a random spot if it has none.
  kHome,
  kNamedPlace,
  // In place of kPost, where another tree runs `sleep`: the NPC sleeps where that tree has led it.
  kBed,
};

// In the order of date_words().
enum class DatePart : std::uint8_t { kDay, kWeekday, kSeason, kWeather };

// A write that adds to the value can be merged with others that were made at the same time.
enum class Write : std::uint8_t { kSet, kIncrement };

enum class Facing : std::uint8_t { kPlace, kPlayer, kRandom, kDegrees };

enum class Company : std::uint8_t { kPlayers, kNpcs };

// Seconds since midnight.
struct DayTimes {
  double now_s = 0;
  double sunrise_s = 0;
  double sunset_s = 0;
};

// How leaves reach the town, on behalf of the NPC whose tree is being ticked. The defaults are
// those of a world with nothing else in it.
class Host {
 public:
  virtual ~Host() = default;

  // Runner::tick_all says which NPC the calls that follow are for.
  virtual void select(std::uint64_t /*npc*/) {}
  // The permanent id of Instance::npc, which keys its random numbers.
  virtual std::uint64_t id_of(std::uint64_t npc) const { return npc; }

  // Starts a walk, at `pace` times the NPC's own speed. After kRunning the tree sleeps until
  // Signal::kArrival, and then asks `walk_status`. `place` is set for MoveTarget::kNamedPlace.
  virtual Status go(MoveTarget /*goal*/, Symbol /*place*/, float /*pace*/) {
    return Status::kFailure;
  }
  // kRunning on the way, kSuccess once there, kFailure if there is no way there.
  virtual Status walk_status() { return Status::kFailure; }
  // The walk was aborted.
  virtual void stop() {}
  // Gives false if there is nothing of that kind to face.
  virtual bool face(Facing /*facing*/, float /*degrees*/) { return false; }
  virtual bool face_person(Symbol /*who*/) { return false; }
  virtual void play(Symbol /*animation*/) {}
  virtual void play_all(std::span<const std::uint64_t> npcs, Symbol animation) {
    for (const std::uint64_t npc : npcs) {
      select(npc);
      play(animation);
    }
  }
  virtual void say(Symbol /*line*/) {}
  virtual DayTimes day_times() { return {}; }
  // The day is a number, and the other parts are texts.
  virtual Value date(DatePart /*part*/) { return {}; }
  // Whether the weekday, season, weather or occasion with that name is on.
  virtual bool is_on(Symbol /*name*/) { return false; }

  // Asks for a free slot at the row's place. After kRunning the tree asks again on the next tick.
  virtual Status claim_slot() { return Status::kFailure; }
  virtual void release_slot() {}
  virtual int count_near(Company /*company*/, float /*radius_m*/) { return 0; }
  virtual void emit(Symbol /*event*/, float /*radius_m*/, double /*value*/) {}
  virtual void log(const Value& /*message*/) {}
  // Carries out a module's word. A question gives its answer. A lasting action gives a status, and
  // after kRunning it ends as a walk does.
  virtual Value use(const WordInfo& /*word*/, std::span<const Value> /*arguments*/) { return {}; }

  // One of the game's own methods. `owner` is nothing for the NPC itself, text for a named
  // instance, or an object. An argument that is changed here is written back to its variable.
  virtual Value call(Symbol /*method*/, const Value& /*owner*/, std::span<Value> /*arguments*/) {
    return {};
  }
  // The attributes of another owner, laid out as the NPC's own are, or the town's values. Null if
  // it has none.
  virtual const std::byte* attributes_of(const Value& /*owner*/) { return nullptr; }
  // Replaces bytes of those attributes. False if the owner has none.
  virtual bool write_attributes_of(const Value& /*owner*/, std::size_t /*offset*/,
                                   std::span<const std::byte> /*bytes*/, Write /*how*/) {
    return false;
  }
};

}  // namespace townsfolk::behaviour
