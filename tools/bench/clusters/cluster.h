#pragma once

#include <functional>
#include <list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tools/bench/clusters/nats_server.h"
#include "tools/bench/processes/running_server.h"

namespace townsfolk::bench {

using Flags = std::vector<std::string>;

// The timeout for something that must happen in the end. It is not a performance target, because
// the machine may be busy.
inline constexpr double kClusterPatienceS = 60;

inline constexpr const char* kCrossingsSeries = "townsfolk_handovers_total{direction=\"in\"}";
inline constexpr const char* kFencedSeries = "townsfolk_leases_total{event=\"fenced\"}";

// Throws, naming the series, if there is none.
double metric_of(const RunningServer& node, const std::string& series);
std::string district_series(std::string_view name, int district);
Flags joined(Flags first, const Flags& second);

struct ClusterPlan {
  // The text of the world file.
  std::string world;
  // The number of districts along x.
  int columns = 2;
  int rows = 1;
  int lease_s = 5;
  // If set, this file is used in place of `world`.
  std::string world_file;
};

// One NATS, with its servers and gateways. A node's object lives as long as the cluster, even after
// its process has ended.
class Cluster {
 public:
  explicit Cluster(ClusterPlan plan);

  // Returns when the node is ready, as add_gateway() does.
  RunningServer& add_server(const Flags& flags = {"--hold", "1"});
  RunningServer& add_gateway(const Flags& flags = {});
  // Adds servers that hold one district or none, and then gateways, and waits until it is steady.
  void start(int server_count, int gateway_count);

  // Sends the signal, and returns the node's exit status.
  static int end(RunningServer& node, int signal_number);
  void freeze(RunningServer& node);
  void thaw(RunningServer& node);

  NatsServer& nats() { return nats_; }
  int districts() const { return plan_.columns * plan_.rows; }
  const std::string& world_file() const { return world_file_; }
  // Returns the servers that have not ended and are not frozen, oldest first.
  std::vector<RunningServer*> servers() { return running(servers_); }
  std::vector<RunningServer*> gateways() { return running(gateways_); }
  std::vector<std::uint16_t> gateway_ports();

  // Null unless exactly one server says that it holds the district.
  RunningServer* find_holder(int district);
  // Waits until the district has a holder.
  RunningServer& holder(int district);
  double sum_over_servers(const std::string& series);
  // Each district has one holder, and every node hears them all.
  bool is_steady();
  void await_steady();
  // Throws, with the logs, if `done` does not become true.
  void await(std::string_view what, const std::function<bool()>& done,
             double timeout_s = kClusterPatienceS);
  // Returns the end of each node's log.
  std::string logs();

 private:
  std::vector<RunningServer*> running(std::list<RunningServer>& nodes) const;

  ClusterPlan plan_;
  TemporaryFolder folder_;
  std::string world_file_ = plan_.world_file;
  NatsServer nats_;
  std::list<RunningServer> servers_;
  std::list<RunningServer> gateways_;
  std::set<const RunningServer*> frozen_;
};

}  // namespace townsfolk::bench
