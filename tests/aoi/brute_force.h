#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ostream>
#include <vector>

#include "aoi/types.h"

namespace townsfolk::aoi {

inline void PrintTo(const Event& event, std::ostream* out) {
  *out << (event.change == Change::kEnter ? "enter(" : "leave(") << event.observer << ", "
       << event.entity << ")";
}

// A reference for Interest that tests every pair, with no lists.
class BruteForce {
 public:
  BruteForce(std::uint32_t entities, std::uint32_t observers, float hysteresis_m)
      : hysteresis_(units(hysteresis_m)),
        entities_(entities),
        observers_(observers),
        seen_(std::size_t{entities} * observers) {}

  void set_entity(std::uint32_t index, float x, float z) { place(entities_[index], x, z, 0); }
  void set_observer(std::uint32_t index, float x, float z, float range_m) {
    place(observers_[index], x, z, range_m);
  }
  void remove_entity(std::uint32_t index) { entities_[index] = {.removed = true}; }
  void remove_observer(std::uint32_t index) { observers_[index] = {.removed = true}; }

  std::vector<Event> step() {
    std::vector<Event> events;
    std::uint8_t* seen = seen_.data();
    for (std::uint32_t o = 0; o < observers_.size(); ++o) {
      const Body observer = observers_[o];
      const Body* entity = entities_.data();
      for (std::uint32_t e = 0, count = entities_.size(); e < count; ++e, ++entity, ++seen) {
        const long distance =
            std::max(std::abs(entity->x - observer.x), std::abs(entity->z - observer.z));
        if (*seen != 0 &&
            (observer.removed || entity->removed || distance > observer.range + hysteresis_)) {
          events.push_back({o, e, Change::kLeave});
          *seen = 0;
        }
        if (*seen == 0 && distance <= observer.range && observer.present && entity->present) {
          events.push_back({o, e, Change::kEnter});
          *seen = 1;
        }
      }
    }
    for (Body& body : entities_) body.removed = false;
    for (Body& body : observers_) body.removed = false;
    return events;
  }

  std::vector<std::uint32_t> view(std::uint32_t observer) const {
    std::vector<std::uint32_t> entities;
    for (std::uint32_t e = 0; e < entities_.size(); ++e) {
      if (seen_[observer * entities_.size() + e] != 0) entities.push_back(e);
    }
    return entities;
  }

 private:
  struct Body {
    long x = 0;
    long z = 0;
    long range = 0;
    bool present = false;
    bool removed = false;
  };

  static long units(float metres) { return std::lrint(metres * 256.0); }
  static void place(Body& body, float x, float z, float range_m) {
    body = {units(x), units(z), units(range_m), true, body.removed};
  }

  long hysteresis_;
  std::vector<Body> entities_;
  std::vector<Body> observers_;
  std::vector<std::uint8_t> seen_;
};

}  // namespace townsfolk::aoi
