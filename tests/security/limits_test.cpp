#include <arpa/inet.h>

#include <deque>
#include <random>

#include "server/net/address/address_limits.h"
#include "tests/security/guarded_town.h"

namespace townsfolk::test {
namespace {

using ::testing::StartsWith;

using Limits = GuardedTown;
using SlowLimits = GuardedTown;
using Verdict = net::AddressLimiter::Verdict;

// The test itself, and so its reading of the metrics, connects from 127.0.0.1.
Way from_host(std::uint8_t source, Way way) {
  way.source = source;
  return way;
}

net::Peer peer_named(const char* address) {
  net::Peer peer;
  inet_pton(AF_INET6, address, peer.address.data());
  return peer;
}

TEST(RateLimit, AllowsABurstAndThenItsRate) {
  net::RateLimit limit(10);
  int allowed = 0;
  for (int ms = 0; ms <= 60'000; ++ms) allowed += limit.allows(1, ms * 1000LL) ? 1 : 0;
  EXPECT_EQ(allowed, 50 + 600);
}

TEST(AddressLimiter, CountsByIpv4AddressOrIpv6NetworkAndForgetsTheIdle) {
  net::AddressLimiter book({.connections = 1});
  const auto six = book.enter(peer_named("2001:db8:0:1::1"), 0);
  const auto four = book.enter(peer_named("::ffff:192.0.2.1"), 0);
  EXPECT_EQ(book.enter(peer_named("2001:db8:0:1:ffff::2"), 0).verdict, Verdict::kTooMany);
  EXPECT_EQ(book.enter(peer_named("2001:db8:0:2::1"), 0).verdict, Verdict::kAdmitted);
  EXPECT_EQ(book.enter(peer_named("::ffff:192.0.2.2"), 0).verdict, Verdict::kAdmitted);
  EXPECT_EQ(book.size(), 4);
  EXPECT_EQ(book.enter(peer_named("::ffff:192.0.2.1"), 9'000'000).verdict, Verdict::kTooMany);
  EXPECT_EQ(book.size(), 2);
}

TEST_F(Limits, LoopbackIsExemptByDefault) {
  start({"--address-connections", "1", "--address-connects", "1", "--address-messages", "1",
         "--key-file", keys, "--open"});
  std::deque<Caller> callers;
  for (int count = 0; count < 10; ++count) {
    EXPECT_EQ(callers.emplace_back(tcp()).hello(), "welcome");
    EXPECT_EQ(callers.back().ping(20), "pong");
  }
}

TEST_F(Limits, AnAddressHoldsSoManyConnectionsToBothPorts) {
  start({"--limit-loopback", "--address-connections", "3"});
  std::deque<Caller> held;
  for (const Way& way : {tcp(), tcp(), web_socket()}) {
    ASSERT_EQ(held.emplace_back(from_host(2, way)).hello(), "welcome");
  }
  EXPECT_EQ(Caller(from_host(2, tcp())).hello(), "too_many_connections");
  EXPECT_THAT(Caller(from_host(2, http())).get("/"), StartsWith("HTTP/1.1 429"));
  EXPECT_EQ(Caller(from_host(3, tcp())).hello(), "welcome");
  EXPECT_EQ(refusals("address_connections"), 2);

  std::deque<Caller> idle;
  for (int count = 0; count < 4; ++count) idle.emplace_back(from_host(2, http()));
  EXPECT_EQ(Caller(from_host(2, http())).get("/"), "");

  held.pop_back();
  EXPECT_TRUE(bench::wait_until([&] { return Caller(from_host(2, tcp())).hello() == "welcome"; },
                                kLongEnoughS));
}

TEST_F(Limits, AnAddressConnectsOnlySoOften) {
  start({"--limit-loopback", "--address-connects", "1"});
  int welcomed = 0;
  while (welcomed < 50 && Caller(from_host(2, tcp())).hello() == "welcome") ++welcomed;
  EXPECT_GE(welcomed, 5);
  EXPECT_LT(welcomed, 50);
  EXPECT_EQ(Caller(from_host(3, tcp())).hello(), "welcome");
  EXPECT_EQ(refusals("address_connects"), 1);
}

TEST_F(Limits, AnAddressSharesItsMessagesAmongItsConnectionsButNotWithADirector) {
  start({"--limit-loopback", "--address-messages", "20", "--key-file", keys, "--open"});
  Caller first(from_host(2, tcp()));
  Caller second(from_host(2, web_socket()));
  Caller director(from_host(2, tcp()));
  Caller neighbour(from_host(3, tcp()));
  for (Caller* player : {&first, &second, &neighbour}) ASSERT_EQ(player->hello(), "welcome");
  ASSERT_EQ(director.hello(sign_claims(claims_for("director"))), "welcome");
  EXPECT_EQ(first.ping(75), "pong");
  EXPECT_EQ(second.ping(90), "too_many_messages");
  EXPECT_EQ(neighbour.ping(90), "pong");
  EXPECT_EQ(director.ping(500), "pong");
  EXPECT_EQ(refusals("address_messages"), 1);

  std::string response;
  for (int count = 0; count < 50 && !response.starts_with("HTTP/1.1 429"); ++count) {
    response = Caller(from_host(4, http())).get("/nothing");
  }
  EXPECT_THAT(response, StartsWith("HTTP/1.1 429"));
}

TEST_F(Limits, ProbesAreAnsweredOverEachLimitOfTheirAddress) {
  for (const char* limit : {"--address-connections", "--address-connects", "--address-messages"}) {
    start({"--limit-loopback", limit, "1"});
    std::deque<Caller> idle;
    for (int count = 0; count < 10; ++count) {
      idle.emplace_back(from_host(2, http()));
      for (const char* probe : {"/healthz", "/readyz?verbose"}) {
        EXPECT_THAT(Caller(from_host(2, http())).get(probe), StartsWith("HTTP/1.1 200")) << limit;
      }
    }
    EXPECT_TRUE(bench::wait_until(
        [&] { return !Caller(from_host(2, http())).get("/").starts_with("HTTP/1.1 200"); },
        kLongEnoughS))
        << limit;
  }
}

TEST_F(Limits, AConnectionHasItsOwnRatesEvenOnLoopback) {
  start({"--key-file", keys, "--open"});
  Caller chatty(tcp());
  ASSERT_EQ(chatty.hello(), "welcome");
  EXPECT_EQ(chatty.ping(5000), "too_many_messages");

  // Pings, and then empty messages.
  for (const std::uint8_t opcode : {9, 2}) {
    Caller pinger(web_socket());
    ASSERT_EQ(pinger.hello(), "welcome");
    for (int count = 0; count < 50; ++count) pinger.send_frame(opcode, "");
    EXPECT_EQ(pinger.ping(), "pong");
    for (int count = 0; count < 500; ++count) pinger.send_frame(opcode, "");
    EXPECT_EQ(pinger.wait_for_close(), "dropped");
  }
  EXPECT_EQ(refusals("ping_flood"), 2);
}

TEST_F(SlowLimits, NonsenseAndSuddenEndsAtAnyLayerLeaveNothingHeld) {
  start_with_tls({"--limit-loopback", "--address-connections", "8", "--address-connects", "0"});
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed, cert-msc32-c, cert-msc51-cpp)
  const auto nonsense = [&random] {
    std::string bytes(random() % 300, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    return bytes;
  };
  for (int round = 0; round < 60; ++round) {
    const bench::LoopbackSocket raw(round % 2 == 0 ? server().game_port() : server().http_port());
    raw.write((round % 3 == 0 ? "" : "\x16\x03") + nonsense());
    Caller caller(round % 3 == 0 ? tcp(tls.certificate) : web_socket(tls.certificate));
    if (round % 4 != 0) {
      ASSERT_EQ(caller.hello(), "welcome");
    }
    caller.send_frame(round % 16, round % 5 == 0 ? "" : nonsense());
    caller.write(nonsense());
    ASSERT_TRUE(bench::wait_until(
        [&] { return Caller(from_host(2, http())).get("/healthz").ends_with("ok\n"); },
        kLongEnoughS));
  }
  ASSERT_TRUE(bench::wait_until([&] { return server().metrics().at("townsfolk_clients") == 0; },
                                kLongEnoughS));
  std::deque<Caller> held;
  for (int count = 0; count < 7; ++count)
    EXPECT_EQ(held.emplace_back(tcp(tls.certificate)).hello(), "welcome");
}

TEST_F(SlowLimits, EachHandshakeHasItsTimeAndTheHttpPortItsSize) {
  start_with_tls();
  const bench::LoopbackSocket mute(server().game_port());
  const bench::LoopbackSocket stalled(server().http_port());
  stalled.write("\x16\x03\x01\x01\x01");
  Caller without_hello(web_socket(tls.certificate));
  const bench::LoopbackSocket unfinished(server().http_port());
  unfinished.write("GET /healthz HTTP/1.1\r\n");
  {
    std::deque<bench::LoopbackSocket> crowd;
    for (int count = 0; count < 510; ++count) crowd.emplace_back(server().http_port());
    EXPECT_EQ(Caller(http()).get("/metrics"), "");
    EXPECT_THAT(Caller(http()).get("/healthz"), StartsWith("HTTP/1.1 200"));
  }

  EXPECT_EQ(without_hello.wait_for_close(), "silent");
  EXPECT_EQ(mute.read_to_end() + stalled.read_to_end() + unfinished.read_to_end(), "");
  EXPECT_EQ(refusals("tls_timeout"), 2);
  EXPECT_EQ(refusals("port_full"), 2);
  // A write fails only once the other end has hung up.
  EXPECT_TRUE(bench::wait_until([&] { return !unfinished.write("X"); }, 5));
}

}  // namespace
}  // namespace townsfolk::test
