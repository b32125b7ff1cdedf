#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace townsfolk::aoi {

// Memory for a table that is read at random. A large one asks the kernel for huge pages, so that a
// read does not miss the TLB as well as the cache.
class TableMemory {
 public:
  TableMemory() = default;
  explicit TableMemory(std::size_t bytes);

  void* data() const { return data_.get(); }
  std::size_t bytes() const { return bytes_; }

 private:
  struct Free {
    std::size_t alignment;
    void operator()(void* data) const { ::operator delete(data, std::align_val_t{alignment}); }
  };

  std::size_t bytes_ = 0;
  std::unique_ptr<void, Free> data_{nullptr, Free{0}};
};

}  // namespace townsfolk::aoi
