#include "cognition/learning/rules.h"

#include <algorithm>

#include "base/state_stream.h"

namespace townsfolk::learning {

bool Bounds::admit(const Amounts& amounts) const {
  int outside = 0;
  for (std::size_t i = 0; i < kAttributesMax; ++i) {
    outside |= static_cast<int>(amounts[i] < low[i]) | static_cast<int>(amounts[i] > high[i]);
  }
  return outside == 0;
}

Amount Bounds::gap(std::size_t attribute, Amount amount) const {
  return std::max({low[attribute] - amount, amount - high[attribute], 0});
}

void Rules::apply(const Amounts& effects, Amounts& amounts) const {
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    amounts[i] = std::clamp(amounts[i] + effects[i], attributes[i].least, attributes[i].most);
  }
}

float Rules::distance(const Amounts& amounts, const Bounds& targets) const {
  float sum = 0;
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    sum += attributes[i].weight * static_cast<float>(targets.gap(i, amounts[i]));
  }
  return sum / kUnit;
}

float Rules::typical_effect() const {
  float sum = 0;
  for (const Activity& activity : activities) {
    for (std::size_t i = 0; i < attributes.size(); ++i) {
      sum += attributes[i].weight * static_cast<float>(std::abs(activity.effects[i]));
    }
  }
  return sum / kUnit / static_cast<float>(std::max<std::size_t>(1, activities.size() - 1));
}

Amount Rules::grain(std::size_t attribute) const {
  const auto is_whole = [](Amount amount) { return amount % kUnit == 0; };
  const bool whole = is_whole(attributes[attribute].least) &&
                     is_whole(attributes[attribute].most) && is_whole(overnight[attribute]) &&
                     std::ranges::all_of(activities, [&](const Activity& activity) {
                       return is_whole(activity.effects[attribute]);
                     });
  return whole ? kUnit : 1;
}

std::uint64_t Rules::fingerprint() const {
  Rules own = *this;
  std::array sizes = {attributes.size(), activities.size(), places.size()};
  StateStream out;
  out.fields(sizes, own.day_minutes, own.change_cost, own.overnight);
  for (Attribute& attribute : own.attributes) {
    out.fields(attribute.least, attribute.most, attribute.weight);
  }
  for (Activity& activity : own.activities) {
    out.fields(activity.place, activity.opens, activity.closes, activity.minutes,
               activity.needs.low, activity.needs.high, activity.effects);
  }
  // Rules with no limited activity keep the fingerprint that policy files of format 1 hold.
  if (!limited.empty()) {
    for (Activity& activity : own.activities) out.fields(activity.limit);
  }
  return hash_bytes(out.bytes(), 0);
}

}  // namespace townsfolk::learning
