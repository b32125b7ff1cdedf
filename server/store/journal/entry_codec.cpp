#include "server/store/journal/entry_codec.h"

#include <string>
#include <utility>

#include "server/world/file/sources.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::store {
namespace {

constexpr std::int64_t kClockDayMax = 1'000'000;
constexpr std::uint32_t kPaceSpeedMax = 60;
constexpr float kAvatarCoordinateMaxM = 2 * nav::kLevelExtentMaxM;

void serialize_item(proto::PlaceAvatar& avatar, StateStream& stream) {
  stream.fields(avatar.avatar, avatar.spectator);
  for (glm::vec3* vector : {&avatar.position, &avatar.velocity_m_s}) {
    for (int axis = 0; axis < 3; ++axis) {
      stream.field_within((*vector)[axis], -kAvatarCoordinateMaxM, kAvatarCoordinateMaxM,
                          "an avatar's motion");
    }
  }
  stream.finite_fields(avatar.facing);
  stream.field_within(avatar.view_range_m, 0, proto::kViewRangeMaxM, "an avatar's range");
}

void serialize_item(Pace& pace, StateStream& stream) {
  stream.fields(pace.paused);
  stream.field_within(pace.speed, 1, kPaceSpeedMax, "a speed");
}

void serialize_caller(proto::CallerKey& caller, StateStream& stream) {
  auto& [resume_key, role, avatar, subject] = caller;
  stream.fields(resume_key, avatar, subject);
  stream.field_within(role, proto::Role::kSpectator, proto::Role::kDirector, "a caller's role");
}

void serialize_receipt(proto::Receipt& receipt, StateStream& stream) {
  stream.fields(receipt.request_id, receipt.fingerprint, receipt.answer);
  stream.require(!receipt.answer.empty(), "an answer");
}

void serialize_item(proto::RemoveAvatar& command, StateStream& stream) {
  stream.fields(command.avatar);
}

void serialize_item(proto::SetClock& command, StateStream& stream) {
  stream.field_within(command.time.day, 1, kClockDayMax, "a day");
  stream.field_within(command.time.second, 0, schedule::kSecondsPerDay, "a time of day");
}

void serialize_item(proto::ExtraTick& /*command*/, StateStream& /*stream*/) {}

// The ticket is not stored, because it means nothing to a later run.
void serialize_item(proto::Order& order, StateStream& stream) {
  const std::string wire =
      stream.value(stream.reading() ? std::string() : order.message->SerializeAsString());
  if (!stream.reading()) return;
  auto message = std::make_shared<v1::Order>();
  stream.require(message->ParseFromString(wire), "an order");
  order.message = std::move(message);
}

void serialize_item(proto::SetDetail& command, StateStream& stream) {
  using Level = proto::SetDetail::Level;
  stream.field_within(command.level, Level::kUsual, Level::kNone, "a level of detail");
}

// Stores which alternative a variant holds, as one byte.
template <typename... Kinds>
void serialize_kind(std::variant<Kinds...>& value, StateStream& stream) {
  auto index = static_cast<std::uint8_t>(value.index());
  stream.field_below(index, sizeof...(Kinds), "a kind of entry");
  if (!stream.reading()) return;
  std::uint8_t each = 0;
  ((each++ == index ? void(value.template emplace<Kinds>()) : void()), ...);
}

void serialize_commands(std::vector<proto::Command>& commands, StateStream& stream) {
  const std::size_t count = stream.item_count(commands.size());
  for (std::size_t index = 0; index < count; ++index) {
    proto::Command& command = stream.reading() ? commands.emplace_back() : commands[index];
    serialize_kind(command, stream);
    std::visit([&](auto& item) { serialize_item(item, stream); }, command);
  }
}

void serialize_item(Tick& tick, StateStream& stream) { serialize_commands(tick.commands, stream); }
void serialize_item(ApplyCommands& applied, StateStream& stream) {
  serialize_commands(applied.commands, stream);
}
void serialize_item(Reload& reload, StateStream& stream) { stream.fields(reload.rules); }
void serialize_item(Start& start, StateStream& stream) { stream.fields(start.rules, start.state); }
void serialize_item(End& /*end*/, StateStream& /*stream*/) {}
void serialize_item(ShowEveryone& /*entry*/, StateStream& /*stream*/) {}

void serialize_item(Recover& recover, StateStream& stream) {
  auto& [npcs, entries, spawned_kept, minds, attributes, species_kept] = recover.recovery;
  stream.fields(recover.rules, recover.packed_state, npcs, entries, spawned_kept, minds, attributes,
                species_kept);
}

void serialize_item(Check& check, StateStream& stream) {
  stream.fields(check.tick, check.changes_digest, check.state_hash);
}

void serialize_item(Segment& segment, StateStream& stream) {
  stream.fields(segment.town_id, segment.first, segment.continues);
}

void serialize_item(Answered& answered, StateStream& stream) {
  serialize_caller(answered.caller, stream);
  serialize_receipt(answered.receipt, stream);
}

void serialize_entry(Entry& entry, StateStream& stream) {
  serialize_kind(entry, stream);
  std::visit([&](auto& item) { serialize_item(item, stream); }, entry);
}

void serialize_lineage(world::Lineage& lineage, StateStream& stream) {
  stream.fields(lineage.place_names, lineage.homes, lineage.texts);
  stream.require(std::ssize(lineage.homes) <= world::kNpcsMax, "the number of NPCs");
  for (const world::PlaceId home : lineage.homes) {
    stream.require(home == world::kNoPlace || home < lineage.place_names.size(), "a home");
  }
  const std::size_t count = stream.item_count(lineage.groups.size());
  std::uint64_t next_id = 0;
  for (std::size_t index = 0; index < count; ++index) {
    world::Lineage::Ids& ids =
        stream.reading() ? lineage.groups.emplace_back() : lineage.groups[index];
    stream.fields(ids.label, ids.first, ids.count);
    stream.require(ids.first >= next_id, "a group's first id");
    next_id = std::uint64_t{ids.first} + ids.count;
    stream.require(next_id <= lineage.homes.size(), "a group's last id");
  }
}

void serialize_sources(world::Sources& sources, StateStream& stream) {
  using From = schedule::TimeOfDay::From;
  stream.fields(sources.file, sources.files, sources.npcs, sources.seed, sources.policy);
  stream.require(sources.npcs.value_or(1) >= 1 && sources.npcs.value_or(1) <= world::kNpcsMax,
                 "the number of NPCs");
  if (stream.value(sources.start.has_value())) {
    schedule::TimeOfDay& start = stream.reading() ? sources.start.emplace() : *sources.start;
    stream.field_within(start.from, From::kMidnight, From::kSunset, "the time to start at");
    stream.field_within(start.offset_s, -INT32_MAX / 2, INT32_MAX / 2, "the time to start at");
  }
  serialize_lineage(sources.lineage, stream);
}

void serialize_receipts(RecentReceipts& recent, StateStream& stream) {
  auto written = recent.callers().begin();
  for (std::size_t left = stream.item_count(recent.callers().size()); left > 0; --left) {
    proto::CallerKey caller;
    proto::Receipts receipts;
    proto::Tick age_ticks = 0;
    if (!stream.reading()) {
      caller = written->first;
      receipts = written->second.receipts;
      age_ticks = recent.age_ticks_of(written++->second);
    }
    serialize_caller(caller, stream);
    stream.field_within(age_ticks, 0, 2 * RecentReceipts::kKeptTicks, "a receipt's age");
    stream.fields(receipts.forgotten_through);
    const std::size_t count = stream.item_count(receipts.latest.size());
    for (std::size_t index = 0; index < count; ++index) {
      serialize_receipt(stream.reading() ? receipts.latest.emplace_back() : receipts.latest[index],
                        stream);
    }
    if (stream.reading())
      stream.require(recent.restore(caller, std::move(receipts), age_ticks), "a caller");
  }
}

}  // namespace

// Writing changes nothing, so the casts here and below are safe.
void write_entry(const Entry& entry, StateStream& out) {
  serialize_entry(const_cast<Entry&>(entry), out);
}

void read_current_format(StateStream& in, std::deque<Entry>& entries) {
  while (in.unread_bytes() > 0) serialize_entry(entries.emplace_back(), in);
}

void serialize(Rules& rules, StateStream& stream) {
  stream.fields(rules.full_detail_npcs_max);
  if (stream.reading()) rules.sources = std::make_shared<world::Sources>();
  serialize_sources(const_cast<world::Sources&>(*rules.sources), stream);
}

void serialize(SaveMetadata& metadata, StateStream& stream) {
  stream.fields(metadata.town_id, metadata.entry_count, metadata.rules);
  serialize_item(metadata.pace, stream);
  serialize_receipts(metadata.receipts, stream);
}

}  // namespace townsfolk::store
