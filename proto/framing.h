#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace google::protobuf {
class MessageLite;
}

namespace townsfolk::proto {

// Appends the message's length as a varint, and then the message.
void append_framed(const google::protobuf::MessageLite& message, std::string& out);

// Cuts a stream of bytes into messages, copying only those that arrive in pieces.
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

}  // namespace townsfolk::proto
