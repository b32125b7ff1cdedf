#include "server/cluster/transport/codec.h"

#include <fmt/core.h>

#include <climits>

namespace townsfolk::cluster {

void Mapping::refuse(std::string_view what) {
  throw DamagedState(fmt::format("{} is out of range", what));
}

std::string encode(const google::protobuf::MessageLite& message) {
  const std::size_t size = message.ByteSizeLong();
  if (size >= INT_MAX) throw ClusterError("a record is larger than 2 GB: use more --districts");
  std::string bytes(size + 1, kClusterFormat);
  message.SerializeWithCachedSizesToArray(reinterpret_cast<std::uint8_t*>(bytes.data() + 1));
  return bytes;
}

void parse_current_format(std::string_view bytes, google::protobuf::MessageLite& message) {
  if (format_of(bytes) != kClusterFormat) {
    throw DamagedState(fmt::format(
        "it is in format {}, and this Townsfolk uses format {}: run the release that wrote it",
        format_of(bytes), kClusterFormat));
  }
  if (bytes.size() > INT_MAX || !message.ParseFromArray(bytes.data() + 1, bytes.size() - 1)) {
    throw DamagedState("it is not a valid Protobuf message");
  }
}

}  // namespace townsfolk::cluster
