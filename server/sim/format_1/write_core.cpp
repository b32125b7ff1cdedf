// Writes the core's sections for each NPC. A detour or a show becomes an activity above a schedule
// that has yet to set out, since version 1 started a row afresh after every interruption.
#include "server/sim/entity/entities.pb.h"
#include "server/sim/format_1/parts.h"

namespace townsfolk::sim::format_1 {
namespace {

using saved::Activity;

// `fill` gives false for an NPC that has no message.
template <typename Message, typename Fill>
void write_section(SnapshotWriter& writer, std::string_view section, const StoredTown& town,
                   const Fill& fill) {
  writer.begin_section(section, kSectionVersion);
  for (const StoredNpc& npc : town.npcs) {
    if (Message out; fill(npc, out)) writer.add_npc(npc.id, out);
  }
}

Activity::Step step_of(const StoredNpc& npc) {
  switch (npc.step) {
    case StoredStep::kTravelling:
    case StoredStep::kGoingToSlot:
      return Activity::STEP_GOING;
    case StoredStep::kWaiting:
      // A traveller has left its turn behind.
      return npc.room.ticket() != 0 ? Activity::STEP_WAITING : Activity::STEP_NEW;
    case StoredStep::kStranded:
      return Activity::STEP_STRANDED;
    case StoredStep::kOnDetourWay:
      return npc.body.trip ? Activity::STEP_GOING : Activity::STEP_STRANDED;
    default:
      return Activity::STEP_ACTIVE;
  }
}

void write_detour(SnapshotWriter& writer, const StoredNpc& npc, Activity& out) {
  const StoredDetour& detour = *npc.detour;
  out.set_kind(writer.name(detour.kind));
  out.set_place(writer.place(detour.place));
  if (detour.goal) SnapshotWriter::write(*detour.goal, *out.mutable_goal());
  if (detour.activity) writer.write(*detour.activity, *out.mutable_tree());
  out.set_status(detour.status);
  out.set_arrived(npc.step == StoredStep::kOnDetour);
}

void write_spectator(SnapshotWriter& writer, const StoredNpc& npc, Activity& out) {
  constexpr float kSlotArrivalM = 0.15F;
  constexpr float kSlotSettleM = 0.5F;
  const world::PlaceId stage = npc.station.place;
  out.set_kind(writer.name("show"));
  out.set_place(writer.place(stage));
  SnapshotWriter::write({npc.station.post, kSlotArrivalM, kSlotSettleM}, *out.mutable_goal());
  writer.write(writer.index().world.kind_of(stage).event->invite, *out.mutable_tree());
  out.set_status("the show at " + writer.index().world.places[stage].name);
  out.set_arrived(npc.step == StoredStep::kWatching);
}

// Fills in the activity that moves the body.
void write_progress(SnapshotWriter& writer, const StoredNpc& npc, Activity& out) {
  out.set_step(step_of(npc));
  if (out.step() == Activity::STEP_NEW) return;
  saved::Station& station = *out.mutable_station();
  station.set_place(writer.place(npc.station.place));
  station.set_place_shape(writer.index().place_shape(npc.station.place));
  SnapshotWriter::write(npc.station.post, *station.mutable_post());
  station.set_settle_m(npc.station.settle_m);
  station.set_waypoint(npc.station.waypoint);
  if (npc.running) *out.mutable_running() = *npc.running;
  if (npc.slot_place == world::kNoPlace) return;
  out.mutable_reservations()->set_slot_place(writer.place(npc.slot_place));
  out.mutable_reservations()->set_slot_number(npc.slot_number);
  if (npc.post_before_claim) {
    SnapshotWriter::write(*npc.post_before_claim, *out.mutable_post_before_claim());
  }
}

void write_stack(SnapshotWriter& writer, const StoredNpc& npc, saved::Activities& out) {
  Activity& row = *out.add_stack();
  writer.write(npc.row_activity, *row.mutable_tree());
  *row.mutable_reservations() = npc.room;
  row.set_arrived(npc.arrived);
  if (npc.detour) {
    write_detour(writer, npc, *out.add_stack());
  } else if (npc.step >= StoredStep::kGoingToSlot) {
    write_spectator(writer, npc, *out.add_stack());
  }
  write_progress(writer, npc, *out.mutable_stack()->rbegin());
  if (npc.greetings.has_running()) out.add_stack()->set_kind(writer.name("greeting"));
}

void write_body(const StoredBody& body, saved::Body& out) {
  SnapshotWriter::write(body.position, *out.mutable_position());
  out.set_facing_x(body.facing.x);
  out.set_facing_z(body.facing.y);
  out.set_indoors(body.indoors);
  if (body.trip) SnapshotWriter::write(*body.trip, *out.mutable_trip());
}

}  // namespace

void write_npcs(Decoder& in, const StoredTown& town) {
  SnapshotWriter& writer = in.writer;
  write_section<saved::Home>(writer, "roster", town, [&](const StoredNpc& npc, auto& out) {
    out.set_place(writer.place(npc.home));
    return npc.home != world::kNoPlace;
  });
  write_section<saved::Body>(writer, "bodies", town, [&](const StoredNpc& npc, auto& out) {
    write_body(npc.body, out);
    return true;
  });
  write_section<saved::Entity>(writer, "entities", town, [](const StoredNpc& npc, auto& out) {
    *out.mutable_doing() = npc.doing;
    return true;
  });
  write_section<saved::Schedule>(writer, "schedules", town, [](const StoredNpc& npc, auto& out) {
    out = npc.schedule;
    return true;
  });
  write_section<saved::Attributes>(writer, "attributes", town,
                                   [&](const StoredNpc& npc, auto& out) {
                                     in.write_attributes(npc.attributes, *out.mutable_values());
                                     return out.values_size() > 0;
                                   });
  write_section<saved::Activities>(writer, "activities", town,
                                   [&](const StoredNpc& npc, auto& out) {
                                     write_stack(writer, npc, out);
                                     return true;
                                   });
  write_section<saved::Greetings>(writer, "greetings", town, [](const StoredNpc& npc, auto& out) {
    out = npc.greetings;
    return out.has_running() || out.cooldowns_size() > 0;
  });
}

void write_shows(SnapshotWriter& writer, const StoredTown& town) {
  saved::Shows out = town.shows;
  for (const StoredNpc& npc : town.npcs) {
    const auto& event = writer.index().world.kind_of(npc.station.place).event;
    const bool runs_performance =
        npc.step == StoredStep::kActive && event && event->when == npc.row_activity.tree;
    if (runs_performance && !npc.performs) out.add_called_off(npc.id);
  }
  writer.begin_section("shows", kSectionVersion);
  writer.add_town(out);
}

}  // namespace townsfolk::sim::format_1
