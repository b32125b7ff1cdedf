#pragma once

#include <gmock/gmock.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "tests/security/caller.h"
#include "tests/security/forge.h"
#include "tests/support/files.h"
#include "tools/bench/processes/certificate.h"
#include "tools/bench/processes/running_server.h"

namespace townsfolk::test {

inline constexpr double kLongEnoughS = 30;

// How a run of the program ended.
struct Finished {
  explicit Finished(const std::vector<std::string>& arguments) {
    bench::Process process(arguments);
    status = process.wait(kLongEnoughS).status;
    output = process.output();
    errors = process.errors();
  }

  int status;
  std::string output;
  std::string errors;
};

// The real server, with a key and a certificate at hand. It must stop cleanly, and log no secret.
class GuardedTown : public ::testing::Test {
 protected:
  void start(std::vector<std::string> options) {
    options.insert(options.end(), {world, "--threads", "1"});
    running_.emplace(options);
  }
  void start_with_tls(std::vector<std::string> options = {}) {
    options.insert(options.end(), {"--tls-cert", tls.certificate, "--tls-key", tls.key});
    start(options);
  }

  void TearDown() override {
    if (!running_) return;
    running_->process().signal(SIGTERM);
    EXPECT_EQ(running_->process().wait(kLongEnoughS).status, 0) << log();
    // Every token begins with this text, and so does its second part.
    EXPECT_THAT(log(), ::testing::Not(::testing::ContainsRegex("eyJ|key-of-these|[0-9a-f]{32}")));
    EXPECT_EQ(running_->process().output(), "");
  }

  bench::RunningServer& server() { return running_.value(); }
  std::string log() { return server().process().errors(); }
  bool comes_to_log(const std::string& words) {
    return bench::wait_until([&] { return log().find(words) != std::string::npos; }, kLongEnoughS);
  }
  double refusals(const std::string& reason) {
    return server().metrics().at("townsfolk_refusals_total{reason=\"" + reason + "\"}");
  }

  Way tcp(const std::string& trusted = "") { return {server().game_port(), false, trusted}; }
  Way web_socket(const std::string& trusted = "") { return {server().http_port(), true, trusted}; }
  Way http(const std::string& trusted = "") { return {server().http_port(), false, trusted}; }

  ScratchFolder folder;
  std::string world = folder.write("world.yaml", R"(
format: 1
map: {size: [40, 40]}
places: [{name: plaza, at: [20, 20], radius: 10}]
people:
  - {role: idler, name: Mei, home: plaza, schedule: [{at: "09:00", go: plaza, do: stroll}]}
)");
  std::string keys = folder.write("town.keys", kFirstKey);
  bench::CertificateFiles tls = bench::make_certificate(folder.path());

 private:
  std::optional<bench::RunningServer> running_;
};

}  // namespace townsfolk::test
