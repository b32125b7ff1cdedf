#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Tokens as another library would make them, right or wrong.
namespace townsfolk::test {

inline constexpr std::string_view kFirstKey = "first-key-of-these-tests-0123456789";
inline constexpr std::string_view kSecondKey = "second-key-of-these-tests-0123456789";
inline constexpr std::string_view kHs256Header = R"({"alg":"HS256","typ":"JWT"})";

std::string base64_url(std::string_view bytes);
std::string sign_claims(std::string_view claims, std::string_view key = kFirstKey,
                        std::string_view header = kHs256Header);
// `more` holds further JSON members, and starts with a comma.
std::string claims_for(std::string_view role, std::int64_t expires_in_s = 600,
                       std::string_view more = "");

}  // namespace townsfolk::test
