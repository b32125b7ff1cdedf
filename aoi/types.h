#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"

namespace townsfolk::aoi {

inline constexpr float kMaxExtentM = 32'768;
inline constexpr float kMaxCoordinateM = 1'000'000;
inline constexpr float kMaxRangeM = 4'096;
inline constexpr float kMaxHysteresisM = 64;
inline constexpr std::uint32_t kMaxEntities = 1U << 26;
inline constexpr std::uint32_t kMaxObservers = 1U << 24;

// The ground that positions may lie on, in metres, edges included.
struct Bounds {
  float min_x = 0;
  float min_z = 0;
  float max_x = 0;
  float max_z = 0;

  // Whether the position is within the bounds. False for NaN.
  bool contains(float x, float z) const {
    return x >= min_x && x <= max_x && z >= min_z && z <= max_z;
  }
};

absl::Status check(const Bounds& bounds);

// Why a call changed nothing.
enum class Refusal : std::uint8_t {
  kNone,
  kNotFinite,
  kOutOfBounds,
  kBadRange,
  kBadIndex,
  kUnequalSpans
};

// Returns the cause and the remedy as a sentence.
std::string_view describe(Refusal refusal);

// What a bulk call skipped.
struct Refusals {
  std::uint32_t count = 0;
  std::uint32_t first_index = 0;
  Refusal first_reason = Refusal::kNone;
};

enum class Change : std::uint8_t { kLeave, kEnter };

struct Event {
  std::uint32_t observer;
  std::uint32_t entity;
  Change change;

  bool operator==(const Event&) const = default;
};

}  // namespace townsfolk::aoi
