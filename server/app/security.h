#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "server/app/file_watch.h"
#include "server/net/address/address.h"
#include "server/net/address/address_limits.h"
#include "server/net/http/http.h"
#include "server/net/security/admission.h"
#include "server/net/security/tls.h"

namespace townsfolk::app {

// docs/security.md explains each option.
struct SecurityOptions {
  // Without a key file, any keys are read from the environment.
  std::optional<std::filesystem::path> key_file;
  // The certificate and its key must be given together.
  std::optional<std::filesystem::path> tls_certificate;
  std::optional<std::filesystem::path> tls_key;
  bool open = false;
  bool public_metrics = false;
  net::AddressLimits limits;
};

// A server's keys, its certificate and its count of refusals. It reads the files again when they
// change. Once the network thread runs, only that thread may use it.
class Security {
 public:
  explicit Security(const SecurityOptions& options);

  absl::Status load();
  // Resolves an address to listen on. Fails if other machines can reach it, unless there is a key
  // or the server is open.
  absl::StatusOr<net::Address> approve(const net::Address& address) const;
  void log_summary(bool is_public) const;
  // Reads the files that have changed. Call it a few times a second. Returns true if there is a
  // new certificate.
  bool reload_files(bool even_if_unchanged);

  absl::StatusOr<proto::Grant> admit(std::string_view token, bool local);
  // Returns why the request may not read the metrics, or nothing if it may.
  std::optional<std::string> why_no_metrics(const net::HttpQuery& query);

  bool has_keys() const { return has_keys_; }
  // Null without TLS.
  const net::TlsContext::Pointer& tls() const { return tls_; }
  net::Refusals& refusals() { return refusals_; }
  const net::Refusals& refusals() const { return refusals_; }
  std::uint64_t reloads() const { return reloads_; }
  std::uint64_t failed_reloads() const { return failed_reloads_; }

 private:
  absl::Status load_keys();
  absl::Status load_certificate();
  bool count_reload(const absl::Status& status);
  void log_certificate() const;

  const SecurityOptions& options_;
  net::Admission admission_;
  // It does not change after load(), so any thread may read it.
  bool has_keys_ = false;
  net::TlsContext::Pointer tls_;
  net::Refusals refusals_;
  FileWatch key_watch_;
  FileWatch certificate_watch_;
  std::uint64_t reloads_ = 0;
  std::uint64_t failed_reloads_ = 0;
};

}  // namespace townsfolk::app
