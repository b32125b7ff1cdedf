#include <chrono>
#include <ctime>
#include <stdexcept>
#include <thread>

#include "tests/security/guarded_town.h"

namespace townsfolk::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

using Tls = GuardedTown;
using SlowTls = GuardedTown;

TEST_F(Tls, CarriesTheProtocolOverTcpAndWebSocketToItsLastMessage) {
  start_with_tls({"--key-file", keys});
  Caller over_tcp(tcp(tls.certificate));
  Caller over_web_socket(web_socket(tls.certificate));
  for (Caller* caller : {&over_tcp, &over_web_socket}) {
    EXPECT_EQ(caller->hello(sign_claims(claims_for("director"))), "welcome");
    // Several records each way.
    EXPECT_EQ(caller->ping(8000), "pong");
  }
  server().process().signal(SIGTERM);
  EXPECT_EQ(over_tcp.wait_for_close(), "server_stopping");
  EXPECT_EQ(over_web_socket.wait_for_close(), "server_stopping");
  server().process().wait(kLongEnoughS);
}

TEST_F(Tls, ServesTheViewerWholeAndTellsThoseWhoComeWithout) {
  start_with_tls();
  const std::string script = Caller(http(tls.certificate)).get("/viewer.js");
  const std::size_t body_bytes = script.size() - script.find("\r\n\r\n") - 4;
  EXPECT_GT(body_bytes, 50'000);
  EXPECT_THAT(script, HasSubstr("Content-Length: " + std::to_string(body_bytes) + "\r\n"));
  EXPECT_THAT(log(), HasSubstr("watch the town at https://"));

  Caller plain(tcp());
  EXPECT_EQ(plain.hello(), "not_allowed");
  EXPECT_THAT(plain.last().close().detail(), HasSubstr("needs TLS"));
  EXPECT_THROW(Caller{web_socket()}, std::runtime_error);
  EXPECT_THAT(Caller(http()).get("/"), HasSubstr("Use https://"));
  EXPECT_THAT(Caller(http()).get("/metrics", "Forwarded: for=x\r\n"), HasSubstr("Use https://"));
  EXPECT_THAT(Caller(http()).get("/healthz"), StartsWith("HTTP/1.1 200"));
  EXPECT_EQ(refusals("tls_missing"), 4);

  const bench::LoopbackSocket garbled(server().game_port());
  garbled.write("\x16\x03\x01\xff\xff" + std::string(100, 'x'));
  EXPECT_THAT(garbled.read_to_end(), StartsWith("\x15")) << "an alert";
  EXPECT_EQ(refusals("tls_failed"), 1);
}

TEST_F(SlowTls, WhatTheKernelCannotTakeAtOnceArrivesWholeAndInOrder) {
  start_with_tls();
  const std::string one = Caller(http(tls.certificate)).get("/viewer.js");
  const std::string body = one.substr(one.find("\r\n\r\n") + 4);
  const std::size_t count = 12'000'000 / body.size();
  Caller slow(http(tls.certificate));
  std::string requests;
  for (std::size_t sent = 0; sent < count; ++sent) requests += "GET /viewer.js HTTP/1.1\r\n\r\n";
  slow.write(requests);
  ASSERT_TRUE(slow.read_more());
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  const std::string all = slow.get("/healthz");
  std::size_t whole = 0;
  for (auto at = all.find(body); at != std::string::npos; at = all.find(body, at + body.size()))
    ++whole;
  EXPECT_EQ(whole, count);
  EXPECT_TRUE(all.ends_with("ok\n"));
}

TEST_F(SlowTls, ExplainTrustsOnlyTheRightCertificateForTheRightName) {
  tls = bench::make_certificate(folder.path(), "DNS:localhost");
  start_with_tls({"--key-file", keys});
  const std::string token = folder.write("token", sign_claims(claims_for("director")) + "\n");
  const auto explain = [&](const std::string& host, std::vector<std::string> more) {
    more.insert(more.begin(), {"explain", "Mei", "--token-file", token, "--connect",
                               host + ':' + std::to_string(server().game_port())});
    const Finished run(more);
    return run.output + run.errors;
  };
  EXPECT_THAT(explain("localhost", {"--tls-ca", tls.certificate}), StartsWith("Mei, idler"));
  EXPECT_THAT(explain("127.0.0.1", {"--tls-ca", tls.certificate}), HasSubstr("address mismatch"));
  EXPECT_THAT(explain("localhost", {"--tls"}), HasSubstr("not trusted (self-signed"));
  EXPECT_THAT(explain("localhost", {}), HasSubstr("needs TLS"));
}

TEST_F(SlowTls, ACertificateIsRenewedWithoutARestart) {
  start_with_tls();
  const std::string old = folder.write("old.pem", read_file(tls.certificate));
  Caller early(tcp(old));
  ASSERT_EQ(early.hello(), "welcome");

  const ScratchFolder elsewhere;
  const bench::CertificateFiles renewed = bench::make_certificate(elsewhere.path());
  folder.write("certificate.pem", read_file(renewed.certificate));
  ASSERT_TRUE(comes_to_log("kept what was in use"));
  EXPECT_EQ(Caller(tcp(old)).hello(), "welcome");

  folder.write("key.pem", read_file(renewed.key));
  const auto renewals = [&] {
    return server().metrics().at("townsfolk_secret_reloads_total{result=\"ok\"}");
  };
  ASSERT_TRUE(bench::wait_until([&] { return renewals() == 1; }, kLongEnoughS));
  EXPECT_EQ(Caller(tcp(renewed.certificate)).hello(), "welcome");
  EXPECT_EQ(Caller(web_socket(renewed.certificate)).hello(), "welcome");
  Caller stale(tcp(old));
  EXPECT_EQ(stale.hello(), "dropped");
  EXPECT_THAT(stale.tls_fault(), HasSubstr("not trusted"));
  EXPECT_EQ(early.ping(), "pong");
  EXPECT_NEAR(server().metrics().at("townsfolk_tls_certificate_expiry_timestamp_seconds"),
              std::time(nullptr) + 86'400, 100);
}

TEST_F(SlowTls, ManyHandshakesAtOnceAllSucceedAndAStopInTheirMidstIsClean) {
  start_with_tls({"--stream-threads", "4"});
  const auto bot = [&](const char* duration) {
    return std::vector<std::string>{"bot",      "--connect",     server().game_address(),
                                    "--tls-ca", tls.certificate, "--clients",
                                    "600",      "--for",         duration,
                                    "--json"};
  };
  bench::Process bots(bot("8s"));
  EXPECT_EQ(bots.wait(kLongEnoughS).status, 0) << bots.errors();
  EXPECT_EQ(bench::json_numbers(bots).at("/joined"), 600);

  const auto clients = [&] { return server().metrics().at("townsfolk_clients"); };
  ASSERT_TRUE(bench::wait_until([&] { return clients() == 0; }, kLongEnoughS));
  const bench::Process more(bot("1min"));
  ASSERT_TRUE(bench::wait_until([&] { return clients() > 0; }, kLongEnoughS));
  server().process().signal(SIGTERM);
  EXPECT_EQ(server().process().wait(kLongEnoughS).status, 0) << log();
}

TEST_F(Tls, WrongFilesStartNothing) {
  const ScratchFolder elsewhere;
  const auto serve = [&](std::vector<std::string> more, int status) {
    more.insert(more.begin(), {"serve", world, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"});
    const Finished run(more);
    EXPECT_EQ(run.status, status);
    return run.errors;
  };
  EXPECT_THAT(serve({"--tls-cert", tls.certificate}, 2), HasSubstr("--tls-key"));
  EXPECT_THAT(serve({"--tls-cert", tls.key, "--tls-key", tls.certificate}, 1),
              HasSubstr("give a certificate in PEM"));
  const std::string other_key = bench::make_certificate(elsewhere.path()).key;
  EXPECT_THAT(serve({"--tls-cert", tls.certificate, "--tls-key", other_key}, 1),
              HasSubstr("the certificate's own private key"));
}

}  // namespace
}  // namespace townsfolk::test
