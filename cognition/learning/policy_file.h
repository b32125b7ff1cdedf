#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "cognition/learning/policy.h"

namespace townsfolk::learning {

// Raise this number whenever the file's layout, the features or the network's shape change.
inline constexpr int kPolicyFormat = 1;
inline constexpr std::size_t kPolicyBytesMax = 1 << 20;

std::string encode_policy(const Policy& policy);

// Refuses bytes that are not a whole policy, and a policy that does not suit the rules. The message
// gives the cause, to follow the file's name: "is cut short".
absl::StatusOr<Policy> decode_policy(std::string_view bytes, const Rules& rules);

}  // namespace townsfolk::learning
