#include "tools/bot/verify.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>

namespace townsfolk::bot {
namespace {

constexpr std::size_t kExamplesMax = 5;

// Empty if the two agree.
std::string difference(const client::Body& held, const proto::TrueNpc& truth, proto::Tick tick,
                       Verdict& verdict) {
  const float error_m =
      glm::distance(proto::position_at(held.track.latest(), tick), truth.position);
  verdict.position_error_max_m = std::max(verdict.position_error_max_m, error_m);
  if (error_m > kPositionErrorMaxM)
    return fmt::format("is {:.2f} m from where it should be", error_m);
  if (held.doing.activity != truth.activity) return "has the wrong activity";
  if (held.doing.animation != truth.animation) return "has the wrong animation";
  return {};
}

}  // namespace

void verify(const client::Replica& replica, const client::Sample& sample, float view_margin_m,
            Verdict& verdict) {
  const auto judge = [&](proto::NpcId npc, std::string_view fault) {
    ++verdict.compared;
    if (fault.empty()) return;
    ++verdict.mismatches;
    if (verdict.examples.size() == kExamplesMax) return;
    verdict.examples.push_back(fmt::format("at tick {}, NPC {} {}", sample.tick, npc, fault));
  };
  ++verdict.samples;
  absl::flat_hash_set<proto::NpcId> settled(sample.waiting.begin(), sample.waiting.end());
  settled.reserve(sample.npcs.size());
  for (const proto::TrueNpc& truth : sample.npcs) {
    const glm::vec3 offset = glm::abs(truth.position - sample.view_centre);
    const float beyond_range_m = std::max(offset.x, offset.z) - sample.view_range_m;
    if (beyond_range_m > view_margin_m + kPositionErrorMaxM) continue;
    if (!settled.insert(truth.npc).second) continue;
    if (const client::Body* held = replica.find_npc(truth.npc)) {
      judge(truth.npc, difference(*held, truth, sample.tick, verdict));
    } else if (beyond_range_m < -kPositionErrorMaxM) {
      judge(truth.npc, "is in view but not in the replica");
    }
  }
  replica.for_each_body([&](const client::Body& body) {
    if (body.kind != client::Body::Kind::kNpc || settled.contains(body.id)) return;
    judge(body.id, "is in the replica but not in view");
  });
}

}  // namespace townsfolk::bot
