#pragma once

#include <array>
#include <cstdint>

#include "cognition/learning/day.h"
#include "cognition/learning/products.h"

namespace townsfolk::learning {

// Turns a situation and its targets into the network's inputs. Each quantity is interpolated
// between the two nearest of a row of knots, so that the first layer can learn any function of it,
// including thresholds. The inputs have parts: the time, the activity and place, and each
// attribute. The day must not be over.
class Features {
 public:
  static constexpr std::size_t kTimePart = 0;
  static constexpr std::size_t kActivityPart = 1;
  static constexpr std::size_t kFirstAttributePart = 2;
  static constexpr std::size_t kPartsMax = kFirstAttributePart + kAttributesMax;

  explicit Features(const Rules& rules);

  std::uint32_t count() const { return count_; }
  std::size_t parts() const { return parts_; }
  // Returns a key that, together with the targets, determines a part's inputs.
  static std::int32_t key(std::size_t part, const Situation& now) {
    if (part == kTimePart) return now.minute * (kDaysAheadMax + 1) + now.days_left;
    if (part == kActivityPart) return now.previous * int{kPlacesMax} + now.place;
    return now.attributes[part - kFirstAttributePart];
  }

  // Adds one row with all the inputs, sorted by column.
  void describe(const Situation& now, const Bounds& targets, SparseRows& rows) const;
  // Adds one row with one part's inputs, sorted by column.
  void describe_part(std::size_t part, const Situation& now, const Bounds& targets,
                     SparseRows& rows) const;

 private:
  SparseRows::Term* write(std::size_t part, const Situation& now, const Bounds& targets,
                          SparseRows::Term* terms) const;

  std::size_t parts_;
  Amounts least_{};
  std::array<float, kAttributesMax> per_amount_{};
  float knots_per_minute_;
  float per_minute_;
  std::uint32_t first_day_;
  std::uint32_t first_place_;
  std::uint32_t first_previous_;
  std::uint32_t first_attribute_;
  std::uint32_t count_;
};

}  // namespace townsfolk::learning
