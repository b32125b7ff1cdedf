#pragma once

#include <cstdint>
#include <optional>

namespace townsfolk::client {

// Estimates the server's clock from pings.
class ServerClock {
 public:
  void add_pong(double sent_us, double server_us, double now_us) {
    const double trip_us = now_us - sent_us;
    if (trip_us < 0) return;
    // The fastest round trip is the most accurate. Its weight decays, because clocks and routes
    // change.
    hold_us_ *= 1.25;
    if (offset_us_ && trip_us > hold_us_) return;
    round_trip_us_ = trip_us;
    hold_us_ = trip_us + 100;
    offset_us_ = server_us - (sent_us + trip_us / 2);
  }

  // Nothing before the first pong.
  std::optional<double> server_time_us(std::int64_t now_us) const {
    if (!offset_us_) return std::nullopt;
    return static_cast<double>(now_us) + *offset_us_;
  }
  double round_trip_us() const { return round_trip_us_; }

 private:
  std::optional<double> offset_us_;
  double round_trip_us_ = 0;
  double hold_us_ = 0;
};

}  // namespace townsfolk::client
