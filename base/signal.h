#pragma once

#include <functional>
#include <utility>
#include <vector>

namespace townsfolk {

// A typed event. Its listeners are called in the order in which they were connected.
template <typename... Arguments>
class Signal {
 public:
  void connect(std::function<void(Arguments...)> listener) {
    listeners_.push_back(std::move(listener));
  }
  void operator()(Arguments... arguments) const {
    for (const auto& listener : listeners_) listener(arguments...);
  }

 private:
  std::vector<std::function<void(Arguments...)>> listeners_;
};

}  // namespace townsfolk
