#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace townsfolk::sim {

// What a SnapshotWriter wrote, with the pieces of each section joined.
struct Snapshot {
  struct Section {
    std::uint32_t version = 0;
    std::optional<std::string> town;
    // These have an entry for each saved::Piece that has such bytes.
    std::vector<std::string_view> npcs;
    std::vector<std::string_view> exact;
  };

  // Adds whole pieces, whose bytes must outlive the snapshot. Throws DamagedState.
  void view_pieces(std::span<const std::byte> bytes);
  // Adds a copy of them.
  void add_pieces(std::span<const std::byte> bytes);
  // Adds a copy of one piece, without its exact state.
  void add_durable_piece(std::span<const std::byte> bytes);

  std::map<std::string, Section, std::less<>> sections;
  std::vector<std::string> names{""};
  // Whether the last piece has been added. It holds the fingerprints.
  bool is_complete = false;
  std::uint64_t ground_fingerprint = 0;
  std::uint64_t exact_fingerprint = 0;
  std::vector<std::unique_ptr<std::byte[]>> copies;
};

}  // namespace townsfolk::sim
