#include "server/store/files/bytes.h"

#include <fmt/core.h>
#include <zstd.h>

#include <memory>

#include "base/state_stream.h"

namespace townsfolk::store {

Bytes pack(ByteView bytes) {
  if (bytes.size() > kPieceBytesMax) {
    throw StoreError(fmt::format("a piece of {} MB is past the limit of {} MB",
                                 bytes.size() / 1'000'000, kPieceBytesMax / 1'000'000));
  }
  Bytes packed(ZSTD_compressBound(bytes.size()));
  const thread_local std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  const std::size_t size =
      ZSTD_compressCCtx(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) throw StoreError(ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

std::vector<Bytes> pack_pieces(
    const std::function<void(const std::function<void(ByteView)>&)>& write) {
  std::vector<Bytes> packed;
  write([&](ByteView piece) { packed.emplace_back(pack(piece)).shrink_to_fit(); });
  return packed;
}

void unpack(ByteView packed, Bytes& out) {
  // No block of zstd unpacks to more than 128 KB, and none takes under 4 bytes.
  constexpr std::size_t kRatioMax = 32'768;
  const std::uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kPieceBytesMax || size > packed.size() * kRatioMax) {
    throw DamagedState("a piece has no sensible length");
  }
  const std::size_t start = out.size();
  out.resize(start + size);
  if (ZSTD_decompress(out.data() + start, size, packed.data(), packed.size()) != size) {
    throw DamagedState("a piece does not unpack");
  }
}

Bytes unpack_all(std::span<const Bytes> pieces) {
  Bytes bytes;
  for (const Bytes& piece : pieces) unpack(piece, bytes);
  return bytes;
}

void require_known_format(std::string_view file, std::int64_t format) {
  if (format < 1) throw DamagedState("it has no format number");
  if (format <= kFormat) return;
  throw StoreError(
      fmt::format("{} is in format {}, and this Townsfolk reads up to {}; use a newer Townsfolk",
                  file, format, kFormat));
}

}  // namespace townsfolk::store
