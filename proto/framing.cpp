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

void Deframer::feed(std::string_view bytes) {
  if (oversized_) return;
  unread_ = held_.empty() ? bytes : held_.append(bytes);
}

std::optional<Deframer::Message> Deframer::next() {
  if (const std::optional<Message> message = peek()) {
    unread_.remove_prefix(message->wire_bytes);
    return message;
  }
  if (held_.empty()) {
    held_ = unread_;
  } else {
    held_.erase(0, held_.size() - unread_.size());
  }
  unread_ = held_;
  return std::nullopt;
}

std::optional<Deframer::Message> Deframer::peek() {
  constexpr std::size_t kPrefixBytesMax = 5;
  std::uint64_t length = 0;
  for (std::size_t used = 0; used < unread_.size() && !oversized_;) {
    const auto byte = static_cast<std::uint8_t>(unread_[used]);
    length |= static_cast<std::uint64_t>(byte & 0x7f) << (7 * used++);
    const bool more = (byte & 0x80) != 0;
    oversized_ = length > payload_bytes_max_ || (more && used == kPrefixBytesMax);
    if (more || oversized_) continue;
    if (unread_.size() - used < length) break;
    return Message{unread_.substr(used, length), used + length};
  }
  return std::nullopt;
}

}  // namespace townsfolk::proto
