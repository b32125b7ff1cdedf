#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

#include "server/sim/simulation.h"
#include "server/store/files/options.h"

namespace townsfolk::host {

// How long one tick of a simulation took.
struct TickTimes {
  std::int64_t duration_us = 0;
  std::array<std::int64_t, sim::kPhaseNames.size()> phase_us{};
  // Real time that passed before this tick and will not be made up.
  std::int64_t lost_us = 0;
};

// Everything that a host needs from the program around it. The defaults suit a program with one
// thread, no clock and no log.
struct Environment {
  // Reads a steady clock. Any thread may call it.
  std::function<std::int64_t()> now_us = [] { return 0; };
  store::Log log{[](std::string_view) {}, [](std::string_view) {}};
  // Runs work on the network thread, in order. Any thread may call it.
  std::function<void(std::function<void()>)> post = [](const auto& work) { work(); };
  // Called on an instance's tick thread for each tick.
  std::function<void(const TickTimes&)> on_tick = [](const TickTimes&) {};
  // Called on the network thread with the time that it took to send one tick's frames.
  std::function<void(std::int64_t duration_us)> on_frames_sent = [](std::int64_t) {};
};

}  // namespace townsfolk::host
