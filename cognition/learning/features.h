#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cognition/learning/day.h"
#include "cognition/learning/products.h"

namespace townsfolk::learning {

// Turns a situation and its targets into the network's inputs. Each quantity is interpolated
// between the two nearest of a row of knots, so that the first layer can learn any function of it,
// including thresholds. The inputs have parts: the time, the activity and place, each
// attribute, and the outlook if the rules have a limited activity. The day must not be over.
class Features {
 public:
  static constexpr std::size_t kTimePart = 0;
  static constexpr std::size_t kActivityPart = 1;
  static constexpr std::size_t kFirstAttributePart = 2;
  static constexpr std::size_t kPartsMax = kFirstAttributePart + kAttributesMax + 1;

  explicit Features(const Rules& rules);

  std::uint32_t count() const { return count_; }
  std::size_t parts() const { return parts_; }
  // Returns a key that, together with the targets and the outlook, determines a part's inputs.
  std::int32_t key(std::size_t part, const Situation& now) const {
    const std::int32_t time = now.minute * (kDaysAheadMax + 1) + now.days_left;
    if (part == kTimePart) return time;
    if (part == outlook_part_) return time * (kDaysAheadMax + 1) + now.day;
    if (part == kActivityPart) return now.previous * int{kPlacesMax} + now.place;
    return now.attributes[part - kFirstAttributePart];
  }

  // Adds one row with all the inputs, sorted by column.
  void describe(const Situation& now, const Bounds& targets, const Outlook& outlook,
                SparseRows& rows) const;
  // Adds one row with one part's inputs, sorted by column.
  void describe_part(std::size_t part, const Situation& now, const Bounds& targets,
                     const Outlook& outlook, SparseRows& rows) const;

 private:
  SparseRows::Term* write(std::size_t part, const Situation& now, const Bounds& targets,
                          const Outlook& outlook, SparseRows::Term* terms) const;
  SparseRows::Term* write_outlook(const Situation& now, const Outlook& outlook,
                                  SparseRows::Term* terms) const;

  std::size_t outlook_part_;
  std::size_t parts_;
  std::size_t part_terms_max_;
  // For each limited activity, 1 over the minutes for which it is open.
  std::vector<float> per_open_minute_;
  Amounts least_{};
  std::array<float, kAttributesMax> per_amount_{};
  float knots_per_minute_;
  float per_minute_;
  std::uint32_t first_day_;
  std::uint32_t first_place_;
  std::uint32_t first_previous_;
  std::uint32_t first_attribute_;
  std::uint32_t first_limit_;
  std::uint32_t count_;
};

}  // namespace townsfolk::learning
