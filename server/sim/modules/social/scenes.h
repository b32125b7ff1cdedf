#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <vector>

#include "server/sim/module/module.h"
#include "server/sim/modules/social/follows.h"

namespace townsfolk::sim {

// Plays scenes. Each NPC plays its part as a call from the activity that it has, so that whatever
// could interrupt that activity also ends the scene, and for everyone.
class Scenes {
 public:
  enum class Outcome : std::uint8_t {
    kCompleted,
    // The tree of a part has failed.
    kFailed,
    // Somebody was taken away, or could not come.
    kAborted,
  };

  Scenes(const Services& services, Follows& follows);

  // For the word `scene`: the NPC walks up to the first partner, and its tree waits for the
  // outcome.
  bool request(Slot npc, std::uint32_t scene, std::vector<Person> partners);
  // The walk has ended. Gives false if it was for no request.
  bool end_approach(Slot npc, bool reached);
  void drop_request(Slot npc) { requests_.erase(requests_.top(npc)); }
  bool leads(Slot npc) const;
  // Begins the scene of that place's service. Both must be able to start a call.
  void serve(PlaceId place, Slot keeper, Person customer);
  // For the word `finish_step`.
  bool finish_step(Slot npc);
  bool has(Person person) const { return cast_of_.contains(person); }
  // Whether that activity is a part of a scene.
  bool owns(Holder call) const;
  // The scene that the person is in ends at the next settle().
  void abort(Person person);
  bool settle();

  // A service's scene has ended: the place, and the customer. It may start activities.
  Signal<PlaceId, Person, Outcome> service_ended;

 private:
  static constexpr std::uint32_t kNoPart = UINT32_MAX;
  struct Request {
    std::uint32_t scene = 0;
    std::vector<Person> partners;
    std::optional<bool> result;
  };
  struct Player {
    Person who;
    std::uint32_t part = kNoPart;
    std::optional<ActivityId> call;
    bool is_ready = false;
    // An `end` node has finished its part.
    bool is_done = false;
  };
  // The first player is an NPC. The others come to the second, who stays where it is.
  struct Cast {
    std::uint32_t scene = 0;
    PlaceId place = world::kNoPlace;
    std::vector<Player> players;
    std::optional<ActivityId> asker;
    std::optional<proto::Tick> started;
    proto::Tick deadline = 0;
    std::uint32_t step = 0;
    std::optional<Outcome> outcome;
  };

  static void save_request(const Request& request, saved::Tasks::Task& task, SnapshotWriter& writer,
                           const ActivityStacks& kinds);
  std::optional<Request> load_request(const saved::SceneRequest& in,
                                      const SnapshotReader& reader) const;
  bool is_free(Person person) const;
  void assign_parts(Cast& cast) const;
  void add(Slot first, Cast cast);
  void begin(Slot first, Cast cast, bool walks);
  Player* find_player(Slot npc);
  void mark(Person person);
  bool can_go_on(const Cast& cast, const Player& player) const;
  void review(Slot first);
  void play(Slot first, Cast& cast);
  void set_deadline(Slot first, Cast& cast, proto::Tick tick);
  void note(const Cast& cast, std::optional<bool> completed);
  void end(Slot first, Outcome outcome);
  Person partner_of(Person person) const;
  bool save(Slot npc, saved::Cast& out, SnapshotWriter& writer) const;
  void load(Slot npc, const saved::Cast& in, const SnapshotReader& reader);
  void mend(std::span<const Slot> npcs);
  void add_metrics(std::vector<Metric>& metrics) const;

  Town& town_;
  const Agenda& agenda_;
  BehaviourTrees& trees_;
  Activities& activities_;
  Follows& follows_;
  Tasks<Request> requests_;
  // By the first player.
  absl::node_hash_map<Slot, Cast> casts_;
  absl::flat_hash_map<Person, Slot> cast_of_;
  absl::btree_set<std::pair<proto::Tick, Slot>> deadlines_;
  absl::btree_set<Slot> marked_;
  // By Outcome.
  std::array<std::uint64_t, 3> ended_counts_{};
};

}  // namespace townsfolk::sim
