#pragma once

#include <cstdint>

#include "server/net/transport/system.h"

namespace townsfolk::app {

// Allows something at most once in each period, for example a warning that could flood the log.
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

}  // namespace townsfolk::app
