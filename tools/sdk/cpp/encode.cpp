#include "tools/sdk/cpp/encode.h"

#include <array>
#include <bit>
#include <protozero/pbf_writer.hpp>

namespace townsfolk::client {
namespace {

// Builds a message by the field numbers of proto/townsfolk/v1. Zeros are left out.
class Fields {
 public:
  Fields& number(int field, std::uint64_t value) {
    if (value != 0) protozero::pbf_writer(bytes_).add_uint64(field, value);
    return *this;
  }
  // An optional field's zero is written.
  Fields& optional_number(int field, std::optional<std::uint32_t> value) {
    if (value) protozero::pbf_writer(bytes_).add_uint32(field, *value);
    return *this;
  }
  Fields& real(int field, float value) {
    if (value != 0) protozero::pbf_writer(bytes_).add_float(field, value);
    return *this;
  }
  Fields& text(int field, std::string_view value) {
    if (!value.empty()) protozero::pbf_writer(bytes_).add_string(field, value.data(), value.size());
    return *this;
  }
  Fields& child(int field, const Fields& value) {
    protozero::pbf_writer(bytes_).add_message(field, value.bytes_);
    return *this;
  }

  // Wraps the message as this kind of ClientMessage.
  std::string framed(int kind) const {
    Fields message;
    message.child(kind, *this);
    std::string wire;
    protozero::add_varint_to_buffer(&wire, message.bytes_.size());
    return wire + message.bytes_;
  }

 private:
  std::string bytes_;
};

std::string encode_request(RequestId id, int kind, const Fields& request) {
  return Fields().number(1, id).child(kind, request).framed(7);
}

std::string encode_order(RequestId id, int kind, const Fields& order) {
  return encode_request(id, 9, Fields().child(kind, order));
}

}  // namespace

std::string encode_hello(const Options& options) {
  return Fields()
      .number(1, proto::kProtocolVersion)
      .number(2, options.spectator ? 1 : 0)
      .number(3, options.bytes_per_second)
      .text(4, options.token)
      .number(5, static_cast<std::uint64_t>(options.role))
      .number(7, options.stay_on_reload ? 1 : 0)
      .framed(1);
}

std::string encode_move(const Pose& pose, float view_range_m) {
  Fields move;
  for (int axis = 0; axis < 3; ++axis) move.real(1 + axis, pose.position[axis]);
  for (int axis = 0; axis < 3; ++axis) move.real(4 + axis, pose.velocity_m_s[axis]);
  return move.real(7, pose.heading_rad).real(8, view_range_m).framed(2);
}

std::string encode_ack(proto::Tick tick) { return Fields().number(1, tick).framed(3); }

std::string encode_ping(std::int64_t now_us) { return Fields().number(1, now_us).framed(4); }

std::string encode_places_request(proto::PlaceId first, std::uint32_t count) {
  return Fields().number(1, first).number(2, count).framed(5);
}

std::string encode_sample_request() { return Fields().framed(6); }

std::string encode_interact(RequestId id, Interaction kind, proto::NpcId npc,
                            std::string_view text) {
  return encode_order(
      id, 17, Fields().number(2, npc).number(3, static_cast<std::uint64_t>(kind)).text(4, text));
}

std::string encode_perform(RequestId id, bool performing) {
  return encode_order(id, 18, Fields().number(2, performing ? 1 : 0));
}

std::string encode_join_queue(RequestId id, std::string_view place) {
  return encode_order(id, 25, Fields().text(2, place));
}

std::string encode_take_seat(RequestId id, std::string_view place,
                             std::optional<std::uint32_t> seat) {
  return encode_order(id, 26, Fields().text(2, place).optional_number(3, seat));
}

std::string encode_leave_place(RequestId id, std::string_view place) {
  return encode_order(id, 27, Fields().text(2, place));
}

std::string encode_renew(RequestId id, std::string_view token) {
  return encode_request(id, 15, Fields().text(1, token));
}

bool is_utf8(std::string_view text) {
  constexpr std::array<std::uint32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<std::uint8_t>(text[at++]);
    const int length = std::countl_one(lead);
    if (length == 0) continue;
    if (length == 1 || length > 4) return false;
    std::uint32_t point = lead & (0x7fU >> length);
    for (int more = 1; more < length; ++more) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      point = point << 6 | (text[at++] & 0x3f);
    }
    const bool surrogate = point >= 0xd800 && point < 0xe000;
    if (point < kLeastOfLength[length] || point > 0x10ffff || surrogate) return false;
  }
  return true;
}

}  // namespace townsfolk::client
