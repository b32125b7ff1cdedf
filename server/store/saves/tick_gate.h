#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace townsfolk::store {

// Keeps a background thread's work between the ticks. A low priority is not enough: the kernel does
// not count that thread's core as idle, so it puts two of the tick's threads on one other core.
class TickGate {
 public:
  using Clock = std::chrono::steady_clock;

  // The background thread waits at most `wait_max` at a time, and then has `run_min` to work in.
  // So it goes on even if the ticks leave no gaps.
  TickGate(Clock::duration wait_max, Clock::duration run_min)
      : wait_max_(wait_max), run_min_(run_min) {}

  // The tick's thread calls these. A repeated call does nothing.
  void close() { is_closed_ = true; }
  void open();

  // One background thread calls this often, while it holds no lock that the tick needs.
  void pass() {
    if (is_closed_.load(std::memory_order_relaxed)) wait();
  }

 private:
  void wait();

  const Clock::duration wait_max_;
  const Clock::duration run_min_;
  std::atomic<bool> is_closed_ = false;
  std::mutex mutex_;
  std::condition_variable opened_;
  std::uint64_t open_count_ = 0;
  Clock::time_point runs_until_;
};

}  // namespace townsfolk::store
