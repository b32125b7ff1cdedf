#include "proto/framing.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message_lite.h>

#include <cstdint>

namespace townsfolk::proto {

void append_framed(const google::protobuf::MessageLite& message, std::string& out) {
  using google::protobuf::io::CodedOutputStream;
  const auto length = static_cast<std::uint32_t>(message.ByteSizeLong());
  const std::size_t start = out.size();
  out.resize(start + CodedOutputStream::VarintSize32(length) + length);
  auto* target = reinterpret_cast<std::uint8_t*>(out.data() + start);
  message.SerializeWithCachedSizesToArray(CodedOutputStream::WriteVarint32ToArray(length, target));
}

}  // namespace townsfolk::proto
