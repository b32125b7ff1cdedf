#pragma once

#include <cstdint>
#include <functional>

namespace townsfolk::v1 {
class Request;
}

namespace townsfolk::stream {

// Identifies one request until it is answered, even if its client connects again meanwhile.
struct RequestTicket {
  std::uint64_t ticket = 0;
};

// Must call Stream::answer() once for each request, during this call or later. The client's role
// allows the request, and it is not a retry.
using RequestSink = std::function<void(const RequestTicket&, const v1::Request&)>;

}  // namespace townsfolk::stream
