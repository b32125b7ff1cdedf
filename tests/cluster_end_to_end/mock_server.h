#pragma once

#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "tools/bench/processes/certificate.h"

// Mock servers, for behaviour that Debian's nats-server cannot be configured to have.
namespace townsfolk::bench {

// Listens on a free loopback port, and calls `serve` with each connection, on a thread of its own.
class MockServer {
 public:
  explicit MockServer(std::function<void(int socket)> serve);
  ~MockServer();
  MockServer(const MockServer&) = delete;
  MockServer& operator=(const MockServer&) = delete;

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  int port() const { return port_; }

 private:
  std::function<void(int)> serve_;
  int listener_;
  int port_ = 0;
  std::vector<int> sockets_;
  std::vector<std::jthread> sessions_;
  std::jthread acceptor_;
};

// A filter may change the bytes. After it returns false, nothing more is relayed in that direction.
using RelayFilter = std::function<bool(std::string& bytes)>;
// Joins a connection to the server on that loopback port, until either side ends.
void relay(int client, int port, const RelayFilter& to_server, const RelayFilter& to_client);

// Sends the greeting, and then does a server's TLS handshake. A client that sends SNI is shown
// `named`, and any other `unnamed`.
void greet_and_shake_hands(int client, const std::string& greeting, const CertificateFiles& unnamed,
                           const CertificateFiles& named);

}  // namespace townsfolk::bench
