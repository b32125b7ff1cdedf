#include "cognition/learning/policy_file.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "base/state_stream.h"

namespace townsfolk::learning {
namespace {

static_assert(std::endian::native == std::endian::little);

// The first line is this and the format. Then come the header, the walks and the parameters.
constexpr std::string_view kPolicySignature = "townsfolk policy ";

struct PolicyHeader {
  // The checksum of everything after this field.
  std::uint64_t checksum;
  std::uint64_t fingerprint;
  std::int32_t days;
  float scale;
  std::uint32_t walks;
  std::uint32_t parameters;
};

template <typename Plain>
void append_plain(std::span<const Plain> values, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

template <typename Plain>
void take_plain(std::string_view& bytes, std::span<Plain> values) {
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(values.data()), values.size_bytes()));
}

std::uint64_t policy_checksum(std::string_view body) {
  return hash_bytes(std::as_bytes(std::span(body.substr(sizeof PolicyHeader::checksum))));
}

// Checks the first line, and returns what follows it.
absl::StatusOr<std::string_view> policy_body(std::string_view bytes) {
  if (bytes.empty()) return absl::DataLossError("is empty");
  const std::size_t line_end = bytes.find('\n');
  int format = 0;
  if (!bytes.starts_with(kPolicySignature) || line_end == bytes.npos ||
      !absl::SimpleAtoi(
          std::string(bytes.substr(kPolicySignature.size(), line_end - kPolicySignature.size())),
          &format)) {
    return absl::InvalidArgumentError("is not a policy file");
  }
  if (bytes[line_end - 1] == '\r') {
    return absl::DataLossError("is damaged: its line ends were converted, as if it were text");
  }
  if (format != kPolicyFormat) {
    return absl::FailedPreconditionError(
        fmt::format("is in format {}, and this Townsfolk reads format {}", format, kPolicyFormat));
  }
  return bytes.substr(line_end + 1);
}

// The planner uses real walk times, so a policy stays useful while they are close to the times that
// it was trained with.
absl::Status check_fit(const Policy& policy, const Rules& rules) {
  const auto stale = [](const std::string& why) {
    return absl::FailedPreconditionError("is stale: " + why);
  };
  if (policy.fingerprint != rules.fingerprint() ||
      policy.walk_minutes.size() != rules.walk_minutes.size()) {
    return stale("the attributes, activities or planning have changed since it was trained");
  }
  if (policy.days < rules.days) {
    return stale(fmt::format("it looks ahead {} of the {} days that a goal now has", policy.days,
                             rules.days));
  }
  for (std::size_t i = 0; i < rules.walk_minutes.size(); ++i) {
    const int learned = policy.walk_minutes[i];
    if (std::abs(std::int64_t{learned} - rules.walk_minutes[i]) <= rules.step_minutes()) continue;
    return stale(fmt::format("the walk from '{}' to '{}' took {} minutes, and now takes {}",
                             rules.places[i / rules.places.size()],
                             rules.places[i % rules.places.size()], learned,
                             rules.walk_minutes[i]));
  }
  return absl::OkStatus();
}

// Within these limits, no prediction can overflow.
bool has_sane_numbers(const Policy& policy) {
  constexpr float kWeightMax = 1e3F;
  constexpr float kScaleMax = 1e15F;
  return policy.days <= kDaysAheadMax && policy.scale > 0 && policy.scale <= kScaleMax &&
         std::ranges::all_of(policy.network.parameters,
                             [](float weight) { return std::abs(weight) <= kWeightMax; });
}

}  // namespace

std::string encode_policy(const Policy& policy) {
  const PolicyHeader header{0,
                            policy.fingerprint,
                            policy.days,
                            policy.scale,
                            static_cast<std::uint32_t>(policy.walk_minutes.size()),
                            static_cast<std::uint32_t>(policy.network.parameters.size())};
  std::string body;
  append_plain(std::span(&header, 1), body);
  append_plain<int>(policy.walk_minutes, body);
  append_plain<float>(policy.network.parameters, body);
  const std::uint64_t checksum = policy_checksum(body);
  std::string bytes = fmt::format("{}{}\n", kPolicySignature, kPolicyFormat);
  append_plain(std::span(&checksum, 1), bytes);
  return bytes.append(body, sizeof checksum);
}

absl::StatusOr<Policy> decode_policy(std::string_view bytes, const Rules& rules) {
  const absl::StatusOr<std::string_view> body = policy_body(bytes);
  if (!body.ok()) return body.status();
  std::string_view rest = *body;
  PolicyHeader header{};
  if (rest.size() < sizeof header) return absl::DataLossError("is cut short within its header");
  take_plain(rest, std::span(&header, 1));
  const std::size_t whole =
      bytes.size() - rest.size() + header.walks * sizeof(int) + header.parameters * sizeof(float);
  if (bytes.size() != whole) {
    return absl::DataLossError(fmt::format("is {}: it has {} bytes, and should have {}",
                                           bytes.size() < whole ? "cut short" : "damaged",
                                           bytes.size(), whole));
  }
  if (header.checksum != policy_checksum(*body)) {
    return absl::DataLossError("is damaged: its content does not match its checksum");
  }

  Policy policy{header.fingerprint, std::vector<int>(header.walks), header.days, header.scale,
                Network(Features(rules).count())};
  take_plain<int>(rest, policy.walk_minutes);
  if (absl::Status fit = check_fit(policy, rules); !fit.ok()) return fit;
  take_plain<float>(rest, policy.network.parameters);
  if (header.parameters != policy.network.parameters.size() || !has_sane_numbers(policy)) {
    return absl::DataLossError("is damaged: it holds a network that no training gives");
  }
  return policy;
}

}  // namespace townsfolk::learning
