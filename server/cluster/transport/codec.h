#pragma once

#include <google/protobuf/arena.h>
#include <google/protobuf/message_lite.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/state_stream.h"
#include "proto/ids.h"
#include "server/cluster/format_1/migration.h"
#include "server/cluster/transport/errors.h"

// Every message and stored record is one byte with the format's number, and then a Protobuf message
// from server/cluster/proto. These functions take such a message, or a struct that names one as its
// `Proto` and has a map_fields(): see field_mapping.h.
namespace townsfolk::cluster {

// Raise it when an earlier release would misread a message. A new optional field needs no change.
inline constexpr int kClusterFormat = 2;

// The highest tick that a message may have: about 400 years.
inline constexpr proto::Tick kClusterTickMax = proto::Tick{1} << 38;

// The direction in which map_fields() copies.
struct Mapping {
  // True from the message to the struct. Otherwise the struct is not changed.
  bool reading = false;

  // While reading, throws DamagedState unless `holds`. `what` names the value in the error.
  void require(bool holds, std::string_view what) const {
    if (reading && !holds) refuse(what);
  }
  [[noreturn]] static void refuse(std::string_view what);
};

// Holds a small message on the stack, so that building or parsing it seldom allocates.
class MessageArena {
 public:
  template <typename Message>
  Message& make() {
    return *google::protobuf::Arena::CreateMessage<Message>(&arena_);
  }

 private:
  alignas(std::max_align_t) std::array<char, 8192> block_;
  google::protobuf::Arena arena_{block_.data(), block_.size()};
};

// 0 for an empty message.
inline int format_of(std::string_view bytes) {
  return bytes.empty() ? 0 : static_cast<unsigned char>(bytes.front());
}

// Throws ClusterError for a message over Protobuf's limit of 2 GB.
std::string encode(const google::protobuf::MessageLite& message);

template <typename Value, typename Message = typename Value::Proto>
std::string encode(const Value& value) {
  MessageArena arena;
  auto& message = arena.make<Message>();
  map_fields(const_cast<Value&>(value), message, Mapping{.reading = false});
  return encode(message);
}

// Throws DamagedState unless the bytes are a message in kClusterFormat.
void parse_current_format(std::string_view bytes, google::protobuf::MessageLite& message);

// Also reads the records that release 0.1.0 stored.
template <typename Message>
void parse(std::string_view bytes, Message& message) {
  if constexpr (requires { format_1::read(bytes, message); }) {
    if (format_of(bytes) == format_1::kFormat) return format_1::read(bytes.substr(1), message);
  }
  parse_current_format(bytes, message);
}

// Throws DamagedState.
template <typename Value>
Value decode(std::string_view bytes) {
  Value value{};
  if constexpr (requires { typename Value::Proto; }) {
    MessageArena arena;
    auto& message = arena.make<typename Value::Proto>();
    parse(bytes, message);
    map_fields(value, message, Mapping{.reading = true});
  } else {
    parse(bytes, value);
  }
  return value;
}

// For a message that may be lost. The receiver treats a damaged one as lost.
template <typename Value>
std::optional<Value> try_decode(std::string_view bytes) {
  try {
    return decode<Value>(bytes);
  } catch (const DamagedState&) {
    return std::nullopt;
  }
}

// For a record that the cluster needs. Throws ClusterError, whose text names the record as `what`.
template <typename Record>
Record decode_or_refuse(std::string_view what, std::string_view bytes) {
  try {
    return decode<Record>(bytes);
  } catch (const DamagedState& damage) {
    throw ClusterError("the cluster's " + std::string(what) + " cannot be read: " + damage.what());
  }
}

}  // namespace townsfolk::cluster
