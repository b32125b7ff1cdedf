// Keys and tokens, against the real server.
#include <cstdlib>

#include "tests/security/guarded_town.h"

namespace townsfolk::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

using Access = GuardedTown;
using SlowAccess = GuardedTown;

std::string mint_with(std::vector<std::string> options) {
  options.insert(options.begin(), "token");
  const Finished minted(options);
  EXPECT_EQ(minted.status, 0) << minted.errors;
  return minted.output.substr(0, minted.output.find('\n'));
}

TEST_F(Access, ExpiredAlteredUnsignedAndWrongKeyTokensAreRefused) {
  start({"--key-file", keys});
  const std::string good = sign_claims(claims_for("player"));
  const std::string promoted = base64_url(claims_for("director"));
  const std::string unsigned_header = base64_url(R"({"alg":"none"})");
  const std::string signature = good.substr(good.rfind('.'));
  const std::vector<std::pair<std::string, std::string>> cases = {
      {good, "welcome"},
      {sign_claims(claims_for("player", -1)), "token_expired"},
      {base64_url(kHs256Header) + '.' + promoted + signature, "bad_token"},
      {unsigned_header + '.' + promoted + '.', "bad_token"},
      {unsigned_header + '.' + promoted + signature, "bad_token"},
      {sign_claims(claims_for("player"), kSecondKey), "bad_token"},
      {sign_claims(claims_for("king")), "bad_token"},
      {std::string(kFirstKey), "bad_token"},
      {"", "bad_token"}};
  for (const Way& way : {tcp(), web_socket()}) {
    for (const auto& [token, outcome] : cases) {
      Caller caller(way);
      EXPECT_EQ(caller.hello(token), outcome) << token;
      // The client is told the same as the log would say without its rate limit.
      EXPECT_THAT(caller.last().close().detail(), Not(::testing::ContainsRegex("eyJ|key-of")));
    }
  }
  EXPECT_EQ(refusals("token_signature"), 8);
  for (const char* reason : {"token_expired", "token_claims", "token_malformed", "token_missing"}) {
    EXPECT_EQ(refusals(reason), 2) << reason;
  }
  EXPECT_THAT(log(), HasSubstr("the token has expired"));
}

TEST_F(Access, AMintedTokenGivesItsRoleAvatarAndRange) {
  start({"--key-file", keys, "--player-speed", "4"});
  Caller caller(tcp());
  ASSERT_EQ(caller.hello(mint_with({"--key-file", keys, "--role", "player", "--avatar", "42",
                                    "--range", "30", "--for", "2h"})),
            "welcome");
  const v1::Welcome& welcome = caller.last().welcome();
  EXPECT_EQ(welcome.role(), v1::CLIENT_ROLE_PLAYER);
  EXPECT_EQ(welcome.avatar_id(), 42);
  EXPECT_EQ(welcome.view_range_max_m(), 30);
  EXPECT_EQ(welcome.speed_max_m_s(), 4);
  EXPECT_NEAR(welcome.expires_in_s(), 7200, kLongEnoughS);
}

TEST_F(SlowAccess, AConnectionEndsWithItsToken) {
  start({"--key-file", keys});
  Caller caller(tcp());
  ASSERT_EQ(caller.hello(sign_claims(claims_for("director", 3))), "welcome");
  EXPECT_EQ(caller.wait_for_close(), "token_expired");
}

TEST_F(SlowAccess, KeysRotateWithoutARestart) {
  start({"--key-file", keys});
  const std::string old = sign_claims(claims_for("player"));
  Caller early(tcp());
  ASSERT_EQ(early.hello(old), "welcome");

  mint_with({"--key-file", keys, "--new-key"});
  ASSERT_TRUE(comes_to_log("now has 2 keys"));
  const std::string fresh = mint_with({"--key-file", keys, "--role", "player"});
  EXPECT_EQ(Caller(tcp()).hello(fresh), "welcome");
  EXPECT_EQ(Caller(tcp()).hello(old), "welcome");
  EXPECT_EQ(early.ping(), "pong");

  const std::string both = read_file(keys);
  folder.write("town.keys", both.substr(0, both.find(kFirstKey)));
  ASSERT_TRUE(comes_to_log("now has 1 key"));
  EXPECT_EQ(Caller(tcp()).hello(old), "bad_token");
  EXPECT_EQ(early.ping(), "pong");

  // An emptied file must not open the server.
  folder.write("town.keys", "");
  ASSERT_TRUE(comes_to_log("kept what was in use"));
  EXPECT_EQ(Caller(tcp()).hello(), "bad_token");
  EXPECT_EQ(Caller(tcp()).hello(fresh), "welcome");
  EXPECT_EQ(server().metrics().at("townsfolk_secret_reloads_total{result=\"ok\"}"), 2);
  EXPECT_EQ(server().metrics().at("townsfolk_secret_reloads_total{result=\"failed\"}"), 1);
}

TEST_F(SlowAccess, TheKeyAndTheTokenMayComeFromTheEnvironmentAndExplainNeedsADirector) {
  setenv("TOWNSFOLK_KEY", std::string(kFirstKey).c_str(), 1);
  start({});
  const std::string director = mint_with({"--role", "director"});
  setenv("TOWNSFOLK_KEY", "", 1);
  EXPECT_THAT(Finished({"serve", world, "--listen", server().game_address()}).errors,
              HasSubstr("TOWNSFOLK_KEY holds no key"));
  unsetenv("TOWNSFOLK_KEY");
  const auto explain = [&](const std::string& token) {
    setenv("TOWNSFOLK_TOKEN", token.c_str(), 1);
    const Finished run({"explain", "Mei", "--connect", server().game_address()});
    unsetenv("TOWNSFOLK_TOKEN");
    return std::to_string(run.status) + ' ' + run.output + run.errors;
  };
  EXPECT_THAT(explain(director), StartsWith("0 Mei, idler"));
  EXPECT_THAT(explain(""), ::testing::MatchesRegex("1 .*needs a token.*--token-file.*"));
  EXPECT_THAT(explain(sign_claims(claims_for("player"))),
              ::testing::MatchesRegex("1 .*director.*"));
  EXPECT_EQ(
      explain(std::string(kFirstKey)),
      "1 townsfolk: TOWNSFOLK_TOKEN: it must hold one token, as `townsfolk token` prints it\n");
}

TEST_F(Access, MetricsAreForThisMachineAndForTokensThatMayWatch) {
  start({"--key-file", keys});
  const auto scrape = [&](const std::string& token) {
    return Caller(http()).get(
        "/metrics", "X-Forwarded-For: 192.0.2.1\r\nAuthorization: Bearer " + token + "\r\n");
  };
  EXPECT_THAT(scrape(""), StartsWith("HTTP/1.1 401"));
  EXPECT_THAT(scrape(sign_claims(claims_for("player"))), StartsWith("HTTP/1.1 401"));
  EXPECT_THAT(scrape(sign_claims(claims_for("spectator", -1))), StartsWith("HTTP/1.1 401"));
  EXPECT_THAT(scrape(sign_claims(claims_for("spectator"))), HasSubstr("townsfolk_npcs 1"));
  EXPECT_THAT(Caller(http()).get("/readyz", "Forwarded: for=x\r\n"), StartsWith("HTTP/1.1 200"));
  EXPECT_EQ(refusals("metrics_forbidden"), 3);
  EXPECT_THAT(scrape(sign_claims(claims_for("spectator", -1))), HasSubstr("has expired"));
  EXPECT_THAT(scrape(sign_claims(claims_for("player"))), HasSubstr("is a player's"));
}

TEST_F(Access, AnOpenServerWithAKeyLetsAnyonePlayAndNoMore) {
  start({"--key-file", keys, "--open", "--public-metrics"});
  Caller guest(tcp());
  ASSERT_EQ(guest.hello(), "welcome");
  EXPECT_EQ(guest.last().welcome().role(), v1::CLIENT_ROLE_PLAYER);
  EXPECT_THAT(Caller(http()).get("/metrics", "X-Real-IP: 192.0.2.1\r\n"),
              StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(log(), HasSubstr("the server is open"));
}

TEST_F(Access, TheViewerUnderAnotherNameNeedsAProxyOrACertificateToVouchForIt) {
  start({});
  const auto status_for = [&](const std::string& headers) {
    const bench::LoopbackSocket socket(server().http_port());
    socket.write(
        "GET / HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nHost: town.example\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n" +
        headers + "\r\n\r\n");
    return socket.read_some().substr(9, 3);
  };
  EXPECT_EQ(status_for("Origin: http://town.example"), "403");
  EXPECT_EQ(status_for("Origin: https://other.example\r\nForwarded: for=x"), "403");
  EXPECT_EQ(status_for("Origin: https://town.example"), "101");
  EXPECT_EQ(status_for("Origin: http://town.example\r\nForwarded: for=x"), "101");
  EXPECT_EQ(refusals("origin"), 2);
}

TEST_F(Access, PagesFromFilesMayPlayOnlyIfTheirOriginIsAllowed) {
  const auto outcome_for = [&](const char* origin) {
    Way way = web_socket();
    way.origin = origin;
    try {
      Caller caller(way);
      caller.hello();
      return std::string(caller.last().welcome().role() == v1::CLIENT_ROLE_PLAYER ? "player" : "?");
    } catch (const std::runtime_error& refusal) {
      return std::string(refusal.what()).substr(9, 3);
    }
  };
  start({"--allow-origin", "file://"});
  EXPECT_EQ(outcome_for("file://"), "player");
  EXPECT_EQ(outcome_for("null"), "403");
  start({"--config", folder.write("serve.yaml", "allow_origin: ['null', app://game]")});
  EXPECT_EQ(outcome_for("file://"), "403");
  EXPECT_EQ(outcome_for("null"), "player");
  EXPECT_EQ(outcome_for("app://game"), "player");
}

TEST_F(Access, AKeyInTheEnvironmentBeatsAKeyFileInTheSettingsFile) {
  setenv("TOWNSFOLK_KEY", std::string(kSecondKey).c_str(), 1);
  start({"--config", folder.write("serve.yaml", "key_file: town.keys")});
  unsetenv("TOWNSFOLK_KEY");
  EXPECT_EQ(Caller(tcp()).hello(sign_claims(claims_for("player"), kSecondKey)), "welcome");
  EXPECT_EQ(Caller(tcp()).hello(sign_claims(claims_for("player"))), "bad_token");
}

// Both ports are taken, so nothing is bound whatever happens, and any attempt to bind shows.
TEST_F(SlowAccess, WithNoKeyItRefusesAnyOtherAddressBeforeItBinds) {
  start({});
  const std::string taken = server().game_address();
  const std::string everywhere = "0.0.0.0:" + std::to_string(server().game_port());
  const auto serve = [&](const std::string& games, const std::string& web,
                         std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"serve", world, "--listen", games, "--http", web});
    const Finished run(more);
    EXPECT_EQ(run.status, 1);
    return run.errors;
  };
  EXPECT_THAT(serve(everywhere, taken),
              StartsWith("townsfolk: --listen: other machines can reach"));
  EXPECT_THAT(serve(taken, everywhere), StartsWith("townsfolk: --http: other machines can reach"));
  EXPECT_THAT(serve(taken, "[::]:0"), HasSubstr("--open"));
  EXPECT_THAT(serve(taken, "0:0"), HasSubstr("--open"));
  for (const char* loopback : {"localhost:0", "[::1]:0", "127.8.9.1:0"}) {
    EXPECT_THAT(serve(taken, loopback), HasSubstr("cannot listen on " + taken));
  }
  EXPECT_THAT(serve(taken, everywhere, {"--open"}), HasSubstr("cannot listen on " + taken));
  EXPECT_THAT(serve(taken, everywhere, {"--key-file", keys}),
              HasSubstr("cannot listen on " + taken));
  EXPECT_THAT(serve(taken, taken, {"--key-file", folder.write("empty", "")}), HasSubstr("no key"));
}

}  // namespace
}  // namespace townsfolk::test
