#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "server/host/answers/outline.h"
#include "server/stream/stream.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::host {

// The town behind a RequestHandler. It runs in this process, or in the districts of a cluster.
class TownBackend {
 public:
  virtual ~TownBackend() = default;

  virtual const Outline& outline() const = 0;
  // Writes the pace, the counts of NPCs and the state of reloads. `status` has its named phases
  // already, and this writes their times.
  virtual void write_status(v1::Status& status) const = 0;
  // Takes any other request. It must call RequestHandler::answer() once, at once or later.
  virtual void submit(std::uint64_t ticket, const v1::Request& request) = 0;
};

// Handles the requests of a stream's clients, in a single server and in a gateway. Only the network
// thread may use it.
class RequestHandler {
 public:
  RequestHandler(stream::Stream& stream, TownBackend& town) : stream_(stream), town_(town) {}

  void handle(std::uint64_t ticket, const v1::Request& request);
  // Gives the stream the answer to a request or an order.
  void answer(std::uint64_t ticket, v1::Answer answer);
  // Call with each new tick of the stream. Returns true once a second, when the rates are renewed.
  bool advance(proto::Tick now);
  // Call when the world has changed.
  void forget_density() { density_.reset(); }

 private:
  v1::Answer status() const;

  stream::Stream& stream_;
  TownBackend& town_;
  proto::Tick second_began_at_ = 0;
  std::uint64_t bytes_sent_before_ = 0;
  float sent_bytes_per_second_ = 0;
  // The density is counted at most once a second, however many clients ask.
  std::optional<v1::Answer> density_;
  // The requests that wait for the density. Only the first was passed on to the town.
  std::vector<std::uint64_t> density_tickets_;
};

}  // namespace townsfolk::host
