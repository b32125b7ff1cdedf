#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "server/sim/simulation.h"
#include "server/store/journal/entry.h"
#include "server/store/journal/recent_receipts.h"

namespace townsfolk::store {

// What a save holds beside the town itself.
struct SaveMetadata {
  // As in a Segment.
  std::uint64_t town_id = 0;
  // How many entries of the journal the town has been through.
  std::uint64_t entry_count = 0;
  Rules rules;
  Pace pace;
  RecentReceipts receipts;

  void serialize(StateStream& stream) {
    stream.fields(town_id, entry_count, rules, pace, receipts);
  }
};

// A save is made in pieces, which come in this order. The last two are only for readers of SQL.
enum class Piece : std::uint8_t { kMetadata, kState, kTownRow, kNpcRows };
using PieceSink = std::function<void(Piece, ByteView)>;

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
  // In JSON, by kind and then by name.
  std::string attributes;
  glm::dvec3 position{};

  void serialize(StateStream& stream) {
    stream.fields(id, creature, indoors, name, role, home, activity, attributes, position);
  }
};

// It changes nothing and takes no lock, so a forked child may call it.
void take_snapshot(const sim::Simulation& town, const SaveMetadata& metadata,
                   const PieceSink& sink);

}  // namespace townsfolk::store
