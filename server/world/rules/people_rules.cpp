#include "server/world/rules/people_rules.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"

namespace townsfolk::world {

void StartValue::draw(std::uint64_t seed, NpcId npc, std::byte* attributes) const {
  constexpr std::uint64_t kUse = purpose("start values");
  Random random(seed, npc, kUse, key);
  if (!range) {
    const std::size_t choice = random.below(choices.size() / slot.bytes());
    std::copy_n(choices.data() + choice * slot.bytes(), slot.bytes(), attributes + slot.offset);
    return;
  }
  const double share = static_cast<double>(random.bits() >> 11) * 0x1p-53;
  const double width = range->most - range->least;
  const double value =
      range->least + (range->is_whole ? std::floor(share * (width + 1)) : share * width);
  behaviour::write_slot(slot, attributes + slot.offset, behaviour::Value::of_real(value));
}

}  // namespace townsfolk::world
