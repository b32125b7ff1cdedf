#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "aoi/buffer.h"
#include "aoi/key_table.h"
#include "aoi/keys.h"
#include "aoi/types.h"

namespace townsfolk::aoi {

class Stepper;

struct Options {
  Bounds bounds;
  // An entity leaves a view this much further out than it enters.
  float hysteresis_m = 0;
  // Keeps the lists in order even while nobody observes, as look() needs.
  bool for_looks = false;
};

// Tells observers which entities enter and leave their views. A view is a square that reaches
// `range_m` from the observer along x and z, edges included. Lengths round to 1/256 m.
//
// Entities and observers have separate indices, which the caller chooses and keeps dense. Changes
// take effect together at the next step(). Calls on one instance must not overlap.
class Interest {
 public:
  static absl::StatusOr<Interest> create(const Options& options);
  Interest(Interest&&) noexcept;
  Interest& operator=(Interest&&) noexcept;
  ~Interest();

  // Adds or moves an entity. A refused call changes nothing.
  [[nodiscard]] Refusal set_entity(std::uint32_t entity, float x, float z) {
    if (!bounds_.contains(x, z) || entity >= table_.entity_capacity()) [[unlikely]] {
      if (const Refusal refusal = admit_entity(entity, x, z); refusal != Refusal::kNone) {
        return refusal;
      }
    }
    table_.set(static_cast<Node>(entity), key(kX, x), key(kZ, z));
    return Refusal::kNone;
  }
  // Adds, moves or resizes an observer.
  [[nodiscard]] Refusal set_observer(std::uint32_t observer, float x, float z, float range_m);

  // Sets the entities from index `first` on, and skips any that are refused. The spans must be
  // equally long.
  [[nodiscard]] Refusals set_entities(std::uint32_t first, std::span<const float> x,
                                      std::span<const float> z);
  // Like set_entities(), for observers.
  [[nodiscard]] Refusals set_observers(std::uint32_t first, std::span<const float> x,
                                       std::span<const float> z, std::span<const float> range_m);

  // Removes an entity: every view that held it gets a leave at the next step. If the index is set
  // again before then, it is a new entity, whose enters follow those leaves. An absent index is
  // ignored.
  void remove_entity(std::uint32_t entity);
  // Like remove_entity(), for an observer.
  void remove_observer(std::uint32_t observer);

  // Whether the index is set, counting calls since the last step.
  bool has_entity(std::uint32_t entity) const {
    return entity < table_.entity_capacity() && table_.now().present(static_cast<Node>(entity));
  }
  bool has_observer(std::uint32_t observer) const {
    return observer < table_.observer_capacity() && table_.now().present(low_sentinel(observer));
  }

  // The net changes since the last step, sorted by observer, then entity, then leave before enter.
  // They stay valid until the next step. Large steps use the caller's TBB arena.
  std::span<const Event> step();

  // The entities in a view as of the last step, in order.
  std::vector<std::uint32_t> view(std::uint32_t observer) const;

  // Appends the entities that an observer at this position would have seen at the last step, in any
  // order. It changes no list, so any number of threads may call it at once. Needs
  // Options::for_looks, a position within the bounds and a range within kMaxRangeM.
  void look(float x, float z, float range_m, Buffer<Node>& entities) const;

  // All the heap memory held, spare capacity and working buffers included.
  std::size_t memory_bytes() const;

 private:
  explicit Interest(const Options& options);

  Key key(Axis axis, float metres) const { return to_key_length(metres) + entity_origin_[axis]; }
  Refusal check_position(float x, float z) const;
  Refusal admit_entity(std::uint32_t entity, float x, float z);

  Bounds bounds_;
  // The key of an entity at coordinate 0.
  std::array<Key, 2> entity_origin_;
  KeyTable table_;
  std::unique_ptr<Stepper> stepper_;
};

}  // namespace townsfolk::aoi
