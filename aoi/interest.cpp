#include "aoi/interest.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "aoi/scans.h"
#include "aoi/stepper.h"

namespace townsfolk::aoi {
namespace {

// Sets whole SIMD vectors where it can, and single items around a refusal and at the end.
// `set_vectors(offset, count)` returns how many items it set.
template <typename SetVectors, typename SetOne>
Refusals set_many(std::uint32_t first, std::size_t count, std::uint32_t limit,
                  SetVectors set_vectors, SetOne set_one) {
  const std::size_t allowed = std::min<std::size_t>(count, limit - std::min(first, limit));
  Refusals refusals;
  const auto refuse = [&](std::size_t offset, Refusal reason) {
    if (refusals.count++ == 0) refusals = {1, static_cast<std::uint32_t>(first + offset), reason};
  };
  for (std::size_t offset = 0; offset < allowed; ++offset) {
    offset += set_vectors(offset, allowed - offset);
    if (offset == allowed) break;
    if (const Refusal reason = set_one(offset); reason != Refusal::kNone) refuse(offset, reason);
  }
  for (std::size_t offset = allowed; offset < count; ++offset) refuse(offset, Refusal::kBadIndex);
  return refusals;
}

Refusals refuse_unequal(std::uint32_t first, std::size_t longest) {
  return {static_cast<std::uint32_t>(longest), first, Refusal::kUnequalSpans};
}

}  // namespace

absl::StatusOr<Interest> Interest::create(const Options& options) {
  if (absl::Status status = check(options.bounds); !status.ok()) return status;
  if (!(options.hysteresis_m >= 0) || options.hysteresis_m > kMaxHysteresisM) {
    return absl::InvalidArgumentError(absl::StrCat("the hysteresis is ", options.hysteresis_m,
                                                   " m: give 0 to ", kMaxHysteresisM, " m"));
  }
  return Interest(options);
}

Interest::Interest(const Options& options)
    : bounds_(options.bounds),
      entity_origin_{kFirstKey + kEntityKind - to_key_length(bounds_.min_x),
                     kFirstKey + kEntityKind - to_key_length(bounds_.min_z)},
      stepper_(std::make_unique<Stepper>(std::array{key(kX, bounds_.max_x), key(kZ, bounds_.max_z)},
                                         to_key_length(options.hysteresis_m), options.for_looks)) {}

Interest::Interest(Interest&&) noexcept = default;
Interest& Interest::operator=(Interest&&) noexcept = default;
Interest::~Interest() = default;

Refusal Interest::check_position(float x, float z) const {
  if (bounds_.contains(x, z)) return Refusal::kNone;
  return std::isfinite(x) && std::isfinite(z) ? Refusal::kOutOfBounds : Refusal::kNotFinite;
}

Refusal Interest::admit_entity(std::uint32_t entity, float x, float z) {
  if (entity >= kMaxEntities) return Refusal::kBadIndex;
  const Refusal refusal = check_position(x, z);
  if (refusal == Refusal::kNone) table_.reserve(entity + 1, 0);
  return refusal;
}

Refusal Interest::set_observer(std::uint32_t observer, float x, float z, float range_m) {
  if (observer >= kMaxObservers) return Refusal::kBadIndex;
  if (const Refusal refusal = check_position(x, z); refusal != Refusal::kNone) return refusal;
  if (!(range_m >= 0) || range_m > kMaxRangeM) return Refusal::kBadRange;
  table_.reserve(0, observer + 1);
  const Key reach = to_key_length(range_m) + kEntityKind;
  table_.set(low_sentinel(observer), key(kX, x) - reach, key(kZ, z) - reach);
  table_.set(high_sentinel(observer), key(kX, x) + reach, key(kZ, z) + reach);
  return Refusal::kNone;
}

Refusals Interest::set_entities(std::uint32_t first, std::span<const float> x,
                                std::span<const float> z) {
  if (x.size() != z.size()) return refuse_unequal(first, std::max(x.size(), z.size()));
  const auto set_vectors = [&](std::size_t offset, std::size_t count) {
    const auto entity = static_cast<std::uint32_t>(first + offset);
    table_.reserve(entity + count, 0);
    const std::size_t done = write_keys({entity, count, &x[offset], &z[offset], nullptr}, bounds_,
                                        entity_origin_, table_.now());
    if (done > 0) table_.touch(static_cast<Node>(entity), static_cast<Node>(entity + done - 1));
    return done;
  };
  return set_many(first, x.size(), kMaxEntities, set_vectors,
                  [&](std::size_t at) { return set_entity(first + at, x[at], z[at]); });
}

Refusals Interest::set_observers(std::uint32_t first, std::span<const float> x,
                                 std::span<const float> z, std::span<const float> range_m) {
  if (x.size() != z.size() || x.size() != range_m.size()) {
    return refuse_unequal(first, std::max({x.size(), z.size(), range_m.size()}));
  }
  const auto set_vectors = [&](std::size_t offset, std::size_t count) {
    const auto observer = static_cast<std::uint32_t>(first + offset);
    table_.reserve(0, observer + count);
    const std::size_t done = write_keys({observer, count, &x[offset], &z[offset], &range_m[offset]},
                                        bounds_, entity_origin_, table_.now());
    if (done > 0) table_.touch(low_sentinel(observer + done - 1), high_sentinel(observer));
    return done;
  };
  return set_many(first, x.size(), kMaxObservers, set_vectors, [&](std::size_t at) {
    return set_observer(first + at, x[at], z[at], range_m[at]);
  });
}

void Interest::remove_entity(std::uint32_t entity) {
  if (!has_entity(entity)) return;
  const auto node = static_cast<Node>(entity);
  if (table_.was().present(node)) stepper_->note_removal(node);
  table_.set(node, kAbsent, kAbsent);
}

void Interest::remove_observer(std::uint32_t observer) {
  if (!has_observer(observer)) return;
  if (table_.was().present(low_sentinel(observer))) stepper_->note_removal(low_sentinel(observer));
  table_.set(low_sentinel(observer), kAbsent, kAbsent);
  table_.set(high_sentinel(observer), kAbsent, kAbsent);
}

std::span<const Event> Interest::step() { return stepper_->step(table_); }

std::vector<std::uint32_t> Interest::view(std::uint32_t observer) const {
  return stepper_->view(table_, observer);
}

void Interest::look(float x, float z, float range_m, Buffer<Node>& entities) const {
  const Key reach = to_key_length(range_m) + kEntityKind;
  stepper_->lists().collect_square(table_.was(), key(kX, x) - reach, key(kZ, z) - reach, 2 * reach,
                                   entities);
}

std::size_t Interest::memory_bytes() const {
  return table_.memory_bytes() + stepper_->memory_bytes();
}

}  // namespace townsfolk::aoi
