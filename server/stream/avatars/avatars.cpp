#include "server/stream/avatars/avatars.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "proto/protocol.h"
#include "server/stream/limits.h"
#include "townsfolk/v1/director.pb.h"

namespace townsfolk::stream {
namespace {

using Column = google::protobuf::RepeatedField<float>;

constexpr proto::Tick kRoundTicks = 4;
// The owner of a followed avatar. Real callers are numbered from 1.
constexpr CallerId kRemoteDirector = 0;

Verdict check_columns(const v1::PlaceAvatars& request) {
  struct Named {
    std::string_view name;
    const Column& column;
    bool needed;
  };
  const int rows = request.avatar_ids_size();
  for (const Named& one :
       {Named{"x", request.x(), true}, Named{"y", request.y(), false},
        Named{"z", request.z(), true}, Named{"velocity_x", request.velocity_x(), false},
        Named{"velocity_y", request.velocity_y(), false},
        Named{"velocity_z", request.velocity_z(), false},
        Named{"headings_rad", request.headings_rad(), false},
        Named{"view_ranges_m", request.view_ranges_m(), false}}) {
    if (one.column.size() == rows || (one.column.empty() && !one.needed)) continue;
    return Refusal{Refusal::Reason::kBadValue,
                   fmt::format("`{}` has {} values for {} avatars: give one for each{}", one.name,
                               one.column.size(), rows, one.needed ? "" : ", or none")};
  }
  return std::nullopt;
}

Verdict check_each_once(const google::protobuf::RepeatedField<std::uint32_t>& column) {
  std::vector<proto::AvatarId> ids(column.begin(), column.end());
  if (!std::ranges::is_sorted(ids)) std::ranges::sort(ids);
  const auto twice = std::ranges::adjacent_find(ids);
  if (twice == ids.end()) return std::nullopt;
  return Refusal{Refusal::Reason::kBadValue,
                 fmt::format("avatar {} is listed twice: give each one row", *twice)};
}

}  // namespace

Refusal no_such_avatar(proto::AvatarId avatar) {
  return {Refusal::Reason::kNotFound,
          fmt::format("no director has an avatar {}: it was never placed, or has been removed",
                      avatar)};
}

proto::AvatarId Avatars::next_guest_id(proto::AvatarId first, std::uint32_t count) {
  do {
    last_guest_ = last_guest_ + 1 - first < count ? last_guest_ + 1 : first;
  } while (holders_.contains(last_guest_));
  return last_guest_;
}

std::optional<ClientId> Avatars::holder_of(proto::AvatarId avatar) const {
  const auto found = holders_.find(avatar);
  return found == holders_.end() ? std::nullopt : std::optional(found->second.client);
}

void Avatars::release(proto::AvatarId avatar, std::optional<LastPosition> last_position,
                      proto::Tick now) {
  holders_.erase(avatar);
  if (last_position && avatar <= proto::kAvatarIdChosenMax)
    last_positions_[avatar] = {*last_position, now};
}

std::optional<LastPosition> Avatars::last_position_of(proto::AvatarId avatar) const {
  const auto found = last_positions_.find(avatar);
  return found == last_positions_.end() ? std::nullopt : std::optional(found->second.first);
}

Verdict Avatars::read_rows(const v1::PlaceAvatars& request, const Placer& placer,
                           const aoi::Bounds& bounds) {
  rows_.clear();
  std::size_t count_after = directed_.size();
  for (int row = 0; row < request.avatar_ids_size(); ++row) {
    const auto value = [row](const Column& column) { return column.empty() ? 0 : column[row]; };
    const proto::AvatarId id = request.avatar_ids(row);
    if (id == proto::kNoAvatar || id > proto::kAvatarIdChosenMax) {
      return Refusal{Refusal::Reason::kBadValue,
                     fmt::format("an avatar's id is {}: choose one from 1 to {}", id,
                                 proto::kAvatarIdChosenMax)};
    }
    const auto known = directed_.find(id);
    if (known == directed_.end()) ++count_after;
    float range_m = value(request.view_ranges_m());
    if (range_m == 0) {
      range_m = known == directed_.end() ? kViewRangeDefaultM : known->second.last.view_range_m;
    }
    const float heading_rad = value(request.headings_rad());
    proto::PlaceAvatar& report = rows_.emplace_back(proto::PlaceAvatar{
        id,
        {value(request.x()), value(request.y()), value(request.z())},
        {value(request.velocity_x()), value(request.velocity_y()), value(request.velocity_z())},
        {std::cos(heading_rad), std::sin(heading_rad)},
        range_m});
    if (const std::optional<std::string> fault = check_move(report, bounds)) {
      return Refusal{Refusal::Reason::kBadValue, fmt::format("avatar {}: {}", id, *fault)};
    }
    report.view_range_m = std::min(range_m, placer.view_range_max_m);
  }
  if (count_after <= kDirectedAvatarsMax) return std::nullopt;
  return Refusal{Refusal::Reason::kNotNow,
                 fmt::format("directors may have {} avatars in all: remove those who have left",
                             kDirectedAvatarsMax)};
}

Verdict Avatars::place(const v1::PlaceAvatars& request, const Placer& placer,
                       const aoi::Bounds& bounds, proto::Tick now) {
  if (Verdict refusal = check_columns(request)) return refusal;
  if (Verdict refusal = check_each_once(request.avatar_ids())) return refusal;
  if (Verdict refusal = read_rows(request, placer, bounds)) return refusal;
  for (const proto::PlaceAvatar& report : rows_) direct(report, placer.director, now);
  return std::nullopt;
}

void Avatars::direct(const proto::PlaceAvatar& report, CallerId director, proto::Tick now) {
  Directed& directed = directed_[report.avatar];
  if (directed.generation == 0) {
    directed.generation = ++last_generation_;
    last_positions_.erase(report.avatar);
    // An avatar that joined the town as a spectator would stay one, so it must join again.
    const auto holder = holders_.find(report.avatar);
    if (holder != holders_.end() && holder->second.unseen) {
      give_command_(proto::RemoveAvatar{report.avatar});
    }
  }
  directed = {report, director, now, directed.generation};
  give_command_(report);
}

void Avatars::follow(const proto::PlaceAvatar& report, proto::Tick now) {
  const auto found = directed_.find(report.avatar);
  if (found == directed_.end() || found->second.owner == kRemoteDirector ||
      left_at_.contains(found->second.owner)) {
    direct(report, kRemoteDirector, now);
  }
}

void Avatars::unfollow(proto::AvatarId avatar) {
  if (is_followed(avatar)) drop(avatar);
}

bool Avatars::is_followed(proto::AvatarId avatar) const {
  const auto found = directed_.find(avatar);
  return found != directed_.end() && found->second.owner == kRemoteDirector;
}

std::vector<proto::AvatarId> Avatars::chosen_and_held() const {
  std::vector<proto::AvatarId> ids;
  for (const auto& [id, holder] : holders_) {
    if (id <= proto::kAvatarIdChosenMax) ids.push_back(id);
  }
  return ids;
}

Verdict Avatars::remove(const v1::RemoveAvatars& request) {
  if (Verdict refusal = check_each_once(request.avatar_ids())) return refusal;
  for (const proto::AvatarId id : request.avatar_ids()) {
    if (!is_directed(id)) return no_such_avatar(id);
  }
  for (const proto::AvatarId id : request.avatar_ids()) drop(id);
  return std::nullopt;
}

void Avatars::drop(proto::AvatarId avatar) {
  directed_.erase(avatar);
  give_command_(proto::RemoveAvatar{avatar});
}

void Avatars::advance(proto::Tick now) {
  if (now < next_round_at_) return;
  next_round_at_ = now + kRoundTicks;
  const auto long_ago = [now](const auto& left) { return now - left.second >= kOrphanTicks; };
  std::vector<proto::AvatarId> halted;
  std::vector<proto::AvatarId> orphans;
  for (auto& [id, directed] : directed_) {
    if (now - directed.placed_at < kCoastTicks) continue;
    if (std::exchange(directed.last.velocity_m_s, {}) != glm::vec3(0)) halted.push_back(id);
    const auto left = left_at_.find(directed.owner);
    if (left != left_at_.end() && long_ago(*left)) orphans.push_back(id);
  }
  // The hash table's order differs between runs, but the order of commands must not.
  std::ranges::sort(halted);
  std::ranges::sort(orphans);
  for (const proto::AvatarId id : halted) give_command_(directed_.at(id).last);
  for (const proto::AvatarId id : orphans) drop(id);
  absl::erase_if(left_at_, long_ago);
  absl::erase_if(last_positions_,
                 [now](const auto& one) { return now - one.second.second >= kLastPositionTicks; });
}

}  // namespace townsfolk::stream
