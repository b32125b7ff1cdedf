#include "server/sim/town/town_sections.h"

#include <fmt/core.h>

#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

void save_town_message(const Town& town, saved::Town& out, SnapshotWriter& /*writer*/) {
  out.set_seed(town.world.seed);
  out.set_tick(town.tick);
  out.set_calendar_tick(town.calendar_set_at);
  out.set_calendar_ms(town.calendar.at(town.calendar_set_at).ms);
  out.set_age_tick(town.age_tick);
  out.set_age_s(town.age_s);
  out.set_ticks_per_day(town.calendar.ticks_per_day());
  out.set_detail(static_cast<std::uint32_t>(town.detail));
  for (const auto& [id, avatar] : town.avatars) {
    saved::Town::Avatar& written = *out.add_avatars();
    written.set_id(id);
    written.set_spectator(avatar.spectator);
    SnapshotWriter::write(avatar.position, *written.mutable_position());
    SnapshotWriter::write(avatar.velocity_m_s, *written.mutable_velocity_m_s());
    SnapshotWriter::write(avatar.facing, *written.mutable_facing());
    written.set_view_range_m(avatar.view_range_m);
  }
}

void load_clock(Town& town, const saved::Town& in, const SnapshotReader& reader) {
  // Some 400 years, at which no sum of times overflows however short the day.
  constexpr proto::Tick kTickMax = proto::Tick{1} << 38;
  constexpr std::int64_t kMomentMaxMs = std::int64_t{1} << 56;
  town.tick = reader.within(in.tick(), 0, kTickMax, "the tick");
  town.calendar_set_at = reader.within(in.calendar_tick(), 0, town.tick, "the calendar's tick");
  const schedule::Moment set_to{
      reader.within(in.calendar_ms(), -kMomentMaxMs, kMomentMaxMs, "the calendar")};
  town.calendar.set(town.calendar_set_at, set_to);
  town.age_tick = reader.within(in.age_tick(), 0, town.tick, "the tick of the town's age");
  town.age_s = reader.within(in.age_s(), 0, kMomentMaxMs / 1000.0, "the town's age");

  const world::Clock& clock =
      (reader.previous_world != nullptr ? *reader.previous_world : town.world).clock;
  reader.require(in.ticks_per_day() == clock.ticks_per_day, "the length of a day");
  if (clock.ticks_per_day == town.calendar.ticks_per_day()) return;
  // A reload has changed the length of a day. The time so far passed at the old rate.
  town.set_calendar(
      schedule::Calendar(set_to, clock.ticks_per_day).at(town.tick - town.calendar_set_at));
  town.age_s += (town.tick - town.age_tick) * (clock.game_s_per_real_s() / proto::kTicksPerSecond);
  town.age_tick = town.tick;
}

void load_town_message(Town& town, const saved::Town& in, const SnapshotReader& reader) {
  if (reader.previous_world == nullptr && in.seed() != town.world.seed) {
    throw DamagedState(fmt::format("the state is of another world: its seed is {}, and not {}",
                                   in.seed(), town.world.seed));
  }
  load_clock(town, in, reader);
  using Level = proto::SetDetail::Level;
  town.detail = static_cast<Level>(reader.within(
      in.detail(), 0, static_cast<std::uint32_t>(Level::kNone), "the level of detail"));
  for (const saved::Town::Avatar& avatar : in.avatars()) {
    town.avatars[avatar.id()] = {avatar.id(),
                                 reader.read(avatar.position()),
                                 reader.read(avatar.velocity_m_s()),
                                 nav::xz(reader.read(avatar.facing())),
                                 reader.finite(avatar.view_range_m(), "a view's range"),
                                 avatar.spectator()};
  }
}

// Saves the bodies as they were at a cut.
class BodySaver {
 public:
  BodySaver(const Town& town, Cut& cut)
      : routes_(town.crowd.keep_routes()),
        // Writing a crowd does not change it, and only a copy needs to be finished.
        crowd_(const_cast<nav::Crowd&>(cut.copy(
            town.crowd, [&] { return std::make_shared<nav::Crowd>(make_crowd(town.world)); },
            [&town](nav::Crowd& copy) { copy.copy_agents(town.crowd); }))),
        is_finished_(!cut.town_goes_on()) {}

  bool operator()(Slot npc, saved::Body& out, NpcOutput& more) {
    if (!std::exchange(is_finished_, true)) crowd_.finish_copy();
    const nav::GroundPoint position = crowd_.present_position(npc);
    SnapshotWriter::write(position, *out.mutable_position());
    out.set_facing_x(crowd_.facing(npc).x);
    out.set_facing_z(crowd_.facing(npc).y);
    out.set_indoors(crowd_.state(npc) == nav::MoveState::kAbsent);
    if (const std::optional<nav::Trip> trip = crowd_.trip(npc)) {
      SnapshotWriter::write(*trip, *out.mutable_trip());
    } else if (const std::optional<nav::GroundPoint> spot = crowd_.blocked_spot(npc)) {
      SnapshotWriter::write(*spot, *out.mutable_blocked_spot());
    }
    if (more.exact != nullptr) crowd_.serialize_beyond_preset(npc, *more.exact);
    if (more.record == nullptr) return true;
    more.record->position = position.position;
    more.record->indoors = out.indoors();
    return true;
  }

 private:
  std::shared_ptr<const void> routes_;
  nav::Crowd& crowd_;
  bool is_finished_;
};

void load_body(Town& town, Slot npc, const saved::Body& in, const SnapshotReader& reader) {
  town.entities.set_indoors(npc, in.indoors());
  const auto trip = in.has_trip() ? std::optional(reader.read(in.trip())) : std::nullopt;
  // The crowd's exact state has all the rest.
  if (reader.exact) return town.crowd.preset(npc, {in.facing_x(), in.facing_z()}, trip);
  town.crowd.teleport(npc, reader.read(in.position()));
  town.crowd.face(npc, {in.facing_x(), in.facing_z()});
  if (in.indoors()) return;
  town.crowd.set_present(npc, true);
  if (trip) {
    town.crowd.go_by(npc, *trip);
  } else if (in.has_blocked_spot()) {
    town.crowd.return_to(npc, reader.read(in.blocked_spot()));
  }
}

void place_newcomers(Town& town, std::span<const Slot> npcs, Entry /*entry*/) {
  for (const Slot npc : npcs) {
    if (town.entities.indoors(npc) || town.crowd.state(npc) != nav::MoveState::kAbsent) continue;
    town.place(npc);
  }
}

}  // namespace

void add_town_sections(Town& town) {
  const auto own = std::ref(town);
  town.sections.add("town").town<saved::Town>(std::bind_front(save_town_message, own),
                                              std::bind_front(load_town_message, own));
  town.roster.add_sections(town.sections, [&town] {
    for (const Slot npc : town.roster.living()) town.add_entity(npc, Entities::Cause::kTownStarted);
  });
  town.entities.add_sections(town.sections);
  town.sections.add("bodies")
      .captured_npcs<saved::Body>([&town](Cut& cut) { return BodySaver(town, cut); },
                                  std::bind_front(load_body, own))
      .exact([&town](StateStream& stream) { town.crowd.serialize_shared(stream); })
      .exact_npcs([&town](Slot npc, StateStream& stream) {
        town.crowd.serialize_beyond_preset(npc, stream);
        stream.require(
            town.entities.indoors(npc) == (town.crowd.state(npc) == nav::MoveState::kAbsent),
            "being indoors");
      });
  town.decisions.add_sections(town.sections);
  town.hooks.entered.connect(std::bind_front(place_newcomers, own));
}

}  // namespace townsfolk::sim
