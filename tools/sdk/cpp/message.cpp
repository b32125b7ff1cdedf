#include "tools/sdk/cpp/message.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>

namespace townsfolk::client {
namespace {

constexpr BrokenProtocol kUnreadable{"a message that cannot be read"};

}  // namespace

Column::Column(std::string_view bytes)
    : unread_(bytes),
      size_(std::ranges::count_if(bytes, [](unsigned char byte) { return byte < 0x80; })) {}

std::uint64_t Column::next_of_any_length() {
  if (unread_.empty()) return 0;
  try {
    const char* at = unread_.data();
    const std::uint64_t number = protozero::decode_varint(&at, at + unread_.size());
    unread_.remove_prefix(at - unread_.data());
    return number;
  } catch (const protozero::exception&) {
    throw BrokenProtocol(kUnreadable);
  }
}

Message::Message(std::string_view bytes) try : bytes_(bytes) {
  using Type = protozero::pbf_wire_type;
  for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    if (reader.tag() >= fields_.size()) {
      reader.skip();
      continue;
    }
    present_ |= 1U << reader.tag();
    Field& field = fields_[reader.tag()];
    if (reader.wire_type() == Type::length_delimited) {
      const protozero::data_view view = reader.get_view();
      field = {view.data(), view.size()};
    } else if (reader.wire_type() == Type::varint) {
      field = {nullptr, reader.get_uint64()};
    } else {
      const bool wide = reader.wire_type() == Type::fixed64;
      field = {nullptr, wide ? reader.get_fixed64() : reader.get_fixed32()};
    }
  }
} catch (const protozero::exception&) {
  throw BrokenProtocol(kUnreadable);
}

std::int32_t Message::zigzag(int field) const { return protozero::decode_zigzag32(u32(field)); }

std::int64_t Message::zigzag64(int field) const { return protozero::decode_zigzag64(u64(field)); }

void Message::for_each(int field, const std::function<void(std::string_view)>& visit) const {
  if (!has(field)) return;
  // The constructor has already checked these bytes, so reading them cannot fail.
  protozero::pbf_reader reader(bytes_.data(), bytes_.size());
  while (reader.next(field, protozero::pbf_wire_type::length_delimited)) {
    const protozero::data_view view = reader.get_view();
    visit({view.data(), view.size()});
  }
}

}  // namespace townsfolk::client
