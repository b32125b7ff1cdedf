#include <absl/strings/escaping.h>
#include <zlib.h>
#include <zstd.h>

#include <cstring>

#include "server/nav/level/formats/text.h"
#include "server/nav/level/formats/tiled/tiled.h"

namespace townsfolk::nav::tiled {
namespace {

constexpr int kChunkPlaceMax = 1 << 24;

// Reads both zlib and gzip.
bool inflate_into(std::string packed, std::string& out) {
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = out.size();
  const bool whole =
      inflateInit2(&stream, MAX_WBITS + 32) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  return whole && stream.avail_out == 0;
}

absl::StatusOr<std::string> unpack_base64(std::string text, std::string_view compression,
                                          std::size_t bytes) {
  std::erase_if(text, [](char letter) { return kBlanks.find(letter) != std::string_view::npos; });
  std::string packed;
  if (!absl::Base64Unescape(text, &packed)) return bad_level("its base64 text is damaged");
  if (compression.empty()) return packed;
  std::string out(bytes, '\0');
  bool whole = false;
  if (compression == "zlib" || compression == "gzip") {
    whole = inflate_into(std::move(packed), out);
  } else if (compression == "zstd") {
    whole = ZSTD_decompress(out.data(), bytes, packed.data(), packed.size()) == bytes;
  } else {
    return bad_level("its compression '{}' is not zlib, gzip or zstd", compression);
  }
  if (whole) return out;
  return bad_level("its {} data is damaged, or is not the layer's size", compression);
}

// `holder` is the layer's data, or one chunk of it.
absl::Status decode_cells(pugi::xml_node data, pugi::xml_node holder, std::size_t count,
                          std::vector<std::uint32_t>& cells) {
  const std::string_view encoding = data.attribute("encoding").value();
  if (encoding.empty()) {
    for (const pugi::xml_node tile : holder.children("tile"))
      cells.push_back(tile.attribute("gid").as_uint());
  } else if (encoding == "csv") {
    std::string_view text = holder.text().get();
    for (std::string_view word; !(word = take_word(text, ", \t\r\n")).empty();) {
      const std::optional<std::uint32_t> tile = to_number<std::uint32_t>(word);
      if (!tile) return bad_level("entry {} is not the number of a tile", cells.size() + 1);
      cells.push_back(*tile);
    }
  } else if (encoding == "base64") {
    const absl::StatusOr<std::string> bytes =
        unpack_base64(holder.text().get(), data.attribute("compression").value(), 4 * count);
    if (!bytes.ok()) return bytes.status();
    for (std::size_t at = 0; at + 4 <= bytes->size(); at += 4) {
      std::uint32_t tile = 0;
      std::memcpy(&tile, &(*bytes)[at], sizeof tile);
      cells.push_back(tile);
    }
  } else {
    return bad_level("its encoding '{}' is not csv or base64", encoding);
  }
  if (cells.size() == count) return absl::OkStatus();
  return bad_level("it has {} tiles where its size calls for {}", cells.size(), count);
}

absl::StatusOr<Painted> decode_block(pugi::xml_node data, pugi::xml_node holder,
                                     std::int64_t& cells_left) {
  const pugi::xml_node sized = holder == data ? data.parent() : holder;
  Painted block{{sized.attribute("x").as_int(), sized.attribute("y").as_int()},
                {sized.attribute("width").as_int(), sized.attribute("height").as_int()}};
  for (const int axis : {0, 1}) {
    if (block.size[axis] < 0 || block.size[axis] > kGridSideMax ||
        block.origin[axis] < -kChunkPlaceMax || block.origin[axis] > kChunkPlaceMax) {
      return bad_level("it is more than {} tiles across, or too far out", kGridSideMax);
    }
  }
  const int count = block.size.x * block.size.y;
  cells_left -= count;
  if (cells_left < 0) return bad_level("the map's layers hold too many tiles in all");
  if (auto status = decode_cells(data, holder, count, block.cells); !status.ok()) return status;
  return block;
}

}  // namespace

absl::StatusOr<std::vector<Painted>> decode_tiles(const Layer& layer, std::int64_t& cells_left) {
  const pugi::xml_node data = layer.node.child("data");
  std::vector<pugi::xml_node> holders{data};
  if (layer.node.root().child("map").attribute("infinite").as_bool()) {
    holders.assign(data.children("chunk").begin(), data.children("chunk").end());
  }
  std::vector<Painted> blocks;
  for (const pugi::xml_node holder : holders) {
    absl::StatusOr<Painted> block = decode_block(data, holder, cells_left);
    if (!block.ok()) {
      return bad_level("layer '{}' cannot be read: {}. Save it again from Tiled", layer.full_name(),
                       std::string(block.status().message()));
    }
    blocks.push_back(*std::move(block));
  }
  return blocks;
}

}  // namespace townsfolk::nav::tiled
