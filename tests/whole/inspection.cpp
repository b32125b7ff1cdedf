#include "tests/whole/inspection.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "tools/bot/verify.h"

namespace townsfolk::whole {
namespace {

// From anywhere in a trial's town, a view of this range takes in all of it.
constexpr float kWholeTownM = 100;

// Where detail has been shed, the simulation has a walker where its last long step left it.
proto::Truth forgive_long_steps(const proto::Truth& truth, const client::Client& client,
                                const proto::PlaceAvatar& own) {
  constexpr float kLongStepMaxM = 5;
  proto::Truth forgiven;
  for (proto::TrueNpc npc : truth) {
    const glm::vec3 offset = glm::abs(npc.position - own.position);
    if (const client::Body* held = client.replica().find_npc(npc.npc)) {
      const glm::vec3 drawn = proto::position_at(held->track.latest(), client.last_frame()->tick);
      if (glm::distance(drawn, npc.position) < kLongStepMaxM) npc.position = drawn;
    } else if (std::max(offset.x, offset.z) > own.view_range_m - kLongStepMaxM) {
      continue;
    }
    forgiven.push_back(npc);
  }
  return forgiven;
}

void inspect_avatars(const client::Replica& replica, const proto::PlaceAvatar& own,
                     const std::vector<proto::PlaceAvatar>& avatars) {
  std::set<proto::AvatarId> shown;
  replica.for_each_body([&](const client::Body& body) {
    if (body.kind == client::Body::Kind::kAvatar) shown.insert(body.id);
  });
  for (const proto::PlaceAvatar& other : avatars) {
    if (other.spectator || other.avatar == own.avatar) continue;
    const glm::vec3 offset = glm::abs(other.position - own.position);
    const bool near = std::max(offset.x, offset.z) < own.view_range_m / 2;
    // A moving avatar's position is extrapolated from its last report.
    const bool missed = shown.erase(other.avatar) == 0 && other.velocity_m_s == glm::vec3(0);
    demand(!near || !missed, fmt::format("avatar {} misses avatar {}", own.avatar, other.avatar));
  }
  demand(shown.empty(), fmt::format("avatar {} sees one that is not there", own.avatar));
}

}  // namespace

bool inspect(const client::Client& client, const Machine& machine, std::uint64_t& compared) {
  const std::optional<client::FrameInfo>& frame = client.last_frame();
  if (!frame || frame->waiting > 0 ||
      frame->server_time_us / 1000 != machine.tick_due_us() / 1000) {
    return false;
  }
  const sim::Simulation& town = machine.town();
  const std::vector<proto::PlaceAvatar> avatars = town.avatars();
  const auto own =
      std::ranges::find(avatars, client.welcome()->avatar, &proto::PlaceAvatar::avatar);
  if (own == avatars.end()) return false;

  proto::Truth truth = town.truth();
  if (town.detail() >= proto::SetDetail::Level::kNear)
    truth = forgive_long_steps(truth, client, *own);
  bot::Verdict verdict;
  bot::verify(client.replica(), {frame->tick, own->position, own->view_range_m, std::move(truth)},
              proto::kViewMarginM, verdict);
  if (verdict.mismatches > 0) {
    demand(false, fmt::format("the view of avatar {}: {}", own->avatar, verdict.examples.front()));
  }
  inspect_avatars(client.replica(), *own, avatars);
  const std::size_t shown = client.replica().open_events().size();
  const std::size_t open = town.counters().open_events;
  demand(own->view_range_m >= kWholeTownM ? shown == open : shown <= open,
         fmt::format("avatar {} sees {} open events of {}", own->avatar, shown, open));
  compared += verdict.compared;
  return true;
}

}  // namespace townsfolk::whole
