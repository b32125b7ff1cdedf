#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace townsfolk::memory {

// Makes room for one more item. A vector that doubled would leave a quarter of every mind unused.
template <typename Item>
std::vector<Item>& with_room(std::vector<Item>& items) {
  if (items.size() == items.capacity()) {
    items.reserve(items.size() + std::max<std::size_t>(2, items.size() / 16));
  }
  return items;
}

}  // namespace townsfolk::memory
