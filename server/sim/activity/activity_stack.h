#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "server/sim/activity/activity.h"
#include "server/sim/behaviour/behaviour_trees.h"
#include "server/sim/snapshot/copy_on_write.h"

namespace townsfolk::sim {

// How far an activity has come. Saves hold these numbers.
enum class Step : std::uint8_t {
  // It has yet to find room and set out. The top activity has this step only within a call.
  kNew,
  kGoing,
  kWaiting,
  kActive,
  kStranded,
  // It walks back to where it was interrupted.
  kReturning,
};

// All that an active activity needs to resume.
struct Progress {
  Station station;
  // Nothing for an activity that has no template, or whose template has failed.
  std::optional<SuspendedTree> tree;
  nav::GroundPoint position;
  glm::vec2 facing{};
  std::optional<nav::Trip> trip;
  proto::Doing doing;
};

// One activity on a stack.
struct Frame {
  ActivityId kind = ActivityId::kSchedule;
  // Tells it from an earlier activity of the same kind, for events. It is not saved.
  std::uint32_t serial = 0;
  // The schedule has none: its row says what to do.
  Activity activity;
  // Set from when an active activity is suspended until it has resumed. A suspended activity that
  // has none sets out again.
  std::optional<Progress> progress;
};

// The stack of each NPC. Most NPCs have only their schedule, and then take no room for frames.
class ActivityStacks {
 public:
  struct State {
    bool has_arrived(ActivityId id) const { return (arrived & bit(id)) != 0; }

    ActivityId top = ActivityId::kSchedule;
    Step step = Step::kNew;
    // A bit for each kind of activity.
    std::uint32_t arrived = 0;
    // An index into `stacks_`. Stack 0 is always empty.
    std::uint32_t stack = 0;
  };
  // The stacks at a cut.
  struct Captured {
    const base::AlignedVector<State>& states;
    CopyOnWrite<std::vector<Frame>>::Reader frames;
  };

  explicit ActivityStacks(std::uint32_t slots);
  Captured capture(Cut& cut) { return {cut.copy(states_), copies_.capture(cut)}; }

  ActivityId add_kind(ActivityKind kind);
  const ActivityKind& kind(ActivityId id) const { return kinds_[static_cast<std::size_t>(id)]; }
  std::optional<ActivityId> find_kind(std::string_view name) const;

  void prefetch(Slot npc) const { aoi::prefetch(&states_[npc]); }
  ActivityId top(Slot npc) const { return states_[npc].top; }
  Step step(Slot npc) const { return states_[npc].step; }
  void set_step(Slot npc, Step step) { states_[npc].step = step; }
  // Whether the NPC's activity of that kind has reached its place, whatever it has done since.
  bool has_arrived(Slot npc, ActivityId id) const { return states_[npc].has_arrived(id); }
  void set_arrived(Slot npc, ActivityId id, bool arrived) {
    states_[npc].arrived = (states_[npc].arrived & ~bit(id)) | (arrived ? bit(id) : 0);
  }

  // From the bottom up. The schedule has a frame only while it holds progress.
  std::span<const Frame> frames(Slot npc) const { return stacks_[states_[npc].stack]; }
  // The pointer lasts until a frame of any NPC is added or removed.
  const Frame* find(Slot npc, ActivityId id) const {
    const std::span<const Frame> stack = frames(npc);
    const auto found = std::ranges::find(stack, id, &Frame::kind);
    return found == stack.end() ? nullptr : &*found;
  }
  Frame* find(Slot npc, ActivityId id) {
    const Frame* found = std::as_const(*this).find(npc, id);
    if (found != nullptr) copies_.before_change(npc);
    return const_cast<Frame*>(found);
  }
  // Whether one of the NPC's activities is of a kind that has that flag.
  bool has_any(Slot npc, bool ActivityKind::* flag) const {
    return std::ranges::any_of(frames(npc),
                               [&](const Frame& frame) { return kind(frame.kind).*flag; });
  }
  // The NPC must have no frame of that kind.
  Frame& add(Slot npc, ActivityId id);
  void remove(Slot npc, ActivityId id);
  void clear(Slot npc);

 private:
  static std::uint32_t bit(ActivityId id) { return 1U << static_cast<unsigned>(id); }
  // Call it after each change to the NPC's frames.
  void update(Slot npc);

  std::vector<ActivityKind> kinds_;
  base::AlignedVector<State> states_;
  std::uint32_t last_serial_ = 0;
  // The outer vector never moves, as the saver reads it.
  std::vector<std::vector<Frame>> stacks_{1};
  std::vector<std::uint32_t> free_stacks_;
  CopyOnWrite<std::vector<Frame>> copies_;
};

}  // namespace townsfolk::sim
