#include "cognition/emotion/feelings.h"

#include <algorithm>
#include <cmath>

namespace townsfolk::emotion {

float Feelings::Entry::at(std::uint32_t tick) const {
  const float now = peak * std::exp2(-static_cast<float>(tick - peak_tick) / half_life_ticks);
  return now < kIntensityMin ? 0 : now;
}

float Feelings::intensity(Emotion emotion, std::uint32_t tick) const {
  for (const Entry& entry : entries()) {
    if (entry.emotion == emotion) return entry.at(tick);
  }
  return 0;
}

std::optional<Feelings::Felt> Feelings::strongest(std::uint32_t tick) const {
  Felt best;
  for (const Entry& entry : entries()) {
    const float now = entry.at(tick);
    if (now > best.intensity || (now == best.intensity && entry.emotion < best.emotion)) {
      best = {entry.emotion, now};
    }
  }
  return best.intensity > 0 ? std::optional(best) : std::nullopt;
}

bool Feelings::raise(Felt felt, float half_life_ticks, std::uint32_t tick) {
  if (felt.intensity < kIntensityMin) return false;
  constexpr std::size_t kEmotionsMax = 6;
  auto* entry = std::ranges::find(entries_, felt.emotion, &Entry::emotion);
  const Entry fresh{felt.intensity, half_life_ticks, tick, felt.emotion};
  if (entry == entries_.end() && entries_.size() < kEmotionsMax) {
    entries_.push_back(fresh);
    return true;
  }
  if (entry == entries_.end()) {
    entry =
        std::ranges::min_element(entries_, {}, [&](const Entry& each) { return each.at(tick); });
  }
  if (entry->at(tick) >= felt.intensity) return false;
  *entry = fresh;
  return true;
}

void Feelings::end(Emotion emotion) {
  const auto ended = [&](const Entry& entry) { return entry.emotion == emotion; };
  entries_.erase(std::ranges::remove_if(entries_, ended).begin(), entries_.end());
}

void Feelings::drop_faded(std::uint32_t tick) {
  const auto faded = [&](const Entry& entry) { return entry.at(tick) == 0; };
  entries_.erase(std::ranges::remove_if(entries_, faded).begin(), entries_.end());
  if (entries_.empty()) entries_.shrink_to_fit();
}

}  // namespace townsfolk::emotion
