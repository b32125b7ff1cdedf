#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "proto/changes.h"

namespace townsfolk::stream {

struct Refusal {
  // The numbers are those on the wire.
  enum class Reason : std::uint8_t {
    kNotAllowed = 1,
    kBadValue,
    kNotFound,
    kUnknownKind,
    kNotNow,
    kForgotten,
  };
  Reason reason = Reason::kBadValue;
  std::string detail;
};

constexpr Refusal::Reason reason_of(proto::Outcome::Refusal refusal) {
  return static_cast<Refusal::Reason>(static_cast<int>(refusal) + 1);
}

// Empty if the request was carried out.
using Verdict = std::optional<Refusal>;

}  // namespace townsfolk::stream
