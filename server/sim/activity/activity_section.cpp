#include "server/sim/activity/activity_section.h"

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>

#include "server/sim/activity/obstacles.h"
#include "server/sim/behaviour/saved_tree.h"
#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

using Holder = Reservations::Holder;

void save_station(const Station& station, saved::Station& out, SnapshotWriter& writer) {
  out.set_place(writer.place(station.place));
  out.set_place_shape(writer.index().place_shape(station.place));
  SnapshotWriter::write(station.post, *out.mutable_post());
  out.set_settle_m(station.settle_m);
  out.set_waypoint(station.waypoint);
  out.set_waypoint_visited(station.waypoint_visited);
}

void save_progress(const Progress& progress, saved::Activity& out, SnapshotWriter& writer) {
  save_station(progress.station, *out.mutable_station(), writer);
  if (progress.tree) save_tree(*progress.tree, *out.mutable_running(), writer);
  saved::Activity::Interruption& written = *out.mutable_interruption();
  SnapshotWriter::write(progress.position, *written.mutable_position());
  written.set_facing_x(progress.facing.x);
  written.set_facing_z(progress.facing.y);
  if (progress.trip) SnapshotWriter::write(*progress.trip, *written.mutable_trip());
  writer.write(progress.doing, *written.mutable_doing());
}

// Saves the NPCs' stacks as they were at a cut.
class StackSaver {
 public:
  StackSaver(Cut& cut, const Town& town, const Agenda& agenda, const Reservations& reservations,
             const BehaviourTrees& trees, ActivityStacks& stacks, const ActivityRunner& runner)
      : kinds_(stacks),
        stacks_(stacks.capture(cut)),
        agenda_(agenda.capture(cut)),
        trees_(trees.capture(cut)),
        save_reservations_(reservations.capture(cut)),
        stations_(cut.copy(town.stations.all())),
        posts_before_claims_(cut.copy(runner.posts_before_claims)) {}

  bool operator()(Slot npc, saved::Activities& out, NpcOutput& more) {
    const std::vector<Frame>& frames = stacks_.frames.take(npc);
    const auto own = std::ranges::find(frames, ActivityId::kSchedule, &Frame::kind);
    saved::Activity& schedule = *out.add_stack();
    more.writer.write(agenda_.row(npc).activity, *schedule.mutable_tree());
    save_state({npc}, own == frames.end() ? nullptr : &*own, schedule, more.writer);
    for (const Frame& frame : frames) {
      if (frame.kind == ActivityId::kSchedule) continue;
      saved::Activity& written = *out.add_stack();
      save_frame(frame, written, more.writer);
      save_state({npc, frame.kind}, &frame, written, more.writer);
    }
    return true;
  }

 private:
  void save_frame(const Frame& frame, saved::Activity& out, SnapshotWriter& writer) const {
    const Activity& activity = frame.activity;
    out.set_kind(writer.name(kinds_.kind(frame.kind).name));
    out.set_place(writer.place(activity.place));
    if (activity.place != world::kNoPlace)
      out.set_place_shape(writer.index().place_shape(activity.place));
    if (activity.goal) SnapshotWriter::write(*activity.goal, *out.mutable_goal());
    out.set_status(activity.status);
    out.set_cause(writer.name(activity.cause));
    if (activity.tree) writer.write(*activity.tree, *out.mutable_tree());
  }

  void save_state(Holder holder, const Frame* frame, saved::Activity& out, SnapshotWriter& writer) {
    const Slot npc = holder.npc;
    const bool is_top = stacks_.states[npc].top == holder.activity;
    out.set_arrived(stacks_.states[npc].has_arrived(holder.activity));
    save_reservations_(holder, *out.mutable_reservations(), writer);
    if (const auto claim = posts_before_claims_.find(holder); claim != posts_before_claims_.end()) {
      SnapshotWriter::write(claim->second, *out.mutable_post_before_claim());
    }
    if (is_top) out.set_step(static_cast<saved::Activity::Step>(stacks_.states[npc].step));
    if (frame != nullptr && frame->progress) {
      if (!is_top) out.set_step(saved::Activity::STEP_ACTIVE);
      save_progress(*frame->progress, out, writer);
    } else if (is_top) {
      save_station(stations_[npc], *out.mutable_station(), writer);
      if (!trees_.states.has_tree(npc)) return;
      trees_.copy(npc, tree_);
      save_tree(tree_, *out.mutable_running(), writer);
    }
  }

  // Only its kinds are read, and those never change.
  const ActivityStacks& kinds_;
  ActivityStacks::Captured stacks_;
  Agenda::Captured agenda_;
  BehaviourTrees::Captured trees_;
  std::function<void(Holder, saved::Reservations&, SnapshotWriter&)> save_reservations_;
  const base::AlignedVector<Station>& stations_;
  const decltype(ActivityRunner::posts_before_claims)& posts_before_claims_;
  SuspendedTree tree_;
};

// Calls `visit` with the schedule, and then with each other activity that moves the body.
template <typename Visit>
void for_each_holder(const ActivityStacks& stacks, Slot npc, const Visit& visit) {
  visit(Holder{npc});
  for (const Frame& frame : stacks.frames(npc)) {
    if (frame.kind != ActivityId::kSchedule) visit(Holder{npc, frame.kind});
  }
}

// A reload may have moved or removed the building that a tree took the NPC into.
bool is_at_a_door(const Town& town, Slot npc) {
  constexpr float kMarginM = 1;
  const nav::GroundPoint at = town.position(npc);
  const PlaceId place = town.nearest_indoor_place(npc);
  return place != world::kNoPlace &&
         nav::distance_between(at.position, town.world.places[place].ground.position) <= kMarginM;
}

// A change of the level may leave an NPC walled in, or on a roof, away from its home and its place.
bool is_left_outside_town(const Town& town, Slot npc) {
  const auto is_main = [&](const nav::GroundPoint& point) {
    return town.mesh.component(point.polygon) == nav::Mesh::main_component();
  };
  const auto is_lost = [&](PlaceId place) {
    return is_main(town.world.places[place].ground) && !may_reach_place(town, npc, place);
  };
  const PlaceId place = town.stations.place(npc);
  const PlaceId home = town.roster.home(npc);
  return !is_main(town.position(npc)) && place != world::kNoPlace && is_lost(place) &&
         (home == world::kNoPlace || is_lost(home));
}

}  // namespace

ActivitySection::ActivitySection(Town& town, const Agenda& agenda, Reservations& reservations,
                                 BehaviourTrees& trees, const Seats& seats, ActivityStacks& stacks,
                                 ActivityRunner& runner)
    : town_(town),
      agenda_(agenda),
      reservations_(reservations),
      trees_(trees),
      seats_(seats),
      stacks_(stacks),
      runner_(runner),
      loaded_(town.roster.slot_count()) {
  town.sections.add("activities")
      .captured_npcs<saved::Activities>(
          [this](Cut& cut) {
            return StackSaver(cut, town_, agenda_, reservations_, trees_, stacks_, runner_);
          },
          std::bind_front(&ActivitySection::load, this))
      .exact([this](StateStream& stream) { reservations_.serialize_exact(stream); })
      .exact_npcs([this](Slot npc, StateStream& stream) {
        stream.require(stacks_.step(npc) != Step::kNew, "the step of an activity");
      });
  town.hooks.entered.connect(std::bind_front(&ActivitySection::on_entered, this));
}

void ActivitySection::load(Slot npc, const saved::Activities& in, const SnapshotReader& reader) {
  reader.require(!in.stack().empty() && in.stack(0).kind() == 0, "the bottom of a stack");
  reader.require(agenda_.has_row(npc), "a row");
  loaded_[npc] = true;
  // The activity that was the top goes on only if it has been kept whole.
  const saved::Activity* top = nullptr;
  ActivityId top_kind{};
  for (const saved::Activity& activity : in.stack()) {
    const bool is_schedule = &activity == &in.stack(0);
    const std::optional<ActivityId> kind =
        is_schedule ? ActivityId::kSchedule : stacks_.find_kind(reader.name(activity.kind()));
    reader.require(is_schedule || !kind ||
                       (*kind != ActivityId::kSchedule && stacks_.find(npc, *kind) == nullptr),
                   "the kind of an activity");
    const bool is_whole = is_schedule ? load_schedule(npc, activity, reader)
                                      : kind && load_frame(npc, *kind, activity, reader);
    if (kind && stacks_.kind(*kind).is_overlay) continue;
    if (is_whole && activity.has_interruption()) load_progress(npc, *kind, activity, reader);
    top = is_whole ? &activity : nullptr;
    top_kind = kind.value_or(ActivityId::kSchedule);
  }
  if (top != nullptr && top_kind == stacks_.top(npc)) load_top(npc, top_kind, *top, reader);
  if (stacks_.step(npc) != Step::kNew) return;
  town_.entities.set_activity(npc, 0, town_.tick);
}

// Gives true if the NPC is in a row with the same template, and still has its room or its turn.
bool ActivitySection::load_schedule(Slot npc, const saved::Activity& in,
                                    const SnapshotReader& reader) {
  const world::Row& row = agenda_.row(npc);
  reservations_.load({npc}, in.reservations(), reader, row.go, world::kNoPlace,
                     town_.position(npc));
  if (in.has_post_before_claim() && reservations_.slot_of({npc})) {
    runner_.posts_before_claims[{npc}] = reader.read(in.post_before_claim());
  } else {
    reservations_.release_slot({npc});
  }
  // After an edit, the NPC may be a customer where it was a keeper, or the other way round.
  if (const PlaceId place = reservations_.room_of({npc});
      place != world::kNoPlace && reader.previous_world != nullptr) {
    const world::PlaceKind& kind = town_.world.kind_of(place);
    const bool should_count = kind.is_kept_by(row.activity.tree) == kind.has_room_for_keepers();
    const bool is_fixed = kind.has_room_for_keepers() || !kind.queue;
    if (is_fixed && should_count == reservations_.is_uncounted({npc}))
      reservations_.release_room({npc});
  }
  const bool has_room = reservations_.room_of({npc}) != world::kNoPlace;
  const bool is_same =
      reader.read(in.tree()) == row.activity &&
      (has_room || reservations_.is_waiting({npc}) || in.reservations().place() == 0);
  stacks_.set_arrived(npc, ActivityId::kSchedule, is_same && in.arrived());
  return is_same;
}

// Gives false if the activity is dropped.
bool ActivitySection::load_frame(Slot npc, ActivityId kind, const saved::Activity& in,
                                 const SnapshotReader& reader) {
  Activity activity{
      .place = reader.place(in.place()), .status = in.status(), .cause = reader.name(in.cause())};
  if (in.has_tree()) activity.tree = reader.read(in.tree());
  if ((in.place() != 0 && activity.place == world::kNoPlace) || (in.has_tree() && !activity.tree)) {
    return false;
  }
  if (in.has_goal()) activity.goal = reader.read(in.goal());
  const bool has_moved = activity.place != world::kNoPlace && in.place_shape() != 0 &&
                         in.place_shape() != reader.index().place_shape(activity.place);
  if (has_moved && activity.goal) {
    const float pace = activity.goal->pace;
    activity.goal = town_.stations.entrance(activity.place, town_.position(npc), 1);
    activity.goal->pace = pace;
  }
  const Holder holder{npc, kind};
  Frame& frame = stacks_.add(npc, kind);
  stacks_.set_arrived(npc, kind, in.arrived());
  frame.activity = std::move(activity);
  reservations_.load(holder, in.reservations(), reader, std::nullopt, frame.activity.place,
                     town_.position(npc));
  const std::optional<Reservations::PlaceSlot> slot = reservations_.slot_of(holder);
  if (in.has_post_before_claim()) {
    if (slot) runner_.posts_before_claims[holder] = reader.read(in.post_before_claim());
  } else if (slot && slot->place == frame.activity.place) {
    frame.activity.slot = slot->number;
  } else if (in.reservations().slot_place() != 0) {
    reservations_.release_slot(holder);
    reservations_.release_room(holder);
    stacks_.remove(npc, kind);
    return false;
  }
  return true;
}

// Gives nothing if the place, or the slot that is the post, has moved or gone.
std::optional<Station> ActivitySection::load_station(Holder holder, const saved::Activity& in,
                                                     const SnapshotReader& reader) {
  const saved::Station& saved = in.station();
  const PlaceId place = reader.place(saved.place());
  if (place == world::kNoPlace || saved.place_shape() != reader.index().place_shape(place)) {
    return std::nullopt;
  }
  const bool lacks_seat = !town_.world.kind_of(place).seats.empty() &&
                          reservations_.counts_at(holder, place) &&
                          !seats_.seat_of(holder.npc, place);
  if (lacks_seat && !reader.exact) return std::nullopt;
  const std::size_t waypoints = std::max<std::size_t>(town_.world.kind_of(place).route.size(), 1);
  const Station station{place, reader.read(saved.post()), reader.finite(saved.settle_m(), "a post"),
                        static_cast<std::uint16_t>(reader.within<std::size_t>(
                            saved.waypoint(), 0, waypoints - 1, "a waypoint")),
                        saved.waypoint_visited()};
  if (in.reservations().slot_place() == 0) return station;
  const std::optional<Reservations::PlaceSlot> slot = reservations_.slot_of(holder);
  constexpr float kSameSlotM = 0.01F;
  if (!slot || nav::distance_between(reservations_.ground_of(*slot).position,
                                     station.post.position) > kSameSlotM) {
    return std::nullopt;
  }
  return station;
}

void ActivitySection::load_progress(Slot npc, ActivityId kind, const saved::Activity& in,
                                    const SnapshotReader& reader) {
  const std::optional<Station> station = load_station({npc, kind}, in, reader);
  if (!station) return;
  const saved::Activity::Interruption& saved = in.interruption();
  Progress progress{.station = *station,
                    .position = reader.read(saved.position()),
                    .facing = {saved.facing_x(), saved.facing_z()},
                    .doing = reader.read(saved.doing())};
  if (saved.has_trip()) progress.trip = reader.read(saved.trip());
  const behaviour::Invocation* tree = runner_.tree_of(npc, kind);
  if (tree != nullptr && !load_tree(in.running(), reader, tree->tree, progress.tree.emplace()))
    return;
  (kind == ActivityId::kSchedule ? stacks_.add(npc, kind) : *stacks_.find(npc, kind)).progress =
      std::move(progress);
}

// The step stays kNew unless the activity can go on just as it was.
void ActivitySection::load_top(Slot npc, ActivityId kind, const saved::Activity& in,
                               const SnapshotReader& reader) {
  const auto step = static_cast<Step>(
      reader.within<int>(in.step(), 0, saved::Activity::STEP_RETURNING, "the step of an activity"));
  const Holder holder{npc, kind};
  const std::optional<Station> station = load_station(holder, in, reader);
  if (!station) return;
  town_.stations[npc] = *station;
  const Frame* frame = stacks_.find(npc, kind);
  const bool has_progress = frame != nullptr && frame->progress;
  if (has_progress != (step == Step::kReturning) ||
      reservations_.is_waiting(holder) != (step == Step::kWaiting)) {
    return;
  }
  const bool indoors = town_.entities.indoors(npc);
  // Its tree may have taken it indoors too.
  if (step == Step::kActive ? !indoors && runner_.ends_indoors(npc, station->place) : indoors)
    return;
  if (indoors && reader.previous_world != nullptr && !runner_.ends_indoors(npc, station->place) &&
      !is_at_a_door(town_, npc)) {
    return;
  }
  if (step == Step::kActive) {
    const behaviour::Invocation* tree = runner_.tree_of(npc, kind);
    if (tree != nullptr && in.has_running() && !indoors) {
      if (!load_tree(in.running(), reader, tree->tree, scratch_)) return;
      trees_.resume(npc, scratch_);
    } else if (tree != nullptr && !indoors && !reader.exact) {
      // A template that has failed gets another chance.
      return;
    }
    ++undisturbed_;
  } else if (step == Step::kStranded) {
    // In the same world, it has no more of a way than before.
    if (reader.previous_world != nullptr) return;
  } else if (!reader.exact && step != Step::kWaiting &&
             !(step == Step::kGoing && town_.crowd.goal(npc))) {
    return;
  }
  stacks_.set_step(npc, step);
}

void ActivitySection::on_entered(std::span<const Slot> npcs, Entry entry) {
  std::vector<Slot> loaded;
  std::vector<Slot> newcomers;
  for (const Slot npc : npcs) {
    (loaded_[npc] ? loaded : newcomers).push_back(npc);
    loaded_[npc] = false;
  }
  if (entry == Entry::kExactRestore) return;
  fit_to_capacity(loaded);
  offer_room(loaded);
  // A suspended schedule may have given up its room on purpose. It reserves when it resumes.
  const auto resume_all = [&](std::vector<Slot>& some, Travel travel) {
    std::erase_if(some, [&](Slot npc) { return stacks_.step(npc) != Step::kNew; });
    std::vector<Slot> at_rows = some;
    std::erase_if(at_rows, [&](Slot npc) { return stacks_.top(npc) != ActivityId::kSchedule; });
    runner_.reserve_for_rows(at_rows, travel);
    for (const Slot npc : some) runner_.resume(npc, travel);
  };
  const std::vector<Slot> maybe_outside =
      entry == Entry::kReload && town_.mesh.component_count() > 1 ? loaded : std::vector<Slot>();
  for (const Slot npc : loaded) trees_.fail_lost_walk(npc);
  resume_all(loaded, Travel::kOnFoot);
  for (const Slot npc : maybe_outside) {
    if (stacks_.top(npc) != ActivityId::kSchedule || !is_left_outside_town(town_, npc)) continue;
    runner_.stop(npc, ActivityId::kSchedule);
    runner_.resume(npc, Travel::kAtOnce);
  }
  placing(newcomers);
  const bool walk = entry == Entry::kSpawnInPlace || entry == Entry::kHandOver;
  resume_all(newcomers, walk ? Travel::kOnFoot : Travel::kAtOnce);
}

// Takes the room back from those who are too many for a place, first from those still on their way.
// It also makes each activity that has no progress left give up the slot that its tree claimed.
void ActivitySection::fit_to_capacity(std::span<const Slot> npcs) {
  const auto is_overfull = [&](PlaceId place) {
    if (place == world::kNoPlace) return false;
    const std::optional<District>& district = town_.district;
    return reservations_.occupants(place) > town_.world.kind_of(place).capacity &&
           (!district || district->layout.at(town_.world.host_position(place)) == district->id);
  };
  // Room is only given up here, so a place that is not overfull now never becomes so.
  std::vector<Holder> holders;
  std::array<std::vector<Holder>, 2> in_overfull_places;
  for (const Slot npc : npcs | std::views::reverse) {
    holders.clear();
    for_each_holder(stacks_, npc, [&](Holder holder) { holders.push_back(holder); });
    for (const Holder holder : holders) {
      const Frame* frame = stacks_.find(npc, holder.activity);
      const bool is_live = stacks_.top(npc) == holder.activity && stacks_.step(npc) != Step::kNew;
      if (!is_live && (frame == nullptr || !frame->progress)) runner_.end_claim(holder);
      if (reservations_.is_uncounted(holder) || !is_overfull(reservations_.room_of(holder)))
        continue;
      in_overfull_places[stacks_.has_arrived(npc, holder.activity) ? 1 : 0].push_back(holder);
    }
  }
  for (const Holder holder : in_overfull_places | std::views::join) {
    if (!is_overfull(reservations_.room_of(holder))) continue;
    if (stacks_.top(holder.npc) == holder.activity && stacks_.step(holder.npc) == Step::kActive)
      --undisturbed_;
    runner_.stop(holder.npc, holder.activity);
    reservations_.release_room(holder);
  }
}

// The town that they come to may have room for those who waited.
void ActivitySection::offer_room(std::span<const Slot> npcs) {
  std::vector<std::pair<std::uint64_t, Holder>> waiting;
  for (const Slot npc : reservations_.waiting_count() > 0 ? npcs : std::span<const Slot>()) {
    for_each_holder(stacks_, npc, [&](Holder holder) {
      if (reservations_.is_waiting(holder))
        waiting.emplace_back(reservations_.ticket_of(holder), holder);
    });
  }
  std::ranges::sort(waiting);
  for (const auto& [ticket, holder] : waiting) {
    reservations_.offer_room(holder, town_.position(holder.npc));
    if (!reservations_.is_waiting(holder)) runner_.stop(holder.npc, holder.activity);
  }
}

}  // namespace townsfolk::sim
