#include "tools/bench/clusters/audience.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "server/net/transport/system.h"
#include "tools/bench/clusters/cluster.h"

namespace townsfolk::bench {
namespace {

// This limit keeps thousands of clients from joining at once.
constexpr std::size_t kJoinsPerTurn = 250;
// The first sample may have been on its way already.
constexpr int kCleanSamplesWanted = 2;

}  // namespace

Audience::Audience(const std::vector<Seat>& seats, const std::vector<std::uint16_t>& ports,
                   std::chrono::milliseconds turn_every) {
  if (seats.size() > net::raise_socket_limit()) {
    throw std::runtime_error(fmt::format("{} clients need a higher `ulimit -Hn`", seats.size()));
  }
  for (const Seat& seat : seats) onlookers_.emplace_back(seat, ports, onlookers_.size());
  thread_ = std::jthread(
      [this, turn_every](const std::stop_token& stop) { take_turns(stop, turn_every); });
}

void Audience::take_turns(const std::stop_token& stop, std::chrono::milliseconds turn_every) {
  for (std::size_t admitted = 0; !stop.stop_requested();) {
    const auto next_turn = std::chrono::steady_clock::now() + turn_every;
    admitted = std::min(admitted + kJoinsPerTurn, onlookers_.size());
    for (std::size_t seat = 0; seat < admitted; ++seat) {
      const std::lock_guard lock(mutex_);
      onlookers_[seat].take_turn();
    }
    std::this_thread::sleep_until(next_turn);
  }
}

void Audience::move_to(std::size_t seat, glm::vec3 position) {
  const std::lock_guard lock(mutex_);
  onlookers_.at(seat).move_to(position);
}

Sightings Audience::sightings(std::size_t seat) const {
  const std::lock_guard lock(mutex_);
  return onlookers_.at(seat).sightings();
}

std::map<std::uint32_t, glm::vec3> Audience::npcs_in_view(std::size_t seat) const {
  const std::lock_guard lock(mutex_);
  return onlookers_.at(seat).in_view(client::Body::Kind::kNpc);
}

std::map<std::uint32_t, glm::vec3> Audience::players_in_view(std::size_t seat) const {
  const std::lock_guard lock(mutex_);
  return onlookers_.at(seat).in_view(client::Body::Kind::kAvatar);
}

Audience::Totals Audience::totals() const {
  const std::lock_guard lock(mutex_);
  Totals sum{.clean_samples_min = std::numeric_limits<int>::max()};
  for (const Onlooker& onlooker : onlookers_) {
    const Sightings& seen = onlooker.sightings();
    sum.whole_views += seen.has_whole_view ? 1 : 0;
    sum.drops += seen.drops;
    sum.vanishings += seen.vanishings;
    sum.samples += seen.verdict.samples;
    sum.compared += seen.verdict.compared;
    sum.mismatches += seen.verdict.mismatches;
    sum.clean_samples_min = std::min(sum.clean_samples_min, seen.clean_samples);
    if (!seen.verdict.examples.empty()) sum.examples += seen.verdict.examples.front() + '\n';
  }
  return sum;
}

void Audience::await_views() const {
  if (wait_until([this] { return totals().whole_views == std::ssize(onlookers_); },
                 kClusterPatienceS))
    return;
  throw std::runtime_error(
      fmt::format("only {} of {} clients got a whole view", totals().whole_views, size()));
}

bool Audience::verifies_clean_within(double timeout_s) {
  {
    const std::lock_guard lock(mutex_);
    for (Onlooker& onlooker : onlookers_) onlooker.forget_clean_samples();
  }
  return wait_until([this] { return totals().clean_samples_min >= kCleanSamplesWanted; },
                    timeout_s);
}

}  // namespace townsfolk::bench
