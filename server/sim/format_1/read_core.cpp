// Reads the state that every town of version 1 had, in the order in which it was stored.
#include <algorithm>
#include <array>

#include "server/sim/format_1/parts.h"

namespace townsfolk::sim::format_1 {
namespace {

// Some 400 years, at which no sum of times overflows however short the day.
constexpr proto::Tick kTownTickMax = proto::Tick{1} << 38;
constexpr std::int64_t kMomentMaxMs = std::int64_t{1} << 56;

using Events = google::protobuf::RepeatedPtrField<saved::RunningTree::Event>;

// Reads the time to which the calendar was set at that tick.
schedule::Calendar read_calendar(Decoder& in, proto::Tick set_at) {
  schedule::Calendar calendar({}, in.world.clock.ticks_per_day);
  calendar.set(set_at, {in.within<std::int64_t>(-kMomentMaxMs, kMomentMaxMs, "the calendar")});
  return calendar;
}

void migrate_clock_and_avatars(Decoder& in, StoredTown& town) {
  saved::Town out;
  town.tick = in.within<std::int64_t>(0, kTownTickMax, "the tick");
  out.set_tick(town.tick);
  out.set_age_tick(in.within<std::int64_t>(0, town.tick, "the tick of the last reload"));
  out.set_age_s(in.read<double>());
  const double game_s_per_tick = in.world.clock.game_s_per_real_s() / proto::kTicksPerSecond;
  town.age_s = out.age_s() + (town.tick - out.age_tick()) * game_s_per_tick;
  out.set_calendar_tick(in.within<std::int64_t>(0, town.tick, "the tick of the calendar"));
  const schedule::Calendar calendar = read_calendar(in, out.calendar_tick());
  out.set_calendar_ms(calendar.at(out.calendar_tick()).ms);
  town.now = calendar.at(town.tick);
  out.set_ticks_per_day(in.world.clock.ticks_per_day);
  out.set_detail(in.read<std::uint8_t>());
  out.set_seed(in.world.seed);
  in.list([&] {
    saved::Town::Avatar& avatar = *out.add_avatars();
    avatar.set_id(in.read<std::uint32_t>());
    avatar.set_spectator(in.flag());
    SnapshotWriter::write(in.position(), *avatar.mutable_position());
    SnapshotWriter::write(in.vec3(), *avatar.mutable_velocity_m_s());
    SnapshotWriter::write(in.vec2(), *avatar.mutable_facing());
    avatar.set_view_range_m(in.read<float>());
  });
  in.writer.begin_section("town", kSectionVersion);
  in.writer.add_town(out);
}

void read_spawned(Decoder& in, StoredNpc& npc, saved::Roster::Spawned& out) {
  npc.id = in.within<std::uint32_t>(1U << 22, kNone - 1, "the id of a spawned NPC");
  npc.group = &in.one_of<std::uint32_t>(in.world.people, "the entry of a spawned NPC");
  out.set_id(npc.id);
  out.set_entry(npc.group->entry);
  out.set_name(in.text());
  npc.home = in.place_or_none();
}

void migrate_roster(Decoder& in, StoredTown& town) {
  const std::uint32_t file_slots = in.world.npc_count();
  saved::Roster out;
  out.set_file_id_count(file_slots);
  out.set_next_id(in.read<std::uint32_t>());
  const std::span<const std::byte> living = in.byte_list();
  Decoder::require(living.size() == file_slots + in.world.spawn_room, "the number of NPCs");
  in.skip_list<std::uint32_t>();  // The free slots.
  const std::uint32_t just_removed = in.count();
  in.bytes(just_removed * sizeof(std::uint32_t));

  town.index_of_slot.assign(living.size(), kNone);
  town.npcs.reserve(living.size() - std::ranges::count(living, std::byte{0}));
  for (std::uint32_t slot = 0; slot < living.size(); ++slot) {
    if (living[slot] == std::byte{0}) {
      if (slot < file_slots) out.add_absent_ids(slot);
      continue;
    }
    town.index_of_slot[slot] = town.npcs.size();
    StoredNpc& npc = town.npcs.emplace_back();
    if (slot < file_slots) {
      Decoder::require(in.world.is_living(slot), "the id of an NPC");
      npc.id = slot;
      npc.group = &in.world.group_of(slot);
    } else {
      read_spawned(in, npc, *out.add_spawned());
    }
  }
  for (std::uint32_t left = just_removed; left > 0; --left) {
    StoredNpc removed;
    saved::Roster::Spawned dropped;
    read_spawned(in, removed, dropped);
  }
  in.writer.begin_section("roster", kSectionVersion);
  in.writer.add_town(out);
}

// A greeting is shown in place of the activity.
void read_greeting_doings(Decoder& in, StoredTown& town) {
  in.list([&] {
    StoredNpc* npc = town.find(in.read<std::uint32_t>());
    const saved::Doing doing = in.doing();
    if (npc != nullptr) *npc->greetings.mutable_running()->mutable_doing() = doing;
  });
}

void read_lines_for_room(Decoder& in, StoredTown& town) {
  in.skip<std::uint64_t>();  // How many tickets were issued.
  in.list([&] {
    const auto destination = in.read<std::uint32_t>();
    // For the destination "home", this is the home. For any other, it is a part of the ground.
    const auto home = in.read<std::uint32_t>();
    const auto ticket = in.read<std::uint64_t>();
    saved::Reservations& room = town.read_npc(in).room;
    room.set_ticket(ticket);
    if (destination == kNone) {
      Decoder::require(home < in.world.places.size(), "a home");
      room.set_place(in.writer.place(home));
    } else {
      Decoder::require(destination < in.world.destinations.size(), "a destination");
      room.set_destination(in.writer.destination(destination));
    }
  });
  in.skip_list<std::uint32_t>();  // The places at which room has just come free.
}

void skip_sentinel_lists(Decoder& in) {
  in.skip<std::uint32_t[2]>();
  in.list([&] {
    const bool has_owner = in.flag();
    in.skip<std::uint32_t, bool>();
    if (has_owner) in.skip<glm::vec2, float>();
    if (in.flag()) in.skip<glm::vec2, float>();
  });
  in.skip_list<std::uint32_t>();
  // Those who stay and those who leave. Each list of NPCs is followed by their positions.
  in.skip_list<std::uint32_t, glm::vec2>();
  in.skip_list<std::uint32_t, glm::vec2>();
}

void read_show(Decoder& in, StoredTown& town) {
  saved::Shows::Show& show = *town.shows.add_shows();
  show.set_stage(in.writer.place(in.place()));
  show.set_opened_tick(in.tick());
  if (const StoredNpc* npc = town.find(in.read<std::uint32_t>())) show.set_performer(npc->id);
  in.skip<std::uint32_t>();                 // The player who performs, who is among the guests too.
  if (in.flag()) in.skip<std::uint32_t>();  // Its observer in the sentinel lists.
  in.skip_list<std::uint32_t>();            // Those within reach.
  in.list([&] {
    if (const StoredNpc* npc = town.find(in.read<std::uint32_t>())) show.add_answered(npc->id);
  });
  in.skip<bool>();
  // Its slots. Their holders are listed again below.
  in.list([&] {
    in.skip<std::uint16_t>();
    if (in.flag()) in.skip<std::uint32_t>();
    in.ground();
  });
}

void read_shows(Decoder& in, StoredTown& town) {
  in.list([&] {
    in.place();
    town.read_npc(in).performs = true;
  });
  in.list([&] {
    saved::Shows::Guest& guest = *town.shows.add_guests();
    guest.set_stage(in.writer.place(in.place()));
    guest.set_avatar(in.read<std::uint32_t>());
  });
  in.skip_list<std::uint32_t>();  // The stages whose performers have just changed.
  in.list([&] { read_show(in, town); });
  in.list([&] {
    StoredNpc& npc = town.read_npc(in);
    npc.slot_place = in.place();
    npc.slot_number = in.read<std::uint16_t>();
  });
  in.list([&] {
    in.skip<std::uint32_t, std::uint16_t>();  // The slot, as above.
    StoredNpc& npc = town.read_npc(in);
    npc.post_before_claim = in.ground();
  });
}

Events read_events(Decoder& in) {
  Events events;
  in.list([&] {
    saved::RunningTree::Event& event = *events.Add();
    event.set_name(in.symbol());
    event.set_value(in.read<double>());
  });
  return events;
}

void migrate_shared_attributes(Decoder& in) {
  saved::SharedAttributes out;
  in.list([&] {
    saved::SharedAttributes::Owner& owner = *out.add_owners();
    owner.set_name(in.symbol());
    in.write_attributes(in.attributes(), *owner.mutable_values());
  });
  in.writer.begin_section("attributes", kSectionVersion);
  in.writer.add_town(out);
}

void read_greetings(Decoder& in, StoredTown& town) {
  in.list([&] {
    StoredNpc* npc = town.find(in.read<std::uint32_t>());
    saved::Greetings::Running running;
    running.set_avatar(in.read<std::uint32_t>());
    const auto wake_tick = in.read<std::int64_t>();
    running.set_last_tick(in.tick());
    running.set_wake_tick(in.same_trees() ? std::min(wake_tick, running.last_tick()) : town.tick);
    SnapshotWriter::write(in.vec3(), *running.mutable_position_before());
    SnapshotWriter::write(in.vec2(), *running.mutable_facing_before());
    *running.mutable_state() = in.tree_state(in.world.greeting.activity.tree);
    if (npc != nullptr) npc->greetings.mutable_running()->MergeFrom(running);
  });
  in.skip_list<std::uint32_t[2]>();  // The avatars' observers in the sentinel lists.
  in.list([&] {
    const proto::Tick until = in.tick();
    StoredNpc* npc = town.find(in.read<std::uint32_t>());
    const auto avatar = in.read<std::uint32_t>();
    if (npc == nullptr) return;
    saved::Greetings::Cooldown& cooldown = *npc->greetings.add_cooldowns();
    cooldown.set_avatar(avatar);
    cooldown.set_until_tick(until);
  });
}

StoredStation read_station(Decoder& in) {
  return {in.place(), in.ground(), in.read<float>(), in.read<std::uint16_t>()};
}

void read_seat(Decoder& in, StoredNpc& npc) {
  const world::PlaceId seat = in.place_or_none();
  if (seat != world::kNoPlace) npc.room.set_place(in.writer.place(seat));
}

void read_tree(Decoder& in, proto::Tick now, StoredNpc& npc) {
  const auto walk = in.within<std::uint8_t>(0, 2, "the end of a walk");
  const auto claim = in.within<std::uint8_t>(0, 3, "the claim of a slot");
  npc.attributes = in.attributes();
  if (!in.flag()) return;
  saved::RunningTree& running = npc.running.emplace();
  *running.mutable_state() = in.tree_state(in.tree());
  running.set_walk(walk);
  running.set_claim(claim);
  running.set_signals(in.read<std::uint8_t>());
  const auto wake_tick = in.read<std::int64_t>();
  if (!in.same_trees()) {
    running.set_wake_tick(now);
  } else if (wake_tick != kNoAlarm) {
    running.set_wake_tick(wake_tick);
  }
}

void read_step(Decoder& in, StoredNpc& npc) {
  // By the stored number of who has taken the NPC, which counts from 1.
  constexpr std::array<std::string_view, 5> kKinds = {"conversation", "errand", "player_talk",
                                                      "reaction", "hold"};
  npc.step = StoredStep{in.within<std::uint8_t>(1, 8, "the step of an activity")};
  npc.arrived = in.flag();
  if (npc.step == StoredStep::kGoingToSlot || npc.step == StoredStep::kWatching) {
    Decoder::require(in.world.kind_of(npc.station.place).event.has_value() &&
                         npc.slot_place == npc.station.place,
                     "the stage of a spectator");
  }
  if (npc.step < StoredStep::kOnDetourWay) return;
  StoredDetour& detour = npc.detour.emplace();
  detour.kind = kKinds[in.within<std::uint8_t>(1, kKinds.size(), "the kind of an activity") - 1];
  detour.place = in.place_or_none();
  if (in.flag()) detour.goal = in.goal();
  if (in.flag()) detour.activity = in.invocation();
  detour.status = in.text();
}

void read_npc(Decoder& in, const StoredTown& town, StoredNpc& npc) {
  npc.body = read_body(in);
  // Its cell of the watch, its sway, and whether it is watched or due to move.
  in.skip<std::uint16_t[2], std::int8_t, bool[2]>();
  npc.station = read_station(in);
  Decoder::require(in.flag() == npc.body.indoors, "being indoors");
  npc.doing = in.doing();
  read_seat(in, npc);
  read_schedule(in, town.now, npc);
  in.skip<std::int64_t>();  // The alarm for its next row.
  read_tree(in, town.tick, npc);
  read_step(in, npc);
}

}  // namespace

StoredTown read_core(Decoder& in) {
  StoredTown town;
  migrate_clock_and_avatars(in, town);
  migrate_roster(in, town);
  in.skip_list<glm::vec3>();  // The watched squares.
  skip_shared_crowd(in, town.index_of_slot.size());
  read_greeting_doings(in, town);
  read_lines_for_room(in, town);
  in.skip_list<std::uint32_t, std::int64_t>();  // Those who must judge when to set out.
  skip_sentinel_lists(in);
  read_shows(in, town);
  std::vector<std::pair<StoredNpc*, Events>> posted;
  in.list([&] {
    StoredNpc& npc = town.read_npc(in);
    posted.emplace_back(&npc, read_events(in));
  });
  migrate_shared_attributes(in);
  read_greetings(in, town);
  // The stranded who have yet to look for another place, and the news of detours.
  in.skip<bool>();
  in.skip_list<std::uint32_t>();
  in.skip_list<std::uint8_t[2], std::uint32_t>();

  for (StoredNpc& npc : town.npcs) read_npc(in, town, npc);
  for (auto& [npc, events] : posted) {
    if (npc->running) npc->running->mutable_events()->Swap(&events);
  }
  return town;
}

void read_traveller_core(Decoder& in, StoredTown& town) {
  StoredNpc& npc = town.npcs.at(0);
  Decoder::require(town.tick >= 0 && town.tick <= kTownTickMax, "the tick");
  town.now = read_calendar(in, 0).at(town.tick);
  read_seat(in, npc);
  npc.body = read_body(in);
  // Its sway, whether it goes round a block, and how many steps it is behind.
  in.skip<std::int8_t, bool, std::uint8_t>();
  npc.doing = in.doing();
  npc.station = read_station(in);
  migrate_decisions(in, town);
  read_schedule(in, town.now, npc);
  read_tree(in, town.tick, npc);
  Events events = in.flag() ? read_events(in) : Events();
  if (npc.running) npc.running->mutable_events()->Swap(&events);
  read_step(in, npc);
}

void migrate_decisions(Decoder& in, const StoredTown& town) {
  constexpr int kKeptDecisions = 6;
  in.writer.begin_section("decisions", kSectionVersion);
  for (const StoredNpc& npc : town.npcs) {
    saved::Decisions out;
    for (int decision = 0; decision < kKeptDecisions; ++decision) {
      const auto kind = in.within<std::uint8_t>(0, 12, "the kind of a decision");
      if (kind == 0) continue;
      out.add_fields(kind);
      out.add_fields(in.read<std::uint32_t>());
      out.add_fields(in.writer.place(in.place()));
      out.add_fields(in.writer.tree(in.tree()));
      out.add_fields(0);  // Version 1 kept no cause.
    }
    in.writer.add_npc(npc.id, out);
  }
}

}  // namespace townsfolk::sim::format_1
