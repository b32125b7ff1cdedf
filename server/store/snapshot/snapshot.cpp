#include "server/store/snapshot/snapshot.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

namespace townsfolk::store {
namespace {

constexpr std::size_t kRowPieceBytes = 1 << 18;

using Attribute = sim::NpcRecord::Attribute;

void append_json(std::string_view text, std::string& json) {
  const auto needs_escape = [](unsigned char each) {
    return each < 0x20 || each == '"' || each == '\\';
  };
  json += '"';
  while (!text.empty()) {
    const std::size_t plain = std::ranges::find_if(text, needs_escape) - text.begin();
    json += text.substr(0, plain);
    if (plain < text.size()) json += fmt::format("\\u{:04x}", static_cast<int>(text[plain]));
    text.remove_prefix(std::min(plain + 1, text.size()));
  }
  json += '"';
}

// A number that was a float is written as a float: 0.1, and not 0.10000000149011612.
void append_json(double number, std::string& json) {
  if (!std::isfinite(number)) {
    json += "null";
    return;
  }
  std::array<char, 32> digits{};
  char* const first = digits.data();
  char* const last = first + digits.size();
  const bool single = std::abs(number) < 0x1p23 && static_cast<float>(number) == number;
  json.append(first, single ? std::to_chars(first, last, static_cast<float>(number)).ptr
                            : std::to_chars(first, last, number).ptr);
}

// The attributes of one kind are mostly together, and then share one constant as their kind.
void write_attributes(const std::vector<Attribute>& attributes, std::string& json) {
  const auto same = [](std::string_view one, std::string_view other) {
    return one.size() == other.size() && (one.data() == other.data() || one == other);
  };
  json.assign(1, '{');
  for (auto first = attributes.begin(); first != attributes.end(); ++first) {
    const auto is_of_kind = [&](const Attribute& each) { return same(each.kind, first->kind); };
    if (std::any_of(std::reverse_iterator(first), attributes.rend(), is_of_kind)) continue;
    if (json.size() > 1) json += ',';
    append_json(first->kind, json);
    json += ":{";
    for (const Attribute& attribute : std::span(first, attributes.end())) {
      if (!is_of_kind(attribute)) continue;
      append_json(attribute.name, json);
      json += ':';
      std::visit([&](auto value) { append_json(value, json); }, attribute.value);
      json += ',';
    }
    json.back() = '}';
  }
  json += '}';
}

void write_row(const sim::NpcRecord& npc, NpcRow& row) {
  row.id = npc.id;
  row.creature = npc.creature;
  row.indoors = npc.indoors;
  row.name = npc.name;
  row.role = npc.role;
  row.home = npc.home;
  row.activity = npc.activity;
  // Adding 0 turns -0 into the 0 that SQLite would give back.
  for (int axis = 0; axis < 3; ++axis) {
    row.position[axis] = std::round(npc.position[axis] * 100.0) / 100 + 0.0;
  }
  write_attributes(npc.attributes, row.attributes);
}

void take_snapshot(const sim::Simulation& town, const SaveMetadata& metadata,
                   const PieceSink& sink) {
  StateStream out;
  const auto give = [&](Piece piece) {
    sink(piece, out.bytes());
    out.clear();
  };
  out.fields(const_cast<SaveMetadata&>(metadata));
  give(Piece::kMetadata);
  state_snapshot(town)(sink);

  const auto second = town.now().time_s();
  TownRow head{town.world().name, town.current_tick(), town.now().day(),
               fmt::format("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60)};
  out.fields(head);
  give(Piece::kTownRow);

  NpcRow row;
  town.visit_records([&](const sim::NpcRecord& npc) {
    write_row(npc, row);
    out.fields(row);
    if (out.bytes().size() >= kRowPieceBytes) give(Piece::kNpcRows);
  });
  give(Piece::kNpcRows);
}

}  // namespace

Snapshot save_snapshot(const sim::Simulation& town, const SaveMetadata& metadata) {
  return [&](const PieceSink& sink) { take_snapshot(town, metadata, sink); };
}

Snapshot state_snapshot(const sim::Simulation& town) {
  return [&](const PieceSink& sink) {
    town.save([&](ByteView piece) { sink(Piece::kState, piece); });
  };
}

std::vector<Bytes> pack_pieces(const Snapshot& snapshot) {
  std::vector<Bytes> packed;
  snapshot([&](Piece /*kind*/, ByteView piece) { packed.push_back(pack(piece)); });
  return packed;
}

}  // namespace townsfolk::store
