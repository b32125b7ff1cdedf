#include "tests/security/forge.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/hmac.h>

#include <ctime>

namespace townsfolk::test {

std::string base64_url(std::string_view bytes) {
  return absl::WebSafeBase64Escape(std::string(bytes));
}

std::string sign_claims(std::string_view claims, std::string_view key, std::string_view header) {
  const std::string text = base64_url(header) + '.' + base64_url(claims);
  std::string mac(32, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(mac.data()), nullptr);
  return text + '.' + base64_url(mac);
}

std::string claims_for(std::string_view role, std::int64_t expires_in_s, std::string_view more) {
  return fmt::format(R"({{"role":"{}","exp":{}{}}})", role, std::time(nullptr) + expires_in_s,
                     more);
}

}  // namespace townsfolk::test
