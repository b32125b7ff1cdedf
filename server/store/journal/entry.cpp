#include "server/store/journal/entry.h"

#include <string>
#include <utility>

#include "base/random.h"
#include "server/world/format_1_sources.h"
#include "server/world/sources.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::store {
namespace {

constexpr std::int64_t kClockDayMax = 1'000'000;
constexpr std::uint32_t kPaceSpeedMax = 60;
constexpr float kAvatarCoordinateMaxM = 2 * nav::kLevelExtentMaxM;

void serialize_item(proto::PlaceAvatar& avatar, StateStream& stream) {
  serialize_avatar(avatar, stream);
}
void serialize_item(proto::RemoveAvatar& command, StateStream& stream) {
  stream.fields(command.avatar);
}

void serialize_item(proto::SetClock& command, StateStream& stream) {
  stream.field_within(command.time.day, 1, kClockDayMax, "a day");
  stream.field_within(command.time.second, 0, schedule::kSecondsPerDay, "a time of day");
}

void serialize_item(proto::ExtraTick& /*command*/, StateStream& /*stream*/) {}

// The ticket means nothing to a later run.
void serialize_item(proto::Order& order, StateStream& stream) {
  const std::string wire =
      stream.value(stream.reading() ? std::string() : order.message->SerializeAsString());
  if (!stream.reading()) return;
  order.from_first_release = stream.version() == 1;
  auto message = std::make_shared<v1::Order>();
  stream.require(message->ParseFromString(wire), "an order");
  order.message = std::move(message);
}

void serialize_item(proto::SetDetail& command, StateStream& stream) {
  using Level = proto::SetDetail::Level;
  stream.field_within(command.level, Level::kUsual, Level::kNone, "a level of detail");
}

// Which of its kinds a variant holds, as a byte.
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
void serialize_item(ApplyCommands& obey, StateStream& stream) {
  serialize_commands(obey.commands, stream);
}
void serialize_item(Reload& reload, StateStream& stream) { stream.fields(reload.rules); }
void serialize_item(Start& start, StateStream& stream) { stream.fields(start.rules, start.state); }
void serialize_item(End& /*end*/, StateStream& /*stream*/) {}
void serialize_item(Pace& pace, StateStream& stream) { stream.fields(pace); }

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
  stream.fields(lineage.place_names, lineage.homes);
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
  if (stream.reading() && stream.version() == 1) world::migrate_format_1_sources(sources);
  stream.require(sources.npcs.value_or(1) >= 1 && sources.npcs.value_or(1) <= world::kNpcsMax,
                 "the number of NPCs");
  if (stream.value(sources.start.has_value())) {
    schedule::TimeOfDay& start = stream.reading() ? sources.start.emplace() : *sources.start;
    stream.field_within(start.from, From::kMidnight, From::kSunset, "the time to start at");
    stream.field_within(start.offset_s, -INT32_MAX / 2, INT32_MAX / 2, "the time to start at");
  }
  serialize_lineage(sources.lineage, stream);
}

}  // namespace

// Carrying out changes nothing, here and below.
void write_entry(const Entry& entry, StateStream& out) {
  serialize_entry(const_cast<Entry&>(entry), out);
}

Entry read_entry(StateStream& in) {
  Entry entry;
  serialize_entry(entry, in);
  return entry;
}

void serialize(Rules& rules, StateStream& stream) {
  stream.fields(rules.full_detail_npcs_max);
  if (stream.reading()) rules.sources = std::make_shared<world::Sources>();
  serialize_sources(const_cast<world::Sources&>(*rules.sources), stream);
}

void serialize(Pace& pace, StateStream& stream) {
  stream.fields(pace.paused);
  stream.field_within(pace.speed, 1, kPaceSpeedMax, "a speed");
}

void serialize_avatar(proto::PlaceAvatar& avatar, StateStream& stream) {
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

void serialize_caller(proto::CallerKey& caller, StateStream& stream) {
  auto& [resume_key, role, avatar, subject] = caller;
  stream.fields(resume_key, avatar, subject);
  stream.field_within(role, proto::Role::kSpectator, proto::Role::kDirector, "a caller's role");
}

void serialize_receipt(proto::Receipt& receipt, StateStream& stream) {
  stream.fields(receipt.request_id, receipt.fingerprint, receipt.answer);
  stream.require(!receipt.answer.empty(), "an answer");
}

// The upper half is of the anchors alone. A Check in which that is 0 says nothing of them.
std::uint64_t digest_of(const proto::Changes& changes) {
  std::uint64_t digest = 0;
  const auto add = [&digest](auto... values) {
    std::uint64_t item = 0;
    ((item = item * 1'000'003 + static_cast<std::uint64_t>(values)), ...);
    digest = combine(digest, item);
  };
  const auto add_anchor = [&](proto::NpcId npc, const proto::Anchor& anchor) {
    const auto& position = anchor.position_cm;
    const auto& velocity = anchor.velocity_mm_per_tick;
    add(npc, position[0], position[1], position[2], velocity[0], velocity[1], velocity[2]);
  };
  for (const auto& one : changes.appeared) add_anchor(one.npc, one.anchor);
  for (const auto& one : changes.anchors) add_anchor(one.npc, one.anchor);
  const std::uint64_t motion = std::exchange(digest, 0);
  for (const auto& one : changes.disappeared) add(one.npc, one.reason);
  for (const auto& one : changes.appeared) add(one.npc, one.reason);
  for (const auto& [npc, doing] : changes.doings) {
    add(npc, doing.activity, doing.animation, doing.feeling.emotion, doing.feeling.intensity);
  }
  for (const auto& one : changes.place_events) add(one.place, one.opened, one.performer);
  for (const auto& one : changes.npc_events) add(one.npc, one.kind, one.avatar);
  for (const auto& one : changes.outcomes) add(one.refusal);
  return motion << 32 | (digest & UINT32_MAX);
}

}  // namespace townsfolk::store
