#pragma once

#include <mutex>
#include <utility>
#include <vector>

namespace townsfolk::host {

// Passes values from one thread to another, in order. Neither side waits for the other's work.
template <typename Value>
class Mailbox {
 public:
  // Returns true if the mailbox was empty, so that the reader may need to be woken.
  bool put(Value value) {
    const std::lock_guard lock(mutex_);
    values_.push_back(std::move(value));
    return values_.size() == 1;
  }

  std::vector<Value> take_all() {
    const std::lock_guard lock(mutex_);
    return std::exchange(values_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<Value> values_;
};

}  // namespace townsfolk::host
