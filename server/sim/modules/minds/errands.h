#pragma once

#include <absl/container/btree_map.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "server/sim/modules/minds/memories.h"
#include "server/sim/modules/minds/moods.h"

namespace townsfolk::sim {

// Takes NPCs from their rows for the world's errands, and brings them back. An NPC without a mind
// goes too if its tree asks, but does not remember an errand that is interrupted.
class Errands {
 public:
  // Each may take an NPC from those before it.
  enum class Cause : std::uint8_t { kMotive, kTree, kMission, kEmotion, kLesson };

  Errands(const Services& services, MindPool& pool, const Memories& memories, Moods& moods)
      : services_(services), pool_(pool), memories_(memories), moods_(moods) {}

  // Each does nothing where the row, or something more pressing, does not allow it.
  void follow_urge(Mind& mind, emotion::Motive motive);
  void follow_tree(Mind& mind, world::ErrandId errand);
  void follow_lesson(Mind& mind, world::LessonId lesson);
  void react(Mind& mind, Moods::Felt felt);
  // Takes up the errand that was last interrupted, if it remembers one.
  void resume(Mind& mind);

  void hear(const DetourNews& news);
  // Ends those whose time is up.
  void advance();
  // For one who is no longer borrowed.
  void forget(NpcId npc) { running_.erase(npc); }
  bool is_running(NpcId npc) const { return running_.contains(npc); }
  void forget_all() { running_.clear(); }
  // For a reload: the name of the errand that it is in the middle of, and the ticks left.
  std::optional<std::pair<std::string, std::uint32_t>> unfinished(NpcId npc) const;

  // Set by the owner: told of each place to which an errand found no way.
  std::function<void(Mind&, PlaceId)> on_no_way;

  std::uint64_t begun_count() const { return begun_; }
  void serialize_shared(StateStream& state);
  void carry_traveller(NpcId npc, StateStream& state);

 private:
  struct Errand {
    Cause cause = Cause::kMotive;
    world::ErrandId errand = 0;
    PlaceId place = world::kNoPlace;
    std::uint32_t ticks = 0;
    // 0 until it has arrived.
    proto::Tick end_tick = 0;
    // Of the emotion that it reacts to.
    float intensity = 0;

    Borrower borrower() const {
      return cause >= Cause::kEmotion ? Borrower::kFeeling : Borrower::kMotive;
    }
    void serialize(StateStream& state) {
      state.fields(cause, errand, place, ticks, end_tick, intensity);
    }
  };

  void check_what_was_read(NpcId npc, const StateStream& state) const;
  bool may_begin(const Mind& mind, const Errand& pursuit) const;
  bool begin(Mind& mind, Errand pursuit, std::string_view why);
  std::optional<PlaceId> choose_place(const Mind& mind, world::DestinationId go) const;
  std::uint32_t ticks_left(const Errand& pursuit) const;
  void interrupt(Mind& mind, const Errand& pursuit);
  void finish(Mind& mind, const Errand& pursuit);
  void note(const Mind& mind, std::string_view event, const Errand& pursuit,
            std::string_view why = "") const;

  const Services& services_;
  MindPool& pool_;
  const Memories& memories_;
  Moods& moods_;
  absl::btree_map<NpcId, Errand> running_;
  std::uint64_t begun_ = 0;
};

}  // namespace townsfolk::sim
