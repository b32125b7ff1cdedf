#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/processes/process.h"

namespace townsfolk::bench {

// A `nats-server` with JetStream, on a free loopback port.
class NatsServer {
 public:
  // `configuration` is the text of its file. Returns once it is ready, or throws with its log.
  explicit NatsServer(std::string_view configuration = "");

  void stop(int signal_number);
  // Starts the server on the same port, with the same store.
  void start_again();
  // Replaces streams() with a copy of that folder. The server must be stopped.
  void replace_streams(const std::filesystem::path& source) const;

  Process& process() { return *process_; }
  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  std::string url() const { return "nats://" + address(); }
  std::filesystem::path store() const { return folder_.path() / "store"; }
  // Returns the folder that has a subfolder for each stream of the default account.
  std::filesystem::path streams() const { return store() / "jetstream/$G/streams"; }
  int port() const { return port_; }
  bool is_older_than(int major_version, int minor_version) const;

 private:
  void start();

  TemporaryFolder folder_;
  // -1 asks NATS for any free port.
  int port_ = -1;
  std::optional<Process> process_;
};

}  // namespace townsfolk::bench
