#include "tools/cli/arguments/connect_arguments.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "server/net/security/secret_file.h"
#include "server/net/security/token.h"

namespace townsfolk::cli {
namespace {

constexpr const char* kTokenVariable = "TOWNSFOLK_TOKEN";

absl::Status blame_connect_option(std::string_view option, const absl::Status& status) {
  return {status.code(), fmt::format("{}: {}", option, std::string(status.message()))};
}

absl::StatusOr<std::string> read_token(const std::optional<std::string>& file) {
  const char* const variable = std::getenv(kTokenVariable);
  absl::StatusOr<std::string> token =
      file ? net::read_secret_file(*file) : std::string(variable != nullptr ? variable : "");
  if (!token.ok()) return token;
  absl::StripAsciiWhitespace(&*token);
  if (!file && token->empty()) return token;
  // Text that is not a token may be a secret key, which must not be sent anywhere.
  if (token->size() > net::kTokenBytesMax || std::ranges::count(*token, '.') != 2 ||
      !std::ranges::all_of(*token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError("it must hold one token, as `townsfolk token` prints it");
  }
  return token;
}

}  // namespace

std::vector<Option> ConnectArguments::options() {
  return {
      {"--token-file", "FILE", "Holds the token to show (else $TOWNSFOLK_TOKEN, else none)",
       &token_file},
      {"--tls", "", "Use TLS, and trust the system's certificates", &tls},
      {"--tls-ca", "FILE", "Use TLS, and trust only the certificates in this PEM file", &tls_ca}};
}

absl::StatusOr<net::Credentials> ConnectArguments::credentials() const {
  const absl::StatusOr<std::string> token = read_token(token_file);
  if (!token.ok()) {
    return blame_connect_option(token_file ? "--token-file" : kTokenVariable, token.status());
  }
  if (!tls && !tls_ca) return net::Credentials{*token, nullptr};
  const auto context = net::TlsContext::for_client(tls_ca);
  if (!context.ok()) return blame_connect_option("--tls-ca", context.status());
  return net::Credentials{*token, *context};
}

}  // namespace townsfolk::cli
