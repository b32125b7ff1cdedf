#include "tools/bench/clusters/census.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "tools/bench/clusters/requests.h"

namespace townsfolk::bench {
namespace {

// Holders are read one after another, so one reading could count an NPC on both sides of a border.
constexpr int kReadingsAlike = 5;

// Returns each district's count. Returns nothing while a district has no holder, or has a hand-over
// in progress.
std::optional<std::vector<int>> read_counts(Cluster& cluster) {
  std::vector<int> counts(cluster.districts());
  for (int district = 0; district < cluster.districts(); ++district) {
    const RunningServer* holder = cluster.find_holder(district);
    if (holder == nullptr ||
        metric_of(*holder, district_series("townsfolk_handovers_waiting", district)) != 0) {
      return std::nullopt;
    }
    counts[district] =
        static_cast<int>(metric_of(*holder, district_series("townsfolk_district_npcs", district)));
  }
  return counts;
}

int count_once_settled(Cluster& cluster) {
  std::optional<std::vector<int>> last;
  int alike = 0;
  cluster.await("the paused town's hand-overs have ended", [&] {
    std::optional<std::vector<int>> counts = read_counts(cluster);
    alike = counts && counts == last ? alike + 1 : 1;
    last = std::move(counts);
    return alike == kReadingsAlike;
  });
  return std::accumulate(last->begin(), last->end(), 0);
}

}  // namespace

NpcIds first_ids(int count) {
  NpcIds ids;
  for (int id = 0; id < count; ++id) ids.insert(id);
  return ids;
}

Census take_census(Cluster& cluster, const NpcIds& expected) {
  const std::uint16_t port = cluster.gateway_ports().at(0);
  insist(port, pause_request(true));
  const int counted = count_once_settled(cluster);
  const NpcIds listed = Commander(port).ids_in_role("");
  insist(port, pause_request(false));

  const auto found = static_cast<int>(
      std::ranges::count_if(listed, [&](std::uint32_t id) { return expected.contains(id); }));
  const int present = std::min(found, counted);
  return {.lost = static_cast<int>(expected.size()) - present,
          .extra = std::max(counted, static_cast<int>(listed.size())) - present};
}

}  // namespace townsfolk::bench
