#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <type_traits>
#include <typeindex>
#include <utility>
#include <vector>

namespace townsfolk::sim {

// The moment between two ticks of which a snapshot is taken. If the town goes on while the snapshot
// is written, the cut holds copies of the state. Otherwise it gives the town's own state.
class Cut {
 public:
  // The memory of the copies. Each cut uses that of the last, since fresh pages are slow.
  class Buffers {
    friend class Cut;
    struct Buffer {
      std::shared_ptr<void> copy;
      std::uint64_t cut_number = 0;
    };

    // By the address and the type of the original.
    std::map<std::pair<const void*, std::type_index>, Buffer> buffers_;
    std::uint64_t cut_count_ = 0;
    std::atomic<bool> in_use_ = false;
  };

  // For a town that does not change until the snapshot has been written.
  Cut() = default;
  // For a town that goes on. If another cut still uses the buffers, this one makes its own.
  explicit Cut(Buffers& buffers);
  Cut(const Cut&) = delete;
  Cut& operator=(const Cut&) = delete;
  ~Cut();

  bool town_goes_on() const { return buffers_ != nullptr; }

  // Gives `live` as it is at the cut. Do not read the result before run_jobs() has returned. Two
  // calls for one object share a copy.
  template <typename Value>
  const Value& copy(const Value& live) {
    if constexpr (std::is_copy_assignable_v<Value>) {
      const auto make = [&] {
        if constexpr (std::is_default_constructible_v<Value>)
          return std::make_shared<Value>();
        else
          return std::make_shared<Value>(live);
      };
      return copy(live, make, [&live](Value& into) { into = live; });
    } else {
      // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a temporary is refused below.
      if (!town_goes_on()) return live;
      const auto [copy, is_stale] = buffer_of(&live, typeid(Value));
      if (is_stale) copy = std::make_shared<Value>(live);
      return *static_cast<const Value*>(copy.get());
    }
  }
  template <typename Value>
  const Value& copy(const Value&& temporary) = delete;
  // For an object that is copied in part. `make` gives a std::shared_ptr to a new object, and
  // `assign` fills that from `live`.
  template <typename Value, typename Make, typename Assign>
  const Value& copy(const Value& live, const Make& make, const Assign& assign) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a temporary is refused below.
    if (!town_goes_on()) return live;
    const auto [copy, is_stale] = buffer_of(&live, typeid(Value));
    if (!copy) copy = make();
    Value& into = *static_cast<Value*>(copy.get());
    if (is_stale) add_job([&into, assign] { assign(into); });
    return into;
  }
  template <typename Value, typename Make, typename Assign>
  const Value& copy(const Value&& temporary, const Make& make, const Assign& assign) = delete;

  // The job may read the town, and runs beside the other jobs.
  void add_job(std::function<void()> job) { jobs_.push_back(std::move(job)); }
  // Runs on the threads of the caller's arena. The town may go on after it.
  void run_jobs();

 private:
  // The flag is false if this cut has asked for the buffer before.
  std::pair<std::shared_ptr<void>&, bool> buffer_of(const void* live, std::type_index type);

  std::unique_ptr<Buffers> own_buffers_;
  Buffers* buffers_ = nullptr;
  std::vector<std::function<void()>> jobs_;
};

}  // namespace townsfolk::sim
