#include "server/app/security.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <ctime>

#include "server/app/log.h"

namespace townsfolk::app {
namespace {

std::string count_of_keys(const net::Keys& keys) {
  return fmt::format("{} {}", keys.size(), keys.size() == 1 ? "key" : "keys");
}

// A pipe, such as a shell's <(...), can be read only once.
bool can_be_read_again(const std::optional<std::filesystem::path>& file) {
  std::error_code ignored;
  return file && !is_other(*file, ignored);
}

}  // namespace

Security::Security(const SecurityOptions& options)
    : options_(options), admission_{{}, options.open, options.public_metrics} {}

absl::Status Security::load() {
  const FileWatch::Time now = FileWatch::Time::clock::now();
  if (can_be_read_again(options_.key_file)) key_watch_.watch(std::array{*options_.key_file}, now);
  if (absl::Status status = load_keys(); !status.ok()) return status;
  has_keys_ = !admission_.keys.empty();
  if (!options_.tls_certificate || !options_.tls_key) return absl::OkStatus();
  certificate_watch_.watch(std::array{*options_.tls_certificate, *options_.tls_key}, now);
  return load_certificate();
}

absl::Status Security::load_keys() {
  absl::StatusOr<net::Keys> keys = net::load_keys(options_.key_file);
  if (keys.ok()) admission_.keys = *keys;
  return keys.status();
}

absl::Status Security::load_certificate() {
  const auto context = net::TlsContext::for_server(options_.tls_certificate.value_or(""),
                                                   options_.tls_key.value_or(""));
  if (context.ok()) tls_ = *context;
  return context.status();
}

absl::StatusOr<net::Address> Security::approve(const net::Address& address) const {
  absl::StatusOr<net::Address> resolved = net::resolve(address);
  if (!resolved.ok() || net::is_loopback(*resolved) || !admission_.keys.empty() || options_.open) {
    return resolved;
  }
  return absl::FailedPreconditionError(fmt::format(
      "other machines can reach {}, and there is no key. Make one with `townsfolk token --key-file "
      "town.keys --new-key` and add `--key-file town.keys`, or add `--open` to let anyone play",
      address.text()));
}

void Security::log_summary(bool is_public) const {
  const bool keyed = !admission_.keys.empty();
  log_info(keyed ? fmt::format("tokens are checked against {}", count_of_keys(admission_.keys))
                 : fmt::format("there is no key, so only programs of user {} on this machine may "
                               "direct the town; other clients are players",
                               geteuid()));
  if (tls_) log_certificate();
  if (options_.open) log_warning("the server is open: anyone with no token may play");
  if (keyed && !tls_ && is_public) {
    log_warning(
        "there is no TLS, so tokens can be read on their way: add --tls-cert and --tls-key");
  }
}

void Security::log_certificate() const {
  const double left_days = static_cast<double>(tls_->expires_at_s() - std::time(nullptr)) / 86'400;
  if (left_days > 0) {
    log_info(fmt::format("TLS is on, with a certificate that has {:.1f} days left", left_days));
  } else {
    log_warning("the TLS certificate has expired, and clients will refuse it: renew its file");
  }
}

bool Security::reload_files(bool even_if_unchanged) {
  const bool keys_due =
      key_watch_.saved() || (even_if_unchanged && can_be_read_again(options_.key_file));
  if (keys_due && count_reload(load_keys())) {
    log_info(fmt::format("the key file now has {}", count_of_keys(admission_.keys)));
  }
  const bool certificate_due = certificate_watch_.saved() ||
                               (even_if_unchanged && can_be_read_again(options_.tls_certificate) &&
                                can_be_read_again(options_.tls_key));
  if (!certificate_due || !count_reload(load_certificate())) return false;
  log_certificate();
  return true;
}

bool Security::count_reload(const absl::Status& status) {
  ++(status.ok() ? reloads_ : failed_reloads_);
  if (status.ok()) return true;
  log_warning(fmt::format("kept what was in use, because: {}", std::string(status.message())));
  return false;
}

absl::StatusOr<proto::Grant> Security::admit(std::string_view token, bool local) {
  return admission_.admit(token, local, std::time(nullptr), refusals_);
}

std::optional<std::string> Security::why_no_metrics(const net::HttpQuery& query) {
  auto cause = admission_.why_no_metrics(query.token, query.local, std::time(nullptr));
  if (cause) refusals_.count(net::Refusal::kMetricsForbidden);
  return cause;
}

}  // namespace townsfolk::app
