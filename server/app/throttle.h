#pragma once

#include <fmt/core.h>

#include <cstdint>

#include "proto/protocol.h"
#include "server/app/log.h"
#include "server/net/system.h"

namespace townsfolk::app {

// Lets a repeating warning through once in a while, so that no client can flood the log.
class Throttle {
 public:
  explicit Throttle(std::int64_t period_us) : period_us_(period_us) {}

  bool allows() {
    const std::int64_t now_us = net::now_us();
    if (now_us < next_us_) return false;
    next_us_ = now_us + period_us_;
    return true;
  }

 private:
  std::int64_t period_us_;
  std::int64_t next_us_ = 0;
};

inline void log_closing(const proto::Closing& closing, Throttle& throttle) {
  if (!throttle.allows()) return;
  log_warning(
      fmt::format("closed a client ({}): {}", proto::name_of(closing.reason), closing.detail));
}

}  // namespace townsfolk::app
