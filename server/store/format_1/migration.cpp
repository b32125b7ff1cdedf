#include "server/store/format_1/migration.h"

#include <array>
#include <cfloat>

#include "server/store/format_1/reader.h"
#include "server/world/file/format_1_sources.h"
#include "server/world/file/sources.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::store::format_1 {
namespace {

constexpr std::int64_t kNpcsMax = 4'000'000;
constexpr std::uint32_t kNoHome = UINT32_MAX;

// The release stored each enum as one byte: its index in these lists.
enum class CommandKind : std::uint8_t {
  kPlaceAvatar,
  kRemoveAvatar,
  kSetClock,
  kOrder,
  kSetDetail
};
enum class EntryKind : std::uint8_t {
  kTick,
  kApplyCommands,
  kReload,
  kCheck,
  kStart,
  kEnd,
  kSegment,
  kPace,
  kAnswered
};
using Detail = proto::SetDetail::Level;
constexpr std::array kDetails = {Detail::kUsual, Detail::kInView, Detail::kNear, Detail::kNone};
using From = schedule::TimeOfDay::From;
constexpr std::array kTimeOrigins = {From::kMidnight, From::kSunrise, From::kSunset};
constexpr std::array kRoles = {proto::Role::kSpectator, proto::Role::kPlayer,
                               proto::Role::kDirector};

template <typename Enum, std::size_t Count>
Enum read_one_of(Reader& in, const std::array<Enum, Count>& values, std::string_view what) {
  return values[in.number_within<std::uint8_t>(0, Count - 1, what)];
}

world::Lineage read_lineage(Reader& in) {
  world::Lineage lineage;
  for (auto left = in.count(); left > 0; --left) lineage.place_names.push_back(in.text());
  for (auto left = in.count(); left > 0; --left) {
    const auto home = lineage.homes.emplace_back(in.number<std::uint32_t>());
    Reader::require(home == kNoHome || home < lineage.place_names.size(), "a home");
  }
  Reader::require(std::ssize(lineage.homes) <= kNpcsMax, "the number of NPCs");
  std::uint64_t next_id = 0;
  for (auto left = in.count(); left > 0; --left) {
    const world::Lineage::Ids ids{in.text(), in.number<std::uint32_t>(),
                                  in.number<std::uint32_t>()};
    Reader::require(ids.first >= next_id, "a group's first id");
    next_id = std::uint64_t{ids.first} + ids.count;
    Reader::require(next_id <= lineage.homes.size(), "a group's last id");
    lineage.groups.push_back(ids);
  }
  return lineage;
}

Rules read_rules(Reader& in) {
  const auto full_detail_npcs_max = in.number<std::int64_t>();
  auto sources = std::make_shared<world::Sources>();
  sources->file = in.text();
  for (auto left = in.count(); left > 0; --left) {
    const std::string name = in.text();
    sources->files.emplace(name, in.text());
  }
  if (in.flag()) sources->npcs = in.number_within<std::int64_t>(1, kNpcsMax, "the number of NPCs");
  sources->seed = in.optional_number<std::uint64_t>();
  sources->policy = in.text();
  if (in.flag()) {
    sources->start = {read_one_of(in, kTimeOrigins, "the time to start at"),
                      in.number_within(-INT32_MAX / 2, INT32_MAX / 2, "the time to start at")};
  }
  sources->lineage = read_lineage(in);
  // The release accepted some mistakes in these files that are errors now.
  world::migrate_format_1_sources(*sources);
  return {std::move(sources), full_detail_npcs_max};
}

proto::PlaceAvatar read_avatar(Reader& in) {
  const auto real = [&](float limit) {
    return in.number_within(-limit, limit, "an avatar's motion");
  };
  constexpr float kCoordinateMaxM = 32'768;
  proto::PlaceAvatar avatar{.avatar = in.number<std::uint32_t>(), .spectator = in.flag()};
  for (glm::vec3* vector : {&avatar.position, &avatar.velocity_m_s}) {
    for (int axis = 0; axis < 3; ++axis) (*vector)[axis] = real(kCoordinateMaxM);
  }
  for (int axis = 0; axis < 2; ++axis) avatar.facing[axis] = real(FLT_MAX);
  avatar.view_range_m = in.number_within<float>(0, 250, "an avatar's range");
  return avatar;
}

proto::Command read_command(Reader& in) {
  switch (in.number<CommandKind>()) {
    case CommandKind::kPlaceAvatar:
      return read_avatar(in);
    case CommandKind::kRemoveAvatar:
      return proto::RemoveAvatar{in.number<std::uint32_t>()};
    case CommandKind::kSetClock:
      return proto::SetClock{{in.number_within<std::int64_t>(1, 1'000'000, "a day"),
                              in.number_within<double>(0, 86'400, "a time of day")}};
    case CommandKind::kOrder: {
      auto message = std::make_shared<v1::Order>();
      Reader::require(message->ParseFromString(in.text()), "an order");
      return proto::Order{.message = std::move(message), .from_first_release = true};
    }
    case CommandKind::kSetDetail:
      return proto::SetDetail{read_one_of(in, kDetails, "a level of detail")};
  }
  throw DamagedState("a command is of an unknown kind");
}

std::vector<proto::Command> read_commands(Reader& in) {
  std::vector<proto::Command> commands;
  for (auto left = in.count(); left > 0; --left) commands.push_back(read_command(in));
  return commands;
}

Pace read_pace(Reader& in) {
  return {in.flag(), in.number_within<std::uint32_t>(1, 60, "a speed")};
}

proto::CallerKey read_caller(Reader& in) {
  const auto resume_key = in.number<std::uint64_t>();
  const auto avatar = in.number<std::uint32_t>();
  const std::string subject = in.text();
  return {resume_key, read_one_of(in, kRoles, "a caller's role"), avatar, subject};
}

proto::Receipt read_receipt(Reader& in) {
  proto::Receipt receipt{in.number<std::uint32_t>(), in.number<std::uint64_t>(), in.text()};
  Reader::require(!receipt.answer.empty(), "an answer");
  return receipt;
}

Entry read_entry(Reader& in) {
  switch (in.number<EntryKind>()) {
    case EntryKind::kTick:
      return Tick{read_commands(in)};
    case EntryKind::kApplyCommands:
      return ApplyCommands{read_commands(in)};
    case EntryKind::kReload:
      return Reload{read_rules(in)};
    case EntryKind::kCheck: {
      Check check{in.number<std::int64_t>(), in.optional_number<std::uint64_t>(),
                  in.optional_number<std::uint64_t>()};
      // That hash is of the state as release 0.1.0 laid it out.
      check.state_hash.reset();
      return check;
    }
    case EntryKind::kStart: {
      Start start{read_rules(in)};
      append(start.state, in.bytes());
      return start;
    }
    case EntryKind::kEnd:
      return End{};
    case EntryKind::kSegment:
      return Segment{in.number<std::uint64_t>(), in.number<std::uint64_t>(), in.flag()};
    case EntryKind::kPace:
      return read_pace(in);
    case EntryKind::kAnswered:
      return Answered{read_caller(in), read_receipt(in)};
  }
  throw DamagedState("an entry is of an unknown kind");
}

}  // namespace

void read(ByteView bytes, std::deque<Entry>& entries) {
  for (Reader in(bytes); !in.at_end();) entries.push_back(read_entry(in));
}

void read(ByteView bytes, SaveMetadata& metadata) {
  constexpr std::int64_t kReceiptAgeTicksMax = 12'000;
  Reader in(bytes);
  metadata = {in.number<std::uint64_t>(), in.number<std::uint64_t>(), read_rules(in),
              read_pace(in)};
  for (auto callers = in.count(); callers > 0; --callers) {
    const proto::CallerKey caller = read_caller(in);
    const auto age_ticks =
        in.number_within<std::int64_t>(0, kReceiptAgeTicksMax, "a receipt's age");
    proto::Receipts receipts{.forgotten_through = in.optional_number<std::uint32_t>()};
    for (auto left = in.count(); left > 0; --left) receipts.latest.push_back(read_receipt(in));
    Reader::require(metadata.receipts.restore(caller, std::move(receipts), age_ticks), "a caller");
  }
}

void read(ByteView bytes, Rules& rules) {
  Reader in(bytes);
  rules = read_rules(in);
}

}  // namespace townsfolk::store::format_1
