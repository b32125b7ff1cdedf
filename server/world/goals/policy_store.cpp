#include "server/world/goals/policy_store.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "base/file.h"
#include "cognition/learning/policy_file.h"
#include "cognition/learning/trainer.h"
#include "server/nav/level/cache_entry.h"
#include "server/world/file/sources.h"

namespace townsfolk::world {
namespace {

// Raise the number whenever a training would give a different policy.
constexpr nav::CacheEntry::Kind kCachedPolicy{"townsfolk training 1\n", ".training"};

std::string shell_word(const std::string& text) {
  if (text.find_first_of(" \t\"'\\$&;|<>()*?#`") == text.npos) return text;
  return "'" + absl::StrReplaceAll(text, {{"'", "'\\''"}}) + "'";
}

absl::StatusOr<learning::Policy> read_policy(const std::filesystem::path& file,
                                             const learning::Rules& rules) {
  const absl::StatusOr<std::string> bytes = base::read_file(file, learning::kPolicyBytesMax);
  if (bytes.ok()) return learning::decode_policy(*bytes, rules);
  return absl::NotFoundError("cannot be used: " + std::string(bytes.status().message()));
}

std::string training_inputs(const GoalRules& goals) {
  const learning::Rules& rules = goals.rules;
  return fmt::format("{} {} {} ", rules.fingerprint(), rules.days,
                     learning::rounds_for(rules, goals.effort))
      .append(nav::bytes_of(rules.walk_minutes.data(), rules.walk_minutes.size()))
      .append(nav::bytes_of(rules.goal_shapes.data(), rules.goal_shapes.size()));
}

learning::Policy cached_or_trained(const GoalRules& goals, const PolicySource& source) {
  const nav::CacheEntry entry(nav::default_cache_folder(), kCachedPolicy, {training_inputs(goals)});
  auto cached = learning::decode_policy(entry.load().value_or(""), goals.rules);
  if (cached.ok()) return *std::move(cached);
  learning::Policy policy =
      learning::train(goals.rules, kTrainingSeed, learning::rounds_for(goals.rules, goals.effort),
                      [&](const learning::Trainer& /*trainer*/, float fraction) {
                        if (source.progress) source.progress(fraction);
                      });
  entry.store(learning::encode_policy(policy));
  return policy;
}

std::shared_ptr<const learning::Policy> fresh_policy(Loading& loading, const GoalRules& goals) {
  const PolicySource& source = loading.options.policy;
  if (source.file.empty()) {
    const World* previous = loading.options.previous.get();
    if (previous != nullptr && previous->goals && previous->goals->policy &&
        training_inputs(*previous->goals) == training_inputs(goals)) {
      return previous->goals->policy;
    }
    return std::make_shared<learning::Policy>(cached_or_trained(goals, source));
  }

  absl::StatusOr<learning::Policy> policy = read_policy(source.file, goals.rules);
  if (!policy.ok()) {
    loading.read.diagnostics().error(
        source.file.string(), {},
        fmt::format("this policy {}; train one with `townsfolk train {} --out {}`",
                    std::string(policy.status().message()), shell_word(loading.read.file()),
                    shell_word(source.file)));
    return nullptr;
  }
  loading.world.files.push_back(source.file);
  return std::make_shared<learning::Policy>(*std::move(policy));
}

}  // namespace

std::shared_ptr<const learning::Policy> obtain_policy(Loading& loading, const GoalRules& goals) {
  std::string& stored = loading.sources.policy;
  // A stored policy that this release cannot use is trained again.
  if (auto policy = learning::decode_policy(stored, goals.rules); policy.ok()) {
    return std::make_shared<learning::Policy>(*std::move(policy));
  }
  std::shared_ptr<const learning::Policy> policy = fresh_policy(loading, goals);
  if (policy) stored = learning::encode_policy(*policy);
  return policy;
}

}  // namespace townsfolk::world
