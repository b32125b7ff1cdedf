#include "tools/cli/arguments/cluster_arguments.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cognition/schedule/time_text.h"

namespace townsfolk::cli {
namespace {

constexpr std::size_t kClusterNameBytesMax = 64;
constexpr double kLeaseLongestS = 300;
constexpr double kReplicasMax = 5;
constexpr double kStoreLimitLeastMb = 10;
constexpr double kStoreLimitMostMb = 1e7;

std::optional<glm::ivec2> parse_districts(const std::string& text) {
  const std::vector<std::string> sides =
      absl::StrSplit(absl::StrReplaceAll(text, {{"X", "x"}, {"×", "x"}}), 'x');
  glm::ivec2 counts{1, 1};
  if (sides.size() != 2) return std::nullopt;
  for (int axis = 0; axis < 2; ++axis) {
    if (!absl::SimpleAtoi(sides[axis], &counts[axis]) || counts[axis] < 1) return std::nullopt;
  }
  return std::int64_t{counts.x} * counts.y <= sim::kDistrictsMax ? std::optional(counts)
                                                                 : std::nullopt;
}

bool is_cluster_name(const std::string& text) {
  return !text.empty() && text.size() <= kClusterNameBytesMax &&
         std::ranges::all_of(text, [](char each) {
           return absl::ascii_isalnum(each) || each == '-' || each == '_';
         });
}

}  // namespace

std::vector<Option> ClusterArguments::nats_options(bool required) {
  return {
      {.name = "--nats",
       .value_name = "URL[,...]",
       .help =
           "Join a cluster on this NATS, such as nats://127.0.0.1:4222 or tls://USER:PASSWORD@HOST",
       .value = &urls,
       .required = required,
       .shown_as = cluster::without_secrets},
      {"--cluster", "NAME", "Tells this town from others on the same NATS (townsfolk)", &name},
      {"--nats-creds", "FILE", "A NATS user's .creds file", &nats.credentials},
      {"--nats-ca", "FILE", "Speak TLS to NATS, and trust this authority (PEM)", &nats.authority},
      {"--nats-cert", "FILE", "Show NATS this certificate and chain (PEM)", &nats.certificate},
      {"--nats-key", "FILE", "That certificate's private key (PEM)", &nats.key}};
}

std::vector<Option> ClusterArguments::district_options() {
  return {
      {"--districts", "COLUMNSxROWS", "Divide the level among the cluster's servers (1x1)",
       &districts},
      {"--hold", "N", "The most districts that this server takes (any number)", &hold, false, 1,
       sim::kDistrictsMax},
      {"--lease", "DURATION", "How long a silent holder keeps its districts (5s)", &lease},
      {"--replicas", "N", "Copies that JetStream keeps of the cluster's streams (as it has, or 1)",
       &replicas, false, 1, kReplicasMax},
      {"--store-limit", "MB",
       "The most that the cluster's streams may hold (as they have, or no limit)", &store_limit_mb,
       false, kStoreLimitLeastMb, kStoreLimitMostMb},
      {"--change-world", "", "Bring a stopped cluster's town over to this world, if it has another",
       &change_world},
      {"--restore-backup", "N",
       "Put a stopped cluster's town back as it was before its Nth change of world",
       &restore_backup, false, 1}};
}

std::optional<std::string> ClusterArguments::read(app::ClusterOptions& options) const {
  if (!urls) {
    const bool any = name || nats.credentials || nats.authority || nats.certificate || nats.key ||
                     districts || hold || lease || replicas || store_limit_mb || change_world ||
                     restore_backup;
    if (!any) return std::nullopt;
    return "--cluster, --districts, --hold, --lease, --replicas, --store-limit, --change-world, "
           "--restore-backup and --nats-* are for a cluster: add --nats URL";
  }
  const absl::StatusOr<cluster::NatsAddress> address = cluster::parse_nats_urls(*urls);
  if (!address.ok()) return "--nats: " + std::string(address.status().message());
  if (nats.certificate.has_value() != nats.key.has_value()) {
    return "give both --nats-cert and --nats-key, or neither";
  }
  if (name && !is_cluster_name(*name)) {
    return fmt::format("--cluster: {} will not do; use up to {} of A-Z, a-z, 0-9, - and _",
                       world::quote(*name), kClusterNameBytesMax);
  }
  const std::optional<glm::ivec2> counts = parse_districts(districts.value_or("1x1"));
  if (!counts) {
    return fmt::format(
        "--districts: {} will not do; write columns and rows, like 4x2, for at most {} districts",
        world::quote(*districts), sim::kDistrictsMax);
  }
  const auto lease_s = schedule::parse_duration_s(lease.value_or("5s"));
  if (!lease_s || *lease_s < 1 || *lease_s > kLeaseLongestS) {
    return "--lease: " + world::quote(*lease) + " is not a duration from 1s to 5min";
  }
  options = {nats,
             name.value_or("townsfolk"),
             *counts,
             static_cast<std::uint32_t>(hold.value_or(sim::kDistrictsMax)),
             std::llround(*lease_s * 1000),
             {replicas, std::nullopt},
             change_world,
             restore_backup};
  if (store_limit_mb) options.streams.store_bytes = *store_limit_mb * 1'000'000;
  options.nats.address = *address;
  return std::nullopt;
}

}  // namespace townsfolk::cli
