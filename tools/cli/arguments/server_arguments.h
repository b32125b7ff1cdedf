#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>
#include <vector>

#include "server/net/address/address.h"
#include "tools/cli/arguments/connect_arguments.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::cli {

// Sends requests to a running server, each on a connection of its own.
class RemoteServer {
 public:
  RemoteServer(net::Address address, net::Credentials credentials);

  // A refusal is an answer. An error says why no answer came, and what to do about it. It is
  // kDeadlineExceeded if the server is still at work. The same command may then be sent again, and
  // it waits for the first one's answer.
  absl::StatusOr<v1::Answer> ask(const v1::Request& request) const;

 private:
  net::Address address_;
  net::Credentials credentials_;
  std::uint64_t resume_key_;
};

// The options of every command that sends a request to a running server.
struct ServerArguments {
  std::string connect{net::kDefaultGameAddress};
  ConnectArguments access;

  // The options point into this object.
  std::vector<Option> options();
  // Returns the exit status of `work`, or reports a mistake in the options.
  int run(const std::function<int(const RemoteServer&)>& work) const;
};

}  // namespace townsfolk::cli
