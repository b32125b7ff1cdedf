#pragma once

#include <functional>

#include "proto/ids.h"
#include "server/stream/link.h"

namespace townsfolk::v1 {
class Request;
}

namespace townsfolk::stream {

// Who made a request. A client's id is used again, and the avatar's tells its holders apart.
struct Asker {
  ClientId client = 0;
  proto::AvatarId avatar = proto::kNoAvatar;
  bool trusted = false;
};

// Owes each request one Stream::answer(), during this call or later.
using RequestSink = std::function<void(const Asker&, const v1::Request&)>;

}  // namespace townsfolk::stream
