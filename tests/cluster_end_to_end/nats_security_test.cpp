// Each way of proving oneself to NATS, done rightly and wrongly, by a server and by a gateway.
#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "tests/cluster_end_to_end/joining.h"
#include "tests/cluster_end_to_end/nats_operator.h"
#include "tests/support/files.h"
#include "tools/bench/processes/certificate.h"

namespace townsfolk::bench {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

// Every password and token here begins so.
constexpr const char* kSecretStem = "sesame";
constexpr const char* kAboutCredentials = "authori[sz]|authenticat|credentials";
// The address that is logged may begin with "tls:", which tells no cause.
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

}  // namespace
}  // namespace townsfolk::bench
