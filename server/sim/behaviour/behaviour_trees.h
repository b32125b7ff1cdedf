#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "cognition/behaviour/runner.h"
#include "server/sim/behaviour/actions.h"
#include "server/sim/behaviour/event_listeners.h"
#include "server/sim/behaviour/tree_states.h"
#include "server/sim/entity/alarms.h"
#include "server/sim/entity/chunks.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

inline constexpr std::size_t kEventsHeardPerTickMax = 8;
// A first tick often starts a walk, so a higher limit would only make the walks wait.
inline constexpr std::int64_t kTreeStartsPerTick = nav::kNewWalksPerStep;

// A tree that does not run for now, with all that it needs to go on.
struct SuspendedTree {
  behaviour::TreeId tree = 0;
  std::vector<std::byte> state;
  proto::Tick wake_tick = 0;
  TreeWaits waits;
  std::vector<Effect::Emit> events;
};

// The running tree of each NPC. A tree is ticked only when its deadline or its signal comes.
class BehaviourTrees {
 public:
  using Warn = std::function<void(const std::string&)>;
  enum class Start : std::uint8_t {
    // The tree first runs at the next think().
    kAtOnce,
    // The same for kTreeStartsPerTick trees in a tick. The others wait for their turn.
    kWithinBudget,
  };

  // The running trees at a cut.
  struct Captured {
    // The NPC must have a tree.
    void copy(Slot npc, SuspendedTree& out) const;

    const behaviour::Program& program;
    const TreeStates& states;
    const Alarms& alarms;
    const base::AlignedVector<TreeWaits>& waits;
    const std::map<Slot, std::vector<Effect::Emit>>& posted;
  };

  // `warn`, if set, hears of the first fault at each node.
  BehaviourTrees(Town& town, SpatialIndex& spatial, const WordHandlers& words,
                 Attributes& attributes, int threads, Warn warn);

  Captured capture(Cut& cut) const;
  const Attributes& attributes() const { return attributes_; }
  // For Program::read_attribute and write_attribute. Call notice_changes() after a write.
  std::byte* attributes_of(Slot npc) { return attributes_.of(npc); }
  const std::byte* attributes_of(Slot npc) const { return attributes_.of(npc); }

  void notice_changes(Slot npc) { attributes_.notice_changes(npc); }

  // Ends the lasting action that the NPC's tree waits for.
  void end_walk(Slot npc, bool succeeded);
  // The NPC's tree hears the event at the next think(), if it listens for any. Gives false if it
  // can hear no more by then.
  bool post(Slot npc, behaviour::Symbol event, double value);
  // The NPC's tree, if one runs, looks again at the next think().
  void rouse(Slot npc);
  // False once a fault has aborted the tree, and where none was started.
  bool has_tree(Slot npc) const { return states_.has_tree(npc); }
  // Whether the tree runs, and no `end` node has finished it.
  bool is_running(Slot npc) const;
  // Whether the tree has found no way to where it wants to go, and no walk has succeeded since.
  bool is_stranded(Slot npc) const { return blackboard_.waits[npc].stranded; }
  // Ground has opened. A tree that still finds no way is reported again.
  void forget_stranding(Slot npc) { blackboard_.waits[npc].stranded = false; }
  bool waits_for_handler(Slot npc) const { return blackboard_.waits[npc].waits_for_handler(); }
  // Gives indexes into Program::nodes(), each after its parent.
  std::vector<std::uint32_t> running_nodes(Slot npc) const;
  // Logs a fault in a creature's tree, once for each text.
  void warn_of_creature_fault(const std::string& fault);
  std::uint64_t tick_count() const { return tick_count_; }
  std::uint64_t fault_count() const { return fault_count_; }

  // The core calls the functions from here on.
  void start(Slot npc, const behaviour::Invocation& activity, Start when);
  // Aborts the tree, if one runs.
  void stop(Slot npc);
  // Drops the tree without running its abort hooks.
  void discard(Slot npc);
  // Copies the running tree. The NPC must have one.
  void copy(Slot npc, SuspendedTree& out) const;
  void resume(Slot npc, const SuspendedTree& tree);
  // Runs the abort hooks of a suspended tree. They cannot move or animate the NPC.
  void abort(Slot npc, SuspendedTree& tree);
  // The walk that the NPC's tree started has ended.
  void arrive(Slot npc, bool reached);
  // A reload may have dropped the walk that the WalkHandler led. The walk then fails.
  void fail_lost_walk(Slot npc);
  // Gives a slot that has been vacated the attributes of birth again.
  void reset_attributes(Slot npc) { attributes_.reset(npc); }
  // Starts to bring what the NPC's tree waits for into the cache.
  void prefetch(Slot npc) const {
    aoi::prefetch(&blackboard_.waits[npc]);
    states_.prefetch_tree(npc);
    alarms_.prefetch(npc);
  }
  // Ticks every tree that is due.
  void think();
  // A greeting is a second tree, whose bytes the caller keeps.
  behaviour::TickResult tick_greeting(Slot npc, proto::AvatarId avatar, std::span<std::byte> state);

  // Activities sets these three, since a slot belongs to the activity whose tree claims it.
  std::function<bool(Slot)> holds_slot;
  std::function<bool(Slot)> claim_slot;
  std::function<void(Slot)> release_slot;
  // Activities sets this too. The NPC has reached the door that its tree sent it to.
  std::function<void(Slot)> enter_door;
  // A shut gate, by its number, keeps a tree from where it goes next.
  Signal<Slot, std::size_t> shut_out;
  // A tree has come to its end, with success or not. It starts again unless it is stopped.
  Signal<Slot, bool> finished;
  // Null unless World::is_social.
  WalkHandler* walk_handler = nullptr;

 private:
  struct Worker {
    Worker(Town& town, Blackboard& blackboard)
        : actions(town, blackboard), runner(town.world.program, actions, town.world.seed) {}
    Actions actions;
    behaviour::Runner runner;
    std::vector<behaviour::Instance> instances;
  };

  behaviour::Instance instance(Slot npc);
  Worker& ready_worker();
  behaviour::TickResult tick(Slot npc, behaviour::Runner& runner);
  void tick_chunk(std::span<const Slot> npcs, std::vector<Effect>& effects,
                  std::span<behaviour::TickResult> outcomes);
  std::size_t put_writers_last();
  void report_fault(Slot npc, behaviour::TreeId tree, const behaviour::TickResult& outcome);
  void end_failed_activity(Slot npc);
  void strand(Slot npc, const nav::WalkGoal& goal);
  void face_front_if_at_post(Slot npc);
  void prefetch_for(const Effect& effect) const;
  void apply(const Effect& effect);
  // Call it after a tree of that NPC has run outside think().
  void apply_own_effects(Slot npc);
  void emit(Slot npc, const Effect::Emit& event);
  void find_listeners(glm::vec2 centre, float reach_m, std::vector<Spot>& found) const;
  void post_within(glm::vec3 centre, const Effect::Emit& emit, Slot but_for);

  Town& town_;
  Warn warn_;
  TreeStates states_;
  Attributes& attributes_;
  Blackboard blackboard_;
  Alarms alarms_;
  // The next turn to start. Tick t has the turns from t * kTreeStartsPerTick on.
  std::int64_t next_start_turn_ = 0;
  // Events that are to be heard at the next think().
  std::map<Slot, std::vector<Effect::Emit>> posted_;
  // Events that are being heard in this think().
  std::map<Slot, std::vector<Effect::Emit>> delivered_;
  std::set<std::uint32_t> nodes_warned_of_;
  std::set<std::string> creature_faults_warned_of_;
  std::uint64_t tick_count_ = 0;
  std::uint64_t fault_count_ = 0;

  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Slot> due_;
  // One for each NPC in `due_`.
  std::vector<behaviour::TickResult> outcomes_;
  Chunks<Effect> effects_;
  // Whether any tree writes the town's values, and the effects of those that do.
  bool has_writers_;
  std::vector<Effect> writers_effects_;
  EventListeners listeners_;
  // The effects of calls that are made outside think().
  std::vector<Effect> own_effects_;
};

}  // namespace townsfolk::sim
