#include "server/sim/snapshot/snapshot.h"

#include <algorithm>
#include <utility>

#include "base/state_stream.h"
#include "server/sim/snapshot/common.pb.h"

namespace townsfolk::sim {

void Snapshot::add_pieces(std::span<const std::byte> bytes) {
  std::byte* copy =
      copies.emplace_back(std::make_unique_for_overwrite<std::byte[]>(bytes.size())).get();
  std::ranges::copy(bytes, copy);
  view_pieces({copy, bytes.size()});
}

void Snapshot::add_durable_piece(std::span<const std::byte> bytes) {
  const auto size = StateStream(bytes).value<std::uint32_t>(0);
  saved::Piece piece;
  piece.ParseFromArray(bytes.data() + sizeof size, static_cast<int>(size));
  if (piece.exact_bytes() == 0) return add_pieces(bytes);
  names.insert(names.end(), piece.names().begin(), piece.names().end());
}

void Snapshot::view_pieces(std::span<const std::byte> bytes) {
  const auto take = [&](std::uint64_t size) {
    if (size > bytes.size() || size > INT32_MAX) throw DamagedState("the state ends too soon");
    const std::byte* start = std::exchange(bytes, bytes.subspan(size)).data();
    return std::string_view(reinterpret_cast<const char*>(start), size);
  };
  saved::Piece piece;
  while (!bytes.empty()) {
    const auto size = StateStream(bytes).value<std::uint32_t>(0);
    const std::string_view head = take(sizeof size + size).substr(sizeof size);
    if (!piece.ParseFromArray(head.data(), static_cast<int>(head.size()))) {
      throw DamagedState("a piece of the state cannot be read");
    }
    names.insert(names.end(), piece.names().begin(), piece.names().end());
    if (piece.section().empty()) {
      is_complete = true;
      ground_fingerprint = piece.ground_fingerprint();
      exact_fingerprint = piece.exact_fingerprint();
      continue;
    }
    Section& section = sections[piece.section()];
    section.version = piece.version();
    if (piece.has_town()) (section.town ? *section.town : section.town.emplace()) += piece.town();
    if (piece.npcs_bytes() > 0) section.npcs.push_back(take(piece.npcs_bytes()));
    if (piece.exact_bytes() > 0) section.exact.push_back(take(piece.exact_bytes()));
  }
}

}  // namespace townsfolk::sim
