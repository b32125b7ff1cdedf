#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace townsfolk::aoi {

// A scratch array for branch-free loops. Call room(), write every candidate, advance the pointer
// only past those to keep, and then call end_at(). Unlike std::vector, it never zeroes new items.
template <typename T>
class Buffer {
 public:
  T* begin() const { return items_.get(); }
  T* end() const { return items_.get() + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t index) const { return items_[index]; }

  // Returns the end of the buffer, with at least `count` writable items after it.
  T* room(std::size_t count) {
    if (size_ + count > capacity_) grow(size_ + count);
    return end();
  }
  void end_at(const T* last) { size_ = last - begin(); }
  void push_back(const T& item) {
    *room(1) = item;
    ++size_;
  }
  void append(std::span<const T> items) {
    end_at(std::copy(items.begin(), items.end(), room(items.size())));
  }
  void clear() { size_ = 0; }
  // Empties the buffer, and returns room for `count` items.
  T* restart(std::size_t count) {
    clear();
    return room(count);
  }
  // Empties the buffer, and frees it if it is far larger than its last use needed. So one burst,
  // such as the first step, does not hold memory for ever.
  void recycle() {
    if (memory_bytes() > kAlwaysKeptBytes && capacity_ / 8 > size_) *this = Buffer();
    clear();
  }

  // NOLINTNEXTLINE(bugprone-sizeof-expression): some buffers do hold pointers.
  std::size_t memory_bytes() const { return capacity_ * sizeof(T); }

 private:
  static constexpr std::size_t kAlwaysKeptBytes = 64 << 10;

  [[gnu::noinline]] void grow(std::size_t needed) {
    capacity_ = needed + needed / 2;
    auto larger = std::make_unique_for_overwrite<T[]>(capacity_);
    std::copy(begin(), end(), larger.get());
    items_ = std::move(larger);
  }

  std::unique_ptr<T[]> items_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

template <typename T>
std::size_t heap_bytes(const Buffer<T>& buffer) {
  return buffer.memory_bytes();
}

template <typename T>
std::size_t heap_bytes(const std::vector<T>& vector) {
  return vector.capacity() * sizeof(T);
}

template <typename... Arrays>
std::size_t total_heap_bytes(const Arrays&... arrays) {
  return (heap_bytes(arrays) + ...);
}

}  // namespace townsfolk::aoi
