#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "server/sim/simulation.h"
#include "server/store/journal/entry_codec.h"

namespace townsfolk::store {

// The pieces of a save, in the order in which they come. The rows are only for people who read the
// save with SQL.
enum class Piece : std::uint8_t { kMetadata, kState, kTownRow, kNpcRows };
using PieceSink = std::function<void(Piece, ByteView)>;
// Gives a town to the sink, piece by piece.
using Snapshot = std::function<void(const PieceSink&)>;

struct TownRow {
  std::string name;
  std::int64_t tick = 0;
  std::int64_t day = 0;
  std::string time;

  void serialize(StateStream& stream) { stream.fields(name, tick, day, time); }
};

struct NpcRow {
  std::int64_t id = 0;
  bool creature = false;
  bool indoors = false;
  std::string name;
  std::string role;
  std::string home;
  std::string activity;
  // The attributes as JSON, by kind and then by name.
  std::string attributes;
  glm::dvec3 position{};

  void serialize(StateStream& stream) {
    stream.fields(id, creature, indoors, name, role, home, activity, attributes, position);
  }
};

// All the pieces of a save. The arguments are read when the snapshot is called. It changes nothing
// and takes no lock, so a forked child may call it.
Snapshot save_snapshot(const sim::Simulation& town, const SaveMetadata& metadata);
// As save_snapshot(), but with only the pieces of the simulation's state.
Snapshot state_snapshot(const sim::Simulation& town);

// Calls the snapshot, and compresses each piece.
std::vector<Bytes> pack_pieces(const Snapshot& snapshot);

}  // namespace townsfolk::store
