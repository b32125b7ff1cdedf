#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace townsfolk::store {

// Of saves, journals and recordings. Raise it with any change, and go on reading the older ones.
inline constexpr std::uint32_t kFormat = 2;
// The most that one frame of a log, or one piece of a save, may unpack to.
inline constexpr std::size_t kPieceBytesMax = 1'000'000'000;

// All that this room throws. Its text is for the operator.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

inline ByteView view_of(std::string_view text) { return std::as_bytes(std::span(text)); }
inline void append(Bytes& to, ByteView more) { to.insert(to.end(), more.begin(), more.end()); }

Bytes pack(ByteView bytes);
// Appends to `out`. Throws DamagedState.
void unpack(ByteView packed, Bytes& out);
// Unpacks each piece, and joins them. Throws DamagedState.
Bytes unpack_all(std::span<const Bytes> pieces);

// Throws unless this release reads that format.
void require_known_format(std::string_view file, std::int64_t format);

}  // namespace townsfolk::store
