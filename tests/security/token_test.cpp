#include "server/net/security/token.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <ctime>

#include "server/net/security/admission.h"
#include "tests/security/forge.h"
#include "tests/support/files.h"

namespace townsfolk::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::string_view verdict_on(const std::string& token, std::int64_t now_s = std::time(nullptr)) {
  const auto verdict = net::verify_token(token, {std::string(kFirstKey)}, now_s);
  const auto* fault = std::get_if<net::TokenFault>(&verdict);
  return fault != nullptr ? net::kRefusalNames[static_cast<int>(fault->reason)] : "valid";
}

TEST(Tokens, AGrantComesBackAsItWasMintedUntilTheSecondItExpires) {
  const std::string token = net::mint_token(
      {proto::Role::kPlayer, net::kTokenAvatarMax, 37.5, "梅", 60}, kFirstKey, 1000);
  const auto grant = std::get<proto::Grant>(
      net::verify_token(token, {std::string(kSecondKey), std::string(kFirstKey)}, 1010));
  EXPECT_EQ(grant.role, proto::Role::kPlayer);
  EXPECT_EQ(grant.avatar, net::kTokenAvatarMax);
  EXPECT_EQ(grant.view_range_max_m, 37.5);
  EXPECT_EQ(grant.subject, "梅");
  EXPECT_EQ(grant.valid_for_s, 50);
  EXPECT_EQ(verdict_on(token, 1059), "valid");
  EXPECT_EQ(verdict_on(token, 1060), "token_expired");
}

TEST(Tokens, NoChangeOfOneLetterAndNoShorteningIsValid) {
  const std::string token = sign_claims(claims_for("player"));
  ASSERT_EQ(verdict_on(token), "valid");
  for (std::size_t at = 0; at < token.size(); ++at) {
    EXPECT_NE(verdict_on(token.substr(0, at)), "valid");
    for (const int flip : {1, 2, 32, 128}) {
      std::string altered = token;
      altered[at] = static_cast<char>(altered[at] ^ flip);
      EXPECT_NE(verdict_on(altered), "valid") << altered;
    }
  }
}

TEST(Tokens, EachClaimIsHeldToItsRule) {
  const auto with = [](const std::string& claim) {
    return verdict_on(sign_claims(claims_for("player", 600, "," + claim)));
  };
  for (const char* claim :
       {R"("avatar":7.0)", R"("avatar":null)", R"("range":250)", R"("aud":"townsfolk")",
        R"("aud":["shop","townsfolk"])", R"("iss":"login","scope":{"a":[]})", R"("nbf":1.5)"}) {
    EXPECT_EQ(with(claim), "valid") << claim;
  }
  for (const char* claim :
       {R"("avatar":0)", R"("avatar":-1)", R"("avatar":1.5)", R"("avatar":"7")",
        R"("avatar":2147483648)", R"("range":0)", R"("range":251)", R"("range":"far")",
        R"("range":1e-300)", R"("sub":7)", R"("aud":"shop")", R"("aud":[])",
        R"("aud":{"x":"townsfolk"})", R"("nbf":99999999999)"}) {
    EXPECT_EQ(with(claim), "token_claims") << claim;
  }
  EXPECT_EQ(with(fmt::format(R"("sub":"{}")", std::string(129, 'x'))), "token_claims");
  EXPECT_EQ(with(fmt::format(R"("pad":"{}")", std::string(2000, 'x'))), "token_malformed");
  EXPECT_EQ(verdict_on(sign_claims(claims_for("admin"))), "token_claims");
  EXPECT_EQ(verdict_on(sign_claims(R"({"role":"player"})")), "token_claims");
  const std::int64_t in_milliseconds = std::time(nullptr) * 999;
  EXPECT_EQ(verdict_on(sign_claims(claims_for("player", in_milliseconds))), "token_claims");
}

TEST(Tokens, WhatIsSignedButIsNoHs256TokenIsMalformed) {
  for (const char* header : {R"({"alg":"none"})", R"({"alg":"RS256"})", R"({"alg":"?"})", "{}",
                             "[]", R"({"alg":7})", R"({"alg":"HS256","crit":["x"]})", "", "{"}) {
    EXPECT_EQ(verdict_on(sign_claims(claims_for("player"), kFirstKey, header)), "token_malformed")
        << header;
  }
  for (const char* claims : {"", "[1]", "7", "{", "\xff"}) {
    EXPECT_EQ(verdict_on(sign_claims(claims)), "token_malformed") << claims;
  }
}

TEST(Tokens, AnAccessTokenOfRfc9068IsValid) {
  for (const char* type : {"at+jwt", "application/at+jwt", "AT+JWT", "jwt", "application/jwt"}) {
    const std::string header = fmt::format(R"({{"alg":"HS256","kid":"1","typ":"{}"}})", type);
    EXPECT_EQ(verdict_on(sign_claims(claims_for("player"), kFirstKey, header)), "valid") << type;
  }
}

TEST(Tokens, EachRefusalNamesItsCause) {
  const std::string good = sign_claims(claims_for("player"));
  const auto with_header = [](const char* header) {
    return sign_claims(claims_for("player"), kFirstKey, header);
  };
  const auto with_claim = [](const std::string& claim) {
    return sign_claims(claims_for("player", 600, "," + claim));
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {with_header(R"({"alg":"HS256","typ":"logout+jwt"})"), "`typ` must be"},
      {with_header(R"({"alg":"HS256","typ":7})"), "`typ` must be"},
      {with_header(R"({"alg":"HS256","crit":["x"]})"), "has `crit`"},
      {with_header(R"({"alg":"HS512"})"), "`alg` must be"},
      {with_header("{"), "header is not a JSON object"},
      {sign_claims("[1]"), "claims are not a JSON object"},
      {sign_claims(claims_for("player"), kSecondKey), "not signed with a key of this server"},
      {good + std::string(299, 'A'), "not signed with HS256"},
      {"Bearer " + good, "not base64url"},
      {good + "=", "not base64url"},
      {good + ".a.b", "three parts"},
      {with_claim(fmt::format(R"("pad":"{}")", std::string(2000, 'x'))), "at most 2048"},
      {with_claim(fmt::format(R"("nbf":{})", std::time(nullptr) + 300)), "has not come yet"},
      {sign_claims(R"({"role":"player"})"), "`exp` must be given"}};
  for (const auto& [token, cause] : cases) {
    const auto verdict = net::verify_token(token, {std::string(kFirstKey)}, std::time(nullptr));
    EXPECT_THAT(std::get<net::TokenFault>(verdict).detail, HasSubstr(cause));
  }
}

TEST(Admission, FollowsTheTableInTheManual) {
  const std::string spectator = sign_claims(claims_for("spectator"));
  const auto row = [&](const net::Admission& admission) {
    net::Refusals ignored;
    std::vector<std::optional<proto::Role>> roles;
    for (const auto& [token, local] :
         {std::pair<std::string, bool>{"", true}, {"", false}, {spectator, false}, {"x", true}}) {
      const auto grant = admission.admit(token, local, std::time(nullptr), ignored);
      roles.push_back(grant.ok() ? std::optional(grant->role) : std::nullopt);
    }
    return roles;
  };
  using enum proto::Role;
  const net::Keys keys = {std::string(kFirstKey)};
  EXPECT_THAT(row({{}, true}), ElementsAre(kDirector, kPlayer, kPlayer, kDirector));
  EXPECT_THAT(row({keys}), ElementsAre(std::nullopt, std::nullopt, kSpectator, std::nullopt));
  EXPECT_THAT(row({keys, true}), ElementsAre(kPlayer, kPlayer, kSpectator, std::nullopt));
}

TEST(KeyFiles, AreReadAsEditorsSaveThem) {
  const ScratchFolder folder;
  const auto file = folder.write(
      "keys",
      fmt::format("\xEF\xBB\xBFtownsfolk-keys 1\r\n# 新\r  {} \r\n{}", kFirstKey, kSecondKey));
  EXPECT_THAT(*net::load_keys(file), ElementsAre(kFirstKey, kSecondKey));
  std::string utf16 = "\xFF\xFE";
  for (const char letter : fmt::format("{}\r\n", kFirstKey)) utf16 += {letter, '\0'};
  EXPECT_THAT(net::load_keys(folder.write("wide", utf16)).value(), ElementsAre(kFirstKey));
}

TEST(KeyFiles, AMistakeIsPlacedAndNeverQuoted) {
  std::string nine;
  for (int count = 0; count < 9; ++count) nine += fmt::format("{}\n", kFirstKey);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"# none\n", "keys holds no key"},
      {"\nkey-of-these", "keys:2:1: a key has 32 to 512"},
      {fmt::format("{} # old", kFirstKey), "keys:1:1: a key is a line"},
      {fmt::format("townsfolk-keys 2\n{}", kFirstKey), "keys:1:1: this version"},
      {nine, "keys:9:1: keep at most 8"}};
  for (const auto& [text, expected] : cases) {
    const std::string message(net::parse_keys(text, "keys").status().message());
    EXPECT_THAT(message, HasSubstr(expected));
    EXPECT_THAT(message, Not(HasSubstr("key-of-these")));
  }
  EXPECT_THAT(net::load_keys(kFirstKey).status().ToString(), Not(HasSubstr("key-of-these")));
}

TEST(KeyFiles, ANewKeyGoesFirstAndNothingIsLost) {
  const ScratchFolder folder;
  const auto fresh = folder.path() / "fresh";
  EXPECT_EQ(*net::add_new_key(fresh), 1);
  using std::filesystem::perms;
  EXPECT_EQ(status(fresh).permissions(), perms::owner_read | perms::owner_write);

  for (const char* opening : {"", "# ours\ntownsfolk-keys 1\n"}) {
    const auto file = folder.write("keys", fmt::format("{}# May\n{}", opening, kFirstKey));
    EXPECT_EQ(*net::add_new_key(file), 2);
    EXPECT_THAT(read_file(file), ::testing::MatchesRegex(fmt::format(
                                     "{}[0-9a-f]{{64}}\n# May\n{}\n", opening, kFirstKey)));
    EXPECT_NE(net::load_keys(file)->front(), net::load_keys(fresh)->front());
  }
  const auto other = folder.write("world.yaml", "format: 1\n");
  EXPECT_FALSE(net::add_new_key(other).ok());
  EXPECT_EQ(read_file(other), "format: 1\n");
}

}  // namespace
}  // namespace townsfolk::test
