#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "tools/bench/clusters/onlooker.h"

namespace townsfolk::bench {

// A group of Onlookers, run by a thread of their own. Seat n first tries port n, modulo the number
// of ports.
class Audience {
 public:
  struct Totals {
    int whole_views = 0;
    int drops = 0;
    int vanishings = 0;
    std::uint64_t samples = 0;
    std::uint64_t compared = 0;
    std::uint64_t mismatches = 0;
    // The lowest count of any onlooker.
    int clean_samples_min = 0;
    // Some of the mismatches, a line each.
    std::string examples;
  };

  // Each onlooker reads and writes once in `turn_every`.
  Audience(const std::vector<Seat>& seats, const std::vector<std::uint16_t>& ports,
           std::chrono::milliseconds turn_every = std::chrono::milliseconds(20));

  void move_to(std::size_t seat, glm::vec3 position);

  std::size_t size() const { return onlookers_.size(); }
  Sightings sightings(std::size_t seat) const;
  std::map<std::uint32_t, glm::vec3> npcs_in_view(std::size_t seat) const;
  std::map<std::uint32_t, glm::vec3> players_in_view(std::size_t seat) const;
  Totals totals() const;
  // Throws if some onlooker has no complete view in time.
  void await_views() const;
  // Whether every onlooker, from now on, verifies several samples in a row with no mismatch.
  bool verifies_clean_within(double timeout_s);

 private:
  void take_turns(const std::stop_token& stop, std::chrono::milliseconds turn_every);

  mutable std::mutex mutex_;
  std::deque<Onlooker> onlookers_;
  std::jthread thread_;
};

}  // namespace townsfolk::bench
