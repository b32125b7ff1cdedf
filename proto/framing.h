#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace google::protobuf {
class MessageLite;
}

namespace townsfolk::proto {

// Appends the message's length as a varint, and then the message.
void append_framed(const google::protobuf::MessageLite& message, std::string& out);

// Cuts a stream of bytes into messages, copying only those that arrive in pieces. It is
// all in this header, for the client library, which links no Protobuf.
class Deframer {
 public:
  struct Message {
    std::string_view payload;
    // With the length prefix.
    std::size_t wire_bytes = 0;
  };

  explicit Deframer(std::size_t payload_bytes_max) : payload_bytes_max_(payload_bytes_max) {}

  // Call next() until it gives nothing before `bytes` goes away, and before feeding again.
  void feed(std::string_view bytes);
  // The payload is valid until the next call.
  std::optional<Message> next();
  void set_limit(std::size_t payload_bytes_max) { payload_bytes_max_ = payload_bytes_max; }
  // A prefix announced more than the limit. Nothing after it can be read.
  bool oversized() const { return oversized_; }

 private:
  std::optional<Message> peek();

  std::size_t payload_bytes_max_;
  std::string_view unread_;
  // While it is not empty, `unread_` is its tail.
  std::string held_;
  bool oversized_ = false;
};

inline void Deframer::feed(std::string_view bytes) {
  if (oversized_) return;
  unread_ = held_.empty() ? bytes : held_.append(bytes);
}

inline std::optional<Deframer::Message> Deframer::next() {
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

inline std::optional<Deframer::Message> Deframer::peek() {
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
