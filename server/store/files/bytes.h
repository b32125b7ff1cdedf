#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace townsfolk::store {

// The format of saves, journals and recordings. Raise it with any change, and keep reading the
// older formats.
inline constexpr std::uint32_t kFormat = 2;
// The largest unpacked size of one frame of a log, or of one piece of a save.
inline constexpr std::size_t kPieceBytesMax = 1'000'000'000;

// An error of the store. Its text is for the operator.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

inline ByteView view_of(std::string_view text) { return std::as_bytes(std::span(text)); }
inline void append(Bytes& to, ByteView more) { to.insert(to.end(), more.begin(), more.end()); }

// Compresses with zstd. Throws StoreError for more than kPieceBytesMax.
Bytes pack(ByteView bytes);
// Compresses each piece that `write` gives to its argument.
std::vector<Bytes> pack_pieces(
    const std::function<void(const std::function<void(ByteView)>&)>& write);
// Decompresses, and appends to `out`. Throws DamagedState.
void unpack(ByteView packed, Bytes& out);
// Unpacks each piece, and joins them. Throws DamagedState.
Bytes unpack_all(std::span<const Bytes> pieces);

// Throws unless this release reads that format.
void require_known_format(std::string_view file, std::int64_t format);

}  // namespace townsfolk::store
