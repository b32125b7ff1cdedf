#include "server/cluster/transport/streams.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "server/cluster/transport/archive.h"
#include "server/cluster/transport/jetstream_api.h"

namespace townsfolk::cluster {
namespace {

using Json = nlohmann::json;

// The limit for an account that requires one, when none is given.
constexpr std::int64_t kDefaultStoreBytes = 1'000'000'000;
// Each stream's share of the limit, in the order of Archive::Stream.
constexpr std::array<std::int64_t, 3> kStorePercents = {2, 80, 18};

// A full stream refuses new messages. By default it would drop its oldest.
void limit_stream(Json& config, std::int64_t bytes) {
  config["max_bytes"] = bytes;
  config["discard"] = "new";
}

std::int64_t share_of(std::int64_t store_bytes, Archive::Stream stream) {
  return store_bytes / 100 * kStorePercents.at(static_cast<std::size_t>(stream));
}

// Returns the stream's share of the default limit, within the account's limits.
std::int64_t default_stream_bytes(const Nats& nats, Archive::Stream stream, int replicas) {
  const Json account = ask_jetstream(nats, "INFO").value();
  const Json::json_pointer tier(fmt::format("/tiers/R{}/limits", replicas));
  const Json& limits = account.contains(tier) ? account.at(tier) : account.at("limits");
  const auto within = [&](const char* key, std::int64_t bytes, int copies) {
    const auto limit = limits.value(key, std::int64_t{0});
    return limit > 0 ? std::min(bytes, limit / copies) : bytes;
  };
  return within("storage_max_stream_bytes",
                share_of(within("max_storage", kDefaultStoreBytes, replicas), stream), 1);
}

void require_accepted(const ApiAnswer& answer) {
  switch (answer.error) {
    case JSStreamReplicasNotSupportedErr:
      throw ClusterError("--replicas: this NATS is a single server, so it keeps only one");
    case JSAccountResourcesExceededErr:
    case JSStorageResourcesExceededErr:
    case JSStreamMaxStreamBytesExceededErr:
      throw ClusterError(
          fmt::format("JetStream has no room for the cluster's streams ({}): give a smaller "
                      "--store-limit, or raise the limits of NATS and its account",
                      answer.description));
    default:
      answer.value();
  }
}

void apply_settings(const Nats& nats, const StreamSettings& settings, Archive::Stream stream,
                    Json& config) {
  if (settings.replicas) config["num_replicas"] = *settings.replicas;
  if (settings.store_bytes) limit_stream(config, share_of(*settings.store_bytes, stream));
  if (config.at("num_replicas") > 1 && is_older_than_2_10(nats)) {
    throw ClusterError(
        "--replicas: with more than one, a nats-server older than 2.10 can give a lease to two "
        "holders; upgrade it, or give --replicas 1");
  }
}

void create_stream(const Nats& nats, const Subjects& subjects, const StreamSettings& settings,
                   Archive::Stream stream) {
  const std::string name = stream_name(subjects, stream);
  Json config = {{"name", name},
                 {"subjects", Json::array({subjects.of(stream_word(stream), ">")})},
                 {"storage", "file"},
                 {"num_replicas", 1}};
  if (stream == Archive::Stream::kLease) config["max_msgs_per_subject"] = 1;
  apply_settings(nats, settings, stream, config);
  ApiAnswer answer = ask_jetstream(nats, "STREAM.CREATE." + name, config);
  if (answer.error == JSStreamMaxBytesRequiredErr) {
    limit_stream(config, default_stream_bytes(nats, stream, settings.replicas.value_or(1)));
    answer = ask_jetstream(nats, "STREAM.CREATE." + name, config);
  }
  require_accepted(answer);
}

void open_stream(const Nats& nats, const Subjects& subjects, const StreamSettings& settings,
                 Archive::Stream stream) {
  const std::string name = stream_name(subjects, stream);
  const ApiAnswer found = ask_jetstream(nats, "STREAM.INFO." + name);
  if (found.error == JSStreamNotFoundErr) return create_stream(nats, subjects, settings, stream);
  Json config = found.value().at("config");
  apply_settings(nats, settings, stream, config);
  if (config == found.body.at("config")) return;
  // A single server would accept the update, and still keep one copy.
  if (config.at("num_replicas") > 1 && !found.body.contains(Json::json_pointer("/cluster/name"))) {
    require_accepted({.error = JSStreamReplicasNotSupportedErr});
  }
  require_accepted(ask_jetstream(nats, "STREAM.UPDATE." + name, config));
}

}  // namespace

void open_streams(const Nats& nats, const Subjects& subjects, const StreamSettings& settings) {
  using enum Archive::Stream;
  try {
    for (const Archive::Stream stream : {kLease, kBlob, kLog}) {
      open_stream(nats, subjects, settings, stream);
    }
  } catch (const Json::exception& failure) {
    throw Unavailable(fmt::format("JetStream's answer cannot be read: {}", failure.what()));
  }
}

}  // namespace townsfolk::cluster
