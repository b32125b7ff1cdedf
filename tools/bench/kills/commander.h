#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "proto/framing.h"
#include "tools/bench/processes/loopback.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::bench {

// A director's connection that only sends requests and reads answers. Every connection uses the
// same resume key.
class Commander {
 public:
  explicit Commander(std::uint16_t port);

  bool resumed() const { return resumed_; }
  void send(const v1::Request& request);
  // Returns nothing once the connection has ended.
  std::optional<v1::Answer> next_answer();
  // ask() and ids_in_role() need every earlier request answered, and throw if the connection ends.
  v1::Answer ask(const v1::Request& request);
  std::set<std::uint32_t> ids_in_role(const std::string& role);

 private:
  std::optional<std::string_view> next_payload();

  LoopbackSocket socket_;
  std::string received_;
  proto::Deframer deframer_;
  bool resumed_ = false;
};

v1::Request spawn_request(std::uint32_t request_id, const std::string& like);

}  // namespace townsfolk::bench
