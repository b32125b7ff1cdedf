#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/state_stream.h"
#include "proto/changes.h"
#include "server/cluster/transport/errors.h"

// Every message and record is its format's number and then its fields, as its serialize() lists
// them.
namespace townsfolk::cluster {

// Raise it with any change to one of them, and go on reading the older ones.
inline constexpr std::uint8_t kClusterFormat = 1;

// The number that a message begins with. A record that another room defines has that room's.
template <typename Message>
inline constexpr std::uint8_t kFormatOf = kClusterFormat;

template <typename Message>
std::string encode(const Message& message) {
  StateStream out;
  (void)out.value(kFormatOf<Message>);
  // Writing changes nothing.
  out.fields(const_cast<Message&>(message));
  return {reinterpret_cast<const char*>(out.bytes().data()), out.bytes().size()};
}

// Checks the format, and gives the stream of the fields.
StateStream open_message(std::string_view bytes, int newest_format = kClusterFormat);

// It reads no further than it needs to. Throws DamagedState.
template <typename Message>
Message decode(std::string_view bytes) {
  StateStream in = open_message(bytes, kFormatOf<Message>);
  Message message{};
  in.fields(message);
  return message;
}

// For news, which is mended like any that is lost.
template <typename Message>
std::optional<Message> try_decode(std::string_view bytes) {
  try {
    return decode<Message>(bytes);
  } catch (const DamagedState&) {
    return std::nullopt;
  }
}

// For a record that the cluster cannot do without. Throws ClusterError.
template <typename Record>
Record decode_or_refuse(std::string_view what, std::string_view bytes) {
  try {
    return decode<Record>(bytes);
  } catch (const DamagedState& damage) {
    throw ClusterError("the cluster's " + std::string(what) + " cannot be read: " + damage.what());
  }
}

// For a list of things that have no serialize() of their own.
template <typename Item, typename SerializeItem>
void serialize_each(std::vector<Item>& items, StateStream& stream,
                    const SerializeItem& serialize_item) {
  const std::size_t count = stream.item_count(items.size());
  for (std::size_t index = 0; index < count; ++index) {
    serialize_item(stream.reading() ? items.emplace_back() : items[index]);
  }
}

// Some 400 years, as for a town.
inline constexpr proto::Tick kClusterTickMax = proto::Tick{1} << 38;
void serialize_cluster_tick(proto::Tick& tick, StateStream& stream);
void serialize_clock_us(std::int64_t& clock_us, StateStream& stream);
void serialize_district(std::uint32_t& district, StateStream& stream);

}  // namespace townsfolk::cluster
