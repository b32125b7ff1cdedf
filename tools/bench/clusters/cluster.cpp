#include "tools/bench/clusters/cluster.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <thread>

namespace townsfolk::bench {
namespace {

constexpr std::size_t kLogTailBytes = 3000;
// Each check reads every node's metrics, so checks are spaced to add little load.
constexpr std::chrono::milliseconds kBetweenLooks(80);

std::string log_tail(std::string_view kind, const Process& process) {
  const std::string log = process.errors();
  return fmt::format("--- {}, process {}\n{}", kind, process.pid(),
                     log.substr(log.size() - std::min(log.size(), kLogTailBytes)));
}

}  // namespace

double metric_of(const RunningServer& node, const std::string& series) {
  const MetricValues values = node.metrics();
  const auto found = values.find(series);
  if (found == values.end()) throw std::runtime_error("/metrics has no " + series);
  return found->second;
}

std::string district_series(std::string_view name, int district) {
  return fmt::format("{}{{district=\"{}\"}}", name, district);
}

Flags joined(Flags first, const Flags& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Cluster::Cluster(ClusterPlan plan) : plan_(std::move(plan)) {
  if (!world_file_.empty()) return;
  world_file_ = folder_.path() / "world.yaml";
  std::ofstream(world_file_) << plan_.world;
}

RunningServer& Cluster::add_server(const Flags& flags) {
  return servers_.emplace_back(joined({world_file_, "--nats", nats_.url(), "--districts",
                                       fmt::format("{}x{}", plan_.columns, plan_.rows), "--lease",
                                       fmt::format("{}s", plan_.lease_s), "--threads", "1"},
                                      flags));
}

RunningServer& Cluster::add_gateway(const Flags& flags) {
  return gateways_.emplace_back(RunningServer::Command::kGateway,
                                joined({"--nats", nats_.url()}, flags));
}

void Cluster::start(int server_count, int gateway_count) {
  for (int added = 0; added < server_count; ++added) add_server();
  for (int added = 0; added < gateway_count; ++added) add_gateway();
  await_steady();
}

int Cluster::end(RunningServer& node, int signal_number) {
  node.process().signal(signal_number);
  return node.process().wait(kClusterPatienceS).status;
}

void Cluster::freeze(RunningServer& node) {
  node.process().signal(SIGSTOP);
  frozen_.insert(&node);
}

void Cluster::thaw(RunningServer& node) {
  node.process().signal(SIGCONT);
  frozen_.erase(&node);
}

std::vector<RunningServer*> Cluster::running(std::list<RunningServer>& nodes) const {
  std::vector<RunningServer*> found;
  for (RunningServer& node : nodes) {
    if (!frozen_.contains(&node) && !node.process().has_ended()) found.push_back(&node);
  }
  return found;
}

std::vector<std::uint16_t> Cluster::gateway_ports() {
  const std::vector<RunningServer*> nodes = gateways();
  std::vector<std::uint16_t> ports(nodes.size());
  std::ranges::transform(nodes, ports.begin(), &RunningServer::game_port);
  return ports;
}

RunningServer* Cluster::find_holder(int district) {
  const std::string series = district_series("townsfolk_district_npcs", district);
  std::vector<RunningServer*> holders = servers();
  std::erase_if(holders,
                [&](const RunningServer* node) { return !node->metrics().contains(series); });
  return holders.size() == 1 ? holders.front() : nullptr;
}

RunningServer& Cluster::holder(int district) {
  RunningServer* found = nullptr;
  await(fmt::format("district {} has one holder", district), [&] {
    found = find_holder(district);
    return found != nullptr;
  });
  return *found;
}

double Cluster::sum_over_servers(const std::string& series) {
  double sum = 0;
  for (const RunningServer* node : servers()) sum += metric_of(*node, series);
  return sum;
}

bool Cluster::is_steady() {
  for (int district = 0; district < districts(); ++district) {
    if (find_holder(district) == nullptr) return false;
  }
  const auto hears_all = [this](const RunningServer* node) {
    return metric_of(*node, "townsfolk_nats_connected") == 1 &&
           metric_of(*node, "townsfolk_districts") == districts() &&
           metric_of(*node, "townsfolk_districts_silent") == 0;
  };
  return std::ranges::all_of(servers(), hears_all) && std::ranges::all_of(gateways(), hears_all);
}

void Cluster::await_steady() {
  await("each district has one holder, which every node hears", [this] { return is_steady(); });
}

void Cluster::await(std::string_view what, const std::function<bool()>& done, double timeout_s) {
  const auto look = [&] {
    if (done()) return true;
    std::this_thread::sleep_for(kBetweenLooks);
    return false;
  };
  if (wait_until(look, timeout_s)) return;
  throw std::runtime_error(
      fmt::format("waited {} s in vain until {}\n{}", timeout_s, what, logs()));
}

std::string Cluster::logs() {
  std::string text = log_tail("NATS", nats_.process());
  for (RunningServer& node : servers_) text += log_tail("server", node.process());
  for (RunningServer& node : gateways_) text += log_tail("gateway", node.process());
  return text;
}

}  // namespace townsfolk::bench
