#include "server/sim/format_1/memories.h"

#include <limits>
#include <vector>

namespace townsfolk::sim::format_1 {
namespace {

constexpr std::uint16_t kNoCell = 0xffff;
constexpr std::size_t kStoredContentBytesMax = 60;

// A memory is a first cell and the cells into which its content has spilled.
struct StoredCell {
  // Its id is 0 in a free cell.
  saved::Memory memory;
  bool is_spill = false;
  std::uint16_t next = kNoCell;
  std::span<const std::byte> content;
};

// Reads what a thought or a memory is about. saved::About has the numbers of version 1.
template <typename Message>
void read_topic(Decoder& in, Message& out) {
  out.set_about(static_cast<saved::About>(in.within<std::uint8_t>(1, 7, "a subject of memory")));
  const auto subject = in.read<std::uint32_t>();
  in.skip<std::uint8_t>();  // The kind of memory, which follows from the subject.
  const auto name = [&](const std::vector<std::string>& names, std::uint32_t index) {
    Decoder::require(index < names.size(), "a subject of memory");
    return in.writer.name(names[index]);
  };
  // An incident has a stimulus in its top 8 bits, and then an 8 m square in 12 bits for each axis.
  const auto middle_m = [](std::uint32_t bits) {
    return static_cast<float>(bits & 0xfff) * 8 + 4 - 16'384;
  };
  switch (out.about()) {
    case saved::ABOUT_PLACE:
      Decoder::require(subject < in.world.places.size(), "a remembered place");
      return out.set_subject(in.writer.place(subject));
    case saved::ABOUT_STIMULUS:
      return out.set_subject(name(in.names.stimuli, subject));
    case saved::ABOUT_INCIDENT:
      out.set_x(middle_m(subject >> 12));
      out.set_z(middle_m(subject));
      return out.set_subject(name(in.names.stimuli, subject >> 24));
    case saved::ABOUT_ERRAND:
      return out.set_subject(name(in.names.errands, subject));
    case saved::ABOUT_LESSON:
      return out.set_subject(name(in.names.lessons, subject));
    default:
      return out.set_subject(subject);
  }
}

StoredCell read_cell(Decoder& in) {
  StoredCell cell;
  saved::Memory& memory = cell.memory;
  memory.set_id(in.read<std::uint32_t>());
  cell.next = in.read<std::uint16_t>();
  if (memory.id() == 0) return cell;
  read_topic(in, memory);
  memory.set_created_s(in.read<float>());
  cell.is_spill = in.flag();
  cell.content = in.bytes(in.within<std::uint8_t>(0, 20, "the size of a memory"));
  if (cell.is_spill) return cell;
  memory.set_recalled_after_s(static_cast<float>(in.read<double>() - memory.created_s()));
  memory.set_strength(in.read<float>());
  memory.set_rate_per_s(in.read<float>());
  in.skip<float>();  // Its lifetime, which follows from the numbers above.
  memory.set_recalls(in.read<std::uint16_t>());
  return cell;
}

// Gives the memory's whole content.
std::vector<std::byte> follow_chain(std::span<const StoredCell> cells, const StoredCell& first) {
  std::vector<std::byte> content(first.content.begin(), first.content.end());
  for (std::uint16_t index = first.next; index != kNoCell; index = cells[index].next) {
    // Each cell must add a byte, so a chain that is a loop ends at the limit.
    Decoder::require(index < cells.size() && cells[index].is_spill &&
                         !cells[index].content.empty() && content.size() < kStoredContentBytesMax,
                     "a chain of memory cells");
    const StoredCell& spill = cells[index];
    content.insert(content.end(), spill.content.begin(), spill.content.end());
  }
  return content;
}

void read_report(ByteReader& content, saved::Memory& out) {
  out.set_x(content.read<float>());
  out.set_z(content.read<float>());
  out.set_happened_s(content.read<float>());
  out.set_culprit(content.read<std::uint32_t>());
  out.set_first_strength(static_cast<float>(content.read<std::uint16_t>()) / UINT16_MAX);
  out.set_tellings(content.read<std::uint8_t>());
  // Version 1 shunned a place for as long as it remembered the fright.
  if (content.flag()) out.set_shunned_until_s(std::numeric_limits<double>::infinity());
}

void read_content(Decoder& in, std::span<const std::byte> bytes, saved::Memory& out) {
  ByteReader content(bytes);
  if (out.about() == saved::ABOUT_NPC || out.about() == saved::ABOUT_PLAYER) {
    out.set_regard(content.read<float>());
    const std::span<const std::byte> words = bytes.subspan(sizeof(float));
    out.set_words(words.data(), words.size());
  } else if (bytes.empty()) {
    out.set_first_strength(1);
  } else if (out.about() == saved::ABOUT_ERRAND) {
    const auto place = content.read<std::uint32_t>();
    Decoder::require(place == kNone || place < in.world.places.size(), "the place of an errand");
    if (place != kNone) out.set_place(in.writer.place(place));
    out.set_ticks_left(content.read<std::uint32_t>());
  } else {
    read_report(content, out);
  }
}

// The ids of the branches above a node of the forest.
struct Ancestors {
  std::uint32_t base = 0;
  std::uint32_t package = 0;
};

// A node is a cell, a package of cells, or a base of packages.
void read_forest_node(Decoder& in, Ancestors above, std::span<StoredCell> cells) {
  constexpr std::uint16_t kBranchBit = 0x8000;
  constexpr std::uint8_t kBaseKind = 0xff;
  if (const auto leaf = in.read<std::uint16_t>(); (leaf & kBranchBit) == 0) {
    Decoder::require(leaf < cells.size(), "a leaf of the forest of memory");
    cells[leaf].memory.set_base(above.base);
    cells[leaf].memory.set_package(above.package);
    return;
  }
  const auto id = in.read<std::uint32_t>();
  in.skip<float>();  // When it was made.
  std::uint32_t& level = in.read<std::uint8_t>() == kBaseKind ? above.base : above.package;
  // This also limits the depth.
  Decoder::require(id != 0 && level == 0 && above.package == 0, "a branch of the forest of memory");
  level = id;
  for (int left = in.read<std::uint8_t>(); left > 0; --left) read_forest_node(in, above, cells);
}

}  // namespace

void read_thoughts(Decoder& in, saved::Mind& mind) {
  constexpr std::uint32_t kInstantSlots = 4;
  constexpr std::uint32_t kInstantAndShortSlots = kInstantSlots + 7;
  for (std::uint32_t slot = 0; slot < kInstantAndShortSlots; ++slot) {
    if (!in.flag()) continue;
    saved::Thought& thought = *mind.add_thoughts();
    thought.set_short_term(slot >= kInstantSlots);
    read_topic(in, thought);
    thought.set_since_tick(in.read<std::uint32_t>());
    thought.set_last_tick(in.read<std::uint32_t>());
    thought.set_count(in.read<std::uint8_t>());
  }
}

void read_memories(Decoder& in, saved::Mind& mind) {
  constexpr std::uint32_t kStoredCellCountMax = 16'000;
  mind.set_last_memory_id(in.read<std::uint32_t>());
  in.skip<std::uint16_t>();  // The first free cell.
  std::vector<StoredCell> cells(
      in.within<std::uint32_t>(0, kStoredCellCountMax, "the number of memory cells"));
  for (StoredCell& cell : cells) cell = read_cell(in);
  mind.set_last_group_id(in.read<std::uint32_t>());
  for (std::uint32_t tree = 0, trees = in.count(); tree < trees; ++tree) {
    in.skip<float>();  // When it was made.
    read_forest_node(in, {}, cells);
  }
  for (const StoredCell& cell : cells) {
    if (cell.memory.id() == 0 || cell.is_spill) continue;
    saved::Memory& memory = *mind.add_memories() = cell.memory;
    read_content(in, follow_chain(cells, cell), memory);
  }
}

}  // namespace townsfolk::sim::format_1
