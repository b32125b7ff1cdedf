#include "server/cluster/transport/nats_dial.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <stdexcept>

#include "server/cluster/transport/tls_probe.h"
#include "server/net/security/secret_file.h"

namespace townsfolk::cluster {
namespace {

// A server that has stopped reading delays a tick for this long, once.
constexpr std::int64_t kWriteDeadlineMs = 1'000;
constexpr std::int64_t kPingEveryMs = 2'000;
constexpr std::int64_t kReconnectEveryMs = 250;
constexpr std::int64_t kPayloadNeededBytes = 1 << 20;

using OptionsPointer = std::unique_ptr<natsOptions, decltype(&natsOptions_Destroy)>;

bool is_secure(const NatsOptions& options) {
  return options.address.tls || options.authority || options.certificate;
}

absl::Status check_readable(std::string_view flag, const std::optional<std::string>& file) {
  absl::Status status = file ? net::read_secret_file(*file).status() : absl::OkStatus();
  if (status.ok()) return status;
  return absl::InvalidArgumentError(fmt::format("{}: {}", flag, std::string(status.message())));
}

absl::Status set_secrets(const NatsOptions& given, natsOptions* options) {
  absl::Status status = check_readable("--nats-creds", given.credentials);
  status.Update(check_readable("--nats-cert", given.certificate));
  status.Update(check_readable("--nats-key", given.key));
  const auto note = [&](std::string_view flag, natsStatus result) {
    if (result == NATS_OK) return;
    status.Update(absl::InvalidArgumentError(fmt::format("{}: {}", flag, last_nats_error(result))));
  };
  if (!status.ok()) return status;
  const NatsAddress& address = given.address;
  if (address.password) {
    note("--nats",
         natsOptions_SetUserInfo(options, address.user.c_str(), address.password->c_str()));
  } else if (!address.user.empty()) {
    note("--nats", natsOptions_SetToken(options, address.user.c_str()));
  }
  if (given.credentials) {
    note("--nats-creds",
         natsOptions_SetUserCredentialsFromFiles(options, given.credentials->c_str(), nullptr));
  }
  if (is_secure(given)) natsOptions_SetSecure(options, true);
  if (given.authority) {
    note("--nats-ca", natsOptions_LoadCATrustedCertificates(options, given.authority->c_str()));
  }
  if (given.certificate) {
    note("--nats-cert", natsOptions_LoadCertificatesChain(options, given.certificate->c_str(),
                                                          given.key.value().c_str()));
  }
  return status;
}

void set_connection_options(const NatsAddress& address, natsOptions* options) {
  std::vector<const char*> urls;
  urls.reserve(address.urls.size());
  for (const std::string& url : address.urls) urls.push_back(url.c_str());
  natsOptions_SetServers(options, urls.data(), static_cast<int>(urls.size()));
  natsOptions_SetName(options, "townsfolk");
  natsOptions_SetMaxReconnect(options, -1);
  natsOptions_SetReconnectWait(options, kReconnectEveryMs);
  natsOptions_SetPingInterval(options, kPingEveryMs);
  natsOptions_SetWriteDeadline(options, kWriteDeadlineMs);
  natsOptions_SetFailRequestsOnDisconnect(options, true);
  // The library's pool has one thread unless told otherwise, which keeps subjects in order.
  natsOptions_UseGlobalMessageDelivery(options, true);
}

absl::Status why_not_connected(natsStatus result, const NatsOptions& options) {
  const std::string cause = last_nats_error(result);
  const std::string urls = fmt::format("{}", fmt::join(options.address.urls, ", "));
  const auto mentions = [lower = absl::AsciiStrToLower(cause)](std::string_view word) {
    return lower.find(word) != std::string::npos;
  };
  if (result == NATS_CONNECTION_AUTH_FAILED || mentions("authoriz") || mentions("authenticat")) {
    return absl::PermissionDeniedError(fmt::format(
        "NATS at {} refused the credentials ({}): check the URL's user, or --nats-creds", urls,
        cause));
  }
  if (const auto obstacle = find_tls_obstacle(options.address.urls.front(), is_secure(options))) {
    return absl::FailedPreconditionError(
        fmt::format("TLS with NATS at {} failed ({}): {}", urls, cause, *obstacle));
  }
  // Under TLS 1.3, a server that refuses our certificate disconnects only after the handshake.
  const bool hung_up = is_secure(options) && result == NATS_PROTOCOL_ERROR;
  if (result == NATS_SSL_ERROR || mentions("secure connection") || mentions("ssl") || hung_up) {
    return absl::PermissionDeniedError(fmt::format(
        "TLS with NATS at {} failed ({}): check tls://, --nats-ca and --nats-cert", urls, cause));
  }
  return absl::UnavailableError(fmt::format("NATS at {} does not answer ({})", urls, cause));
}

}  // namespace

std::string last_nats_error(natsStatus status) {
  natsStatus noted = NATS_OK;
  const char* text = nats_GetLastError(&noted);
  if (text == nullptr || *text == '\0' || noted != status) return natsStatus_GetText(status);
  // The text begins with a position in the library's source, which is cut off.
  const std::string_view whole = text;
  const std::size_t start = whole.starts_with('(') ? whole.find("): ") : std::string_view::npos;
  const std::string_view account =
      start == std::string_view::npos ? whole : whole.substr(start + 3);
  return std::string(account.empty() ? natsStatus_GetText(noted) : account);
}

absl::StatusOr<std::shared_ptr<void>> dial_nats(const NatsOptions& options) {
  natsOptions* made = nullptr;
  if (natsOptions_Create(&made) != NATS_OK) throw std::bad_alloc();
  const OptionsPointer settings(made, natsOptions_Destroy);
  set_connection_options(options.address, made);
  if (absl::Status status = set_secrets(options, made); !status.ok()) return status;
  natsConnection* connection = nullptr;
  if (const natsStatus result = natsConnection_Connect(&connection, made); result != NATS_OK) {
    return why_not_connected(result, options);
  }
  std::shared_ptr<void> handle(connection, natsConnection_Destroy);
  if (natsConnection_GetMaxPayload(connection) >= kPayloadNeededBytes) return handle;
  return absl::FailedPreconditionError(
      "NATS takes only small messages: set its max_payload to 1MB or more");
}

}  // namespace townsfolk::cluster
