#include "tools/bench/clusters/nats_server.h"

#include <fstream>
#include <stdexcept>
#include <utility>

namespace townsfolk::bench {
namespace {

constexpr double kNatsPatienceS = 60;

// Debian installs nats-server in a folder that is only on root's PATH.
std::string nats_program() {
  const std::filesystem::path packaged = "/usr/sbin/nats-server";
  return exists(packaged) ? packaged : packaged.filename();
}

std::string text_after(const std::string& log, std::string_view words) {
  return log.substr(log.find(words) + words.size());
}

}  // namespace

NatsServer::NatsServer(std::string_view configuration) {
  std::ofstream(folder_.path() / "nats.conf") << "server_name: trial\n" << configuration;
  start();
}

void NatsServer::start() {
  process_.emplace(nats_program(),
                   std::vector<std::string>{"--config", folder_.path() / "nats.conf", "--addr",
                                            "127.0.0.1", "--port", std::to_string(port_),
                                            "--jetstream", "--store_dir", store()});
  const auto ready = [this] {
    return process_->errors().find("Server is ready") != std::string::npos;
  };
  wait_until([&] { return ready() || process_->has_ended(); }, kNatsPatienceS);
  if (!ready()) {
    throw std::runtime_error("nats-server did not start. Is it installed?\n" + process_->errors());
  }
  port_ = std::stoi(text_after(process_->errors(), "client connections on 127.0.0.1:"));
}

void NatsServer::stop(int signal_number) {
  process_->signal(signal_number);
  process_->wait(kNatsPatienceS);
}

void NatsServer::start_again() {
  if (!process_->has_ended()) throw std::logic_error("NATS is still running");
  start();
}

void NatsServer::replace_streams(const std::filesystem::path& source) const {
  remove_all(store());
  create_directories(streams());
  copy(source, streams(), std::filesystem::copy_options::recursive);
}

bool NatsServer::is_older_than(int major_version, int minor_version) const {
  const std::string version = text_after(process_->errors(), "Version:");
  return std::pair(std::stoi(version), std::stoi(text_after(version, "."))) <
         std::pair(major_version, minor_version);
}

}  // namespace townsfolk::bench
