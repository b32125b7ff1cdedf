// Policy files. With one that is accepted, a day is planned.
#include <cmath>

#include "cognition/learning/planner.h"
#include "cognition/learning/policy_file.h"
#include "server/world/rules/goal_rules.h"
#include "tests/fuzz/targets/parts.h"

namespace townsfolk::fuzz {
namespace {

// No mutation would mend a checksum. So an input that starts with this gives the fields of a
// policy, which is then written with a true one.
constexpr std::string_view kFieldsMark = "fields:";

template <typename Plain>
Plain take_field(std::string_view& bytes) {
  Plain value{};
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
  return value;
}

template <typename... Plain>
std::string as_fields(Plain... values) {
  std::string bytes(kFieldsMark);
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

// Days, scale, changes to the two lengths, one walk, and then runs of equal weights.
learning::Policy policy_of_fields(std::string_view bytes, learning::Policy policy) {
  policy.days = take_field<std::int32_t>(bytes);
  policy.scale = take_field<float>(bytes);
  auto& weights = policy.network.parameters;
  weights.resize(weights.size() + take_field<std::int8_t>(bytes));
  policy.walk_minutes.resize(policy.walk_minutes.size() + take_field<std::uint8_t>(bytes));
  policy.walk_minutes.back() = take_field<std::int32_t>(bytes);
  while (!bytes.empty()) {
    const std::size_t first = take_field<std::uint16_t>(bytes);
    const std::size_t count = take_field<std::uint16_t>(bytes);
    const auto weight = take_field<float>(bytes);
    for (std::size_t at = first; at < first + count && at < weights.size(); ++at) {
      weights[at] = weight;
    }
  }
  return policy;
}

bool run_policies(std::string_view bytes) {
  const world::GoalRules& goals = *world_of_every_faculty()->goals;
  const std::string file =
      bytes.starts_with(kFieldsMark)
          ? encode_policy(policy_of_fields(bytes.substr(kFieldsMark.size()), *goals.policy))
          : std::string(bytes);
  const absl::StatusOr<learning::Policy> policy = decode_policy(file, goals.rules);
  if (!policy.ok()) return false;

  learning::TypicalGeography geography(goals.rules);
  learning::PlanRequest request;
  request.targets.low[0] = learning::to_amount(50);
  request.now.days_left = 2;
  const learning::DayPlan plan = learning::Planner(goals.rules, *policy).plan(request, geography);
  promise(std::isfinite(plan.score) && is_nightfall(goals.rules, plan.nightfall),
          "a plan has a score, and lasts the day");
  return true;
}

std::vector<std::string> policy_seeds() {
  const learning::Policy& policy = *world_of_every_faculty()->goals->policy;
  return {encode_policy(policy),
          as_fields(policy.days, policy.scale, std::int8_t{0}, std::uint8_t{0},
                    policy.walk_minutes.back(), std::uint16_t{3}, std::uint16_t{900}, 0.5F)};
}

}  // namespace

Target policies_target() { return {"policies", false, run_policies, policy_seeds}; }

}  // namespace townsfolk::fuzz
