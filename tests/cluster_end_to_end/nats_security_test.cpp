// Each way to authenticate to NATS, with right and wrong credentials, by a server and by a gateway.
#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "tests/cluster_end_to_end/joining.h"
#include "tests/cluster_end_to_end/mock_server.h"
#include "tests/cluster_end_to_end/nats_operator.h"
#include "tests/support/files.h"
#include "tools/bench/processes/certificate.h"
#include "tools/bench/processes/loopback.h"

namespace townsfolk::bench {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

// Every password and token here begins with this text.
constexpr const char* kSecretStem = "sesame";
constexpr const char* kAboutCredentials = "authori[sz]|authenticat|credentials";
// The logged address may begin with "tls:", so that word alone does not show that the cause is
// named.
constexpr const char* kAboutTls = "certificate|tls[^:]|ssl";

class SlowClusterNatsSecurity : public ::testing::Test {
 protected:
  void expect_accepted(const Flags& flags) const {
    RunningServer server(joined({world, "--lease", "2s", "--threads", "1"}, flags));
    RunningServer gateway(RunningServer::Command::kGateway, flags);
    Audience watcher({kOverBorderTown}, {gateway.game_port()});
    EXPECT_TRUE(watcher.verifies_clean_within(kClusterPatienceS));
    for (RunningServer* node : {&gateway, &server}) {
      EXPECT_EQ(Cluster::end(*node, SIGTERM), 0) << node->process().errors();
      EXPECT_THAT(node->process().errors(), Not(HasSubstr(kSecretStem)));
    }
  }

  void expect_refused(const Flags& flags, const char* cause) const {
    for (const Flags& line : {serve_line(joined({world}, flags)), gateway_line(flags)}) {
      SCOPED_TRACE(::testing::PrintToString(line));
      const std::string log = log_of_refusal(line, 1);
      EXPECT_THAT(absl::AsciiStrToLower(log), ContainsRegex(cause));
      EXPECT_THAT(log, Not(HasSubstr(kSecretStem)));
    }
  }

  CertificateFiles certificate_of(const std::string& whom) const {
    create_directory(folder.path() / whom);
    return make_certificate(folder.path() / whom);
  }

  static bool comes_to_log(Process& process, std::string_view words) {
    return wait_until([&] { return process.errors().find(words) != std::string::npos; },
                      kClusterPatienceS);
  }

  static bool comes_to_answer(const RunningServer& node, std::string_view path,
                              std::string_view words) {
    return wait_until(
        [&] { return http_get(node.http_port(), path).find(words) != std::string::npos; },
        kClusterPatienceS);
  }

  static void overwrite(const std::string& file, const std::string& source) {
    std::filesystem::copy(source, file, std::filesystem::copy_options::overwrite_existing);
  }

  test::ScratchFolder folder;
  std::string world = folder.write("world.yaml", kBorderTownWorld);
};

TEST_F(SlowClusterNatsSecurity, AUserAndPassword) {
  const NatsServer nats("authorization {user: town, password: sesame-right}\n");
  const Flags right{"--nats", "nats://town:sesame-right@" + nats.address()};
  expect_accepted(right);
  expect_refused({"--nats", "nats://town:sesame-wrong@" + nats.address()}, kAboutCredentials);
  expect_refused({"--nats", nats.url()}, kAboutCredentials);

  for (const Flags& line : {serve_line(joined({world}, right)), gateway_line(right)}) {
    Process shown(joined(line, {"--show-settings"}));
    EXPECT_EQ(shown.wait(kClusterPatienceS).status, 0) << shown.errors();
    EXPECT_THAT(shown.output(), HasSubstr("nats"));
    EXPECT_THAT(shown.output() + shown.errors(), Not(HasSubstr(kSecretStem)));
  }
}

TEST_F(SlowClusterNatsSecurity, AToken) {
  const NatsServer nats("authorization {token: sesame-right}\n");
  expect_accepted({"--nats", "nats://sesame-right@" + nats.address()});
  expect_refused({"--nats", "nats://sesame-wrong@" + nats.address()}, kAboutCredentials);
}

TEST_F(SlowClusterNatsSecurity, ACredsFile) {
  const NatsOperator ours = make_nats_operator();
  const NatsServer nats(ours.configuration);
  expect_accepted({"--nats", nats.url(), "--nats-creds", folder.write("ours", ours.credentials)});
  expect_refused({"--nats", nats.url(), "--nats-creds",
                  folder.write("theirs", make_nats_operator().credentials)},
                 kAboutCredentials);
}

TEST_F(SlowClusterNatsSecurity, TlsWithAClientCertificate) {
  const CertificateFiles of_nats = certificate_of("nats");
  const CertificateFiles of_town = certificate_of("town");
  const CertificateFiles of_stranger = certificate_of("stranger");
  const NatsServer nats(fmt::format(
      "tls {{cert_file: '{}', key_file: '{}', ca_file: '{}', verify: true, timeout: 30}}\n",
      of_nats.certificate, of_nats.key, of_town.certificate));
  const auto flags = [&](const CertificateFiles& trusted, const CertificateFiles& own) {
    return Flags{"--nats",      nats.url(),      "--nats-ca",  trusted.certificate,
                 "--nats-cert", own.certificate, "--nats-key", own.key};
  };
  expect_accepted(flags(of_nats, of_town));
  expect_refused(flags(of_stranger, of_town), kAboutTls);
  expect_refused(flags(of_nats, of_stranger), kAboutTls);
}

TEST_F(SlowClusterNatsSecurity, ATrustedCertificateMustNameTheHost) {
  const CertificateFiles misnamed = make_certificate(folder.path(), "DNS:elsewhere.invalid");
  const NatsServer nats(fmt::format("tls {{cert_file: '{}', key_file: '{}', timeout: 30}}\n",
                                    misnamed.certificate, misnamed.key));
  expect_refused({"--nats", "tls://" + nats.address(), "--nats-ca", misnamed.certificate},
                 kAboutTls);
}

TEST_F(SlowClusterNatsSecurity, TlsIsNotGivenUpWhereNatsHasNone) {
  const NatsServer nats;
  expect_refused({"--nats", nats.url(), "--nats-ca", certificate_of("nats").certificate},
                 "tls[^:]|ssl|secure");
}

TEST_F(SlowClusterNatsSecurity, ARenewedCertificateIsReadAndReadinessTellsOfTheWait) {
  const CertificateFiles of_nats = certificate_of("nats");
  const CertificateFiles of_town = certificate_of("town");
  const CertificateFiles renewed = certificate_of("renewed");
  const std::string trusted = folder.write("trusted.pem", test::read_file(of_town.certificate));
  NatsServer nats(fmt::format(
      "tls {{cert_file: '{}', key_file: '{}', ca_file: '{}', verify: true, timeout: 30}}\n",
      of_nats.certificate, of_nats.key, trusted));
  const Flags flags{"--nats",      nats.url(),          "--nats-ca",  of_nats.certificate,
                    "--nats-cert", of_town.certificate, "--nats-key", of_town.key};
  RunningServer server(joined({world, "--lease", "2s", "--threads", "1"}, flags));
  RunningServer gateway(RunningServer::Command::kGateway, flags);
  Audience watcher({kOverBorderTown}, {gateway.game_port()});
  watcher.await_views();

  nats.stop(SIGTERM);
  overwrite(trusted, renewed.certificate);
  nats.start_again();
  for (RunningServer* node : {&server, &gateway}) {
    ASSERT_TRUE(comes_to_answer(*node, "/readyz", "NATS is away"));
    EXPECT_THAT(http_get(node->http_port(), "/readyz"), HasSubstr(" 503 "));
    EXPECT_THAT(http_get(node->http_port(), "/healthz"), HasSubstr(" 200 "));
    EXPECT_TRUE(comes_to_log(node->process(), "--nats-cert")) << node->process().errors();
  }

  overwrite(of_town.certificate, renewed.certificate);
  overwrite(of_town.key, renewed.key);
  for (RunningServer* node : {&server, &gateway})
    ASSERT_TRUE(comes_to_answer(*node, "/readyz", " 200 "));
  EXPECT_TRUE(watcher.verifies_clean_within(kClusterPatienceS));
  insist(gateway.game_port(), pause_request(true));
  EXPECT_EQ(Cluster::end(server, SIGTERM), 0);
  EXPECT_TRUE(comes_to_answer(gateway, "/readyz", "no district is heard"));
}

TEST_F(SlowClusterNatsSecurity, ARenewedCredsFileIsRead) {
  const NatsOperator ours = make_nats_operator();
  NatsServer nats(ours.configuration);
  const std::string file = folder.write("ours", ours.credentials);
  RunningServer server({world, "--nats", nats.url(), "--nats-creds", file, "--threads", "1"});
  nats.stop(SIGTERM);
  folder.write("ours", make_nats_operator().credentials);
  ASSERT_TRUE(comes_to_log(server.process(), "NATS is away"));
  nats.start_again();
  // Only the file's new text can be refused.
  EXPECT_EQ(server.process().wait(kClusterPatienceS).status, 1);
  EXPECT_THAT(server.process().errors(), HasSubstr("refused the credentials"));
}

TEST_F(SlowClusterNatsSecurity, ADeniedPermissionIsLogged) {
  const NatsServer nats(
      "authorization {users: [{user: town, password: sesame, "
      "permissions: {publish: {deny: 'townsfolk.pulse'}}}]}\n");
  RunningServer server({world, "--nats", "town:sesame@" + nats.address(), "--threads", "1"});
  EXPECT_TRUE(comes_to_log(server.process(), R"(Violation for Publish to "townsfolk.pulse")"))
      << server.process().errors();
}

TEST_F(SlowClusterNatsSecurity, AllowNonTlsIsNamedAsTheCause) {
  const CertificateFiles of_nats = certificate_of("nats");
  const NatsServer nats(
      fmt::format("allow_non_tls: true\ntls {{cert_file: '{}', key_file: '{}'}}\n",
                  of_nats.certificate, of_nats.key));
  expect_refused({"--nats", nats.url(), "--nats-ca", of_nats.certificate}, "allow_non_tls");
}

TEST_F(SlowClusterNatsSecurity, HandshakeFirstIsNamedAsTheCause) {
  const CertificateFiles of_nats = certificate_of("nats");
  const MockServer nats([&](int client) { greet_and_shake_hands(client, "", of_nats, of_nats); });
  expect_refused({"--nats", nats.address(), "--nats-ca", of_nats.certificate}, "handshake_first");
}

TEST_F(SlowClusterNatsSecurity, SniIsNamedAsTheCause) {
  const CertificateFiles unnamed = make_certificate(folder.path(), "DNS:elsewhere.invalid");
  const CertificateFiles named = certificate_of("nats");
  const MockServer nats([&](int client) {
    greet_and_shake_hands(client, "INFO {\"tls_required\":true}\r\n", unnamed, named);
  });
  expect_refused(
      {"--nats", fmt::format("localhost:{}", nats.port()), "--nats-ca", named.certificate},
      "by sni");
}

}  // namespace
}  // namespace townsfolk::bench
