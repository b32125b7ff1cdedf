#include "server/store/saves/tick_gate.h"

namespace townsfolk::store {

void TickGate::open() {
  {
    const std::lock_guard lock(mutex_);
    is_closed_ = false;
    ++open_count_;
  }
  opened_.notify_one();
}

void TickGate::wait() {
  if (Clock::now() < runs_until_) return;
  std::unique_lock lock(mutex_);
  // The next tick may have closed the gate again before this thread wakes.
  opened_.wait_for(lock, wait_max_,
                   [this, before = open_count_] { return !is_closed_ || open_count_ != before; });
  runs_until_ = Clock::now() + run_min_;
}

}  // namespace townsfolk::store
