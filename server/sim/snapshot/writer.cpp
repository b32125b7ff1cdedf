#include "server/sim/snapshot/writer.h"

#include <google/protobuf/io/coded_stream.h>

#include "cognition/behaviour/code.h"
#include "server/world/change/inventory.h"

namespace townsfolk::sim {

std::uint32_t SnapshotWriter::name(std::string_view text) {
  if (text.empty()) return 0;
  const absl::string_view key(text.data(), text.size());
  const auto [entry, fresh] = names_.try_emplace(key, names_.size() + 1);
  if (fresh) piece_.add_names(text.data(), text.size());
  return entry->second;
}

std::uint32_t SnapshotWriter::place(PlaceId place) {
  if (place == world::kNoPlace) return 0;
  // One NPC's snapshot names too few places to pay for a table.
  constexpr std::size_t kFewNames = 64;
  if (names_.size() < kFewNames) return name(world_.places[place].name);
  place_names_.resize(world_.places.size());
  std::uint32_t& known = place_names_[place];
  if (known == 0) known = name(world_.places[place].name);
  return known;
}

std::uint32_t SnapshotWriter::destination(world::DestinationId destination) {
  return destination == world::kHome ? 0 : name(world_.name_of_destination(destination));
}

std::uint32_t SnapshotWriter::tree(behaviour::TreeId tree) {
  tree_names_.resize(world_.templates.size());
  if (tree_names_[tree] == 0) tree_names_[tree] = name(world_.templates[tree]);
  return tree_names_[tree];
}

std::uint32_t SnapshotWriter::activity(proto::NameId activity) {
  return activity == 0 ? 0 : tree(activity - 1);
}

std::uint32_t SnapshotWriter::animation(proto::NameId animation) {
  return animation == 0 ? 0 : name(world_.program.animations()[animation]);
}

std::uint32_t SnapshotWriter::symbol(behaviour::Symbol text) {
  return text == behaviour::kNoText ? 0 : name(world_.program.texts()[text]);
}

void SnapshotWriter::write(glm::vec3 vector, saved::Vector& out) {
  out.set_x(vector.x);
  out.set_y(vector.y);
  out.set_z(vector.z);
}

void SnapshotWriter::write(glm::vec2 vector, saved::Vector& out) {
  write(glm::vec3(vector.x, 0, vector.y), out);
}

void SnapshotWriter::write(const nav::GroundPoint& point, saved::Ground& out) {
  out.set_x(point.position.x);
  out.set_y(point.position.y);
  out.set_z(point.position.z);
  out.set_polygon(point.polygon);
}

void SnapshotWriter::write(const nav::WalkGoal& goal, saved::Goal& out) {
  write(goal.point, *out.mutable_point());
  out.set_arrive_m(goal.arrive_m);
  out.set_settle_m(goal.settle_m);
  out.set_pace(goal.pace);
  out.set_passes(goal.passes);
}

void SnapshotWriter::write(const nav::Trip& trip, saved::Trip& out) {
  write(trip.goal, *out.mutable_goal());
  for (const nav::GroundPoint& turn : trip.turns) write(turn, *out.add_turns());
}

void SnapshotWriter::write(const proto::Doing& doing, saved::Doing& out) {
  out.set_activity(activity(doing.activity));
  out.set_animation(animation(doing.animation));
  out.set_start_tick(doing.activity_start);
  if (doing.feeling == proto::Feeling()) return;
  out.set_emotion(name(world_.emotions[doing.feeling.emotion]));
  out.set_intensity(doing.feeling.intensity);
  out.set_expression(name(world_.expressions[doing.feeling.expression]));
}

void SnapshotWriter::write_value(const behaviour::Value& value, saved::Value& out) {
  out.set_kind(static_cast<saved::Value::Kind>(value.kind));
  if (value.is_real()) {
    out.set_real(value.real);
  } else if (!value.has_items()) {
    out.set_integer(value.kind == behaviour::Value::Kind::kText ? symbol(value.text())
                                                                : value.integer);
  }
  for (const behaviour::Value& item : value.items()) {
    saved::Value& written = *out.add_items();
    written.set_name(symbol(item.field));
    write_value(item, written);
  }
}

void SnapshotWriter::write_slot(const behaviour::VariableLayout& slot, const std::byte* bytes,
                                saved::Value& out) {
  behaviour::ValueArena arena;
  write_value(behaviour::read_slot(slot, bytes + slot.offset, arena), out);
}

void SnapshotWriter::write(const behaviour::Invocation& invocation, saved::Invocation& out) {
  out.set_tree(tree(invocation.tree));
  if (invocation.frame.empty()) return;
  for (const auto& [parameter, slot] : world_.program.code().trees[invocation.tree].parameters) {
    saved::Value& written = *out.add_parameters();
    written.set_name(symbol(parameter));
    write_slot(slot, invocation.frame.data(), written);
  }
}

void SnapshotWriter::write(behaviour::TreeId tree, const std::byte* state, saved::TreeState& out) {
  out.set_tree(this->tree(tree));
  out.set_code_fingerprint(index_.code_fingerprint(tree));
  out.set_state(state, world_.program.state_bytes(tree));
  for (const behaviour::VariableLayout& slot : world_.program.code().trees[tree].variables) {
    if (!slot.type.is_number()) write_slot(slot, state, *out.add_text_variables());
  }
}

void SnapshotWriter::write_attributes(const std::byte* attributes, SavedValues& out) {
  const auto& slots = world_.program.code().attributes;
  if (attribute_names_.empty()) {
    for (const auto& [attribute, slot] : slots) attribute_names_.push_back(name(attribute));
  }
  auto next_name = attribute_names_.begin();
  for (const auto& [attribute, slot] : slots) {
    write_variable(*next_name++, slot, attributes, *out.Add());
  }
}

void SnapshotWriter::write_variable(std::uint32_t name_number,
                                    const behaviour::VariableLayout& slot, const std::byte* values,
                                    saved::Value& out) {
  out.set_name(name_number);
  out.set_type(world::type_class_of(slot.type));
  write_slot(slot, values, out);
}

void SnapshotWriter::begin_section(std::string_view section, std::uint32_t version) {
  flush(current_);
  current_.section = section;
  current_.version = version;
}

void SnapshotWriter::add_town(const google::protobuf::MessageLite& message) {
  message.AppendToString(current_.town ? &*current_.town : &current_.town.emplace());
  flush_if_full(current_);
}

void SnapshotWriter::add_npc(proto::NpcId id, const google::protobuf::MessageLite& message) {
  current_.add_npc(id, message);
  flush_if_full(current_);
}

void SnapshotWriter::Part::add_npc(proto::NpcId id, const google::protobuf::MessageLite& message) {
  using Coded = google::protobuf::io::CodedOutputStream;
  const auto size = static_cast<std::uint32_t>(message.ByteSizeLong());
  constexpr std::size_t kVarintsBytesMax = 10;
  if (npcs.size() < npcs_bytes + kVarintsBytesMax + size)
    npcs.resize(2 * (npcs_bytes + kVarintsBytesMax + size));
  std::uint8_t* at = npcs.data() + npcs_bytes;
  at = Coded::WriteVarint32ToArray(size, Coded::WriteVarint32ToArray(id, at));
  npcs_bytes = message.SerializeWithCachedSizesToArray(at) - npcs.data();
}

void SnapshotWriter::flush(Part& part) {
  if (part.town || part.npcs_bytes > 0) {
    if (part.town) piece_.set_town(*std::exchange(part.town, std::nullopt));
    piece_.set_npcs_bytes(part.npcs_bytes);
    emit(part, std::as_bytes(std::span(part.npcs).first(std::exchange(part.npcs_bytes, 0))));
  }
  if (part.exact.bytes().empty()) return;
  piece_.set_exact_bytes(part.exact.bytes().size());
  emit(part, part.exact.bytes());
  part.exact.clear();
}

void SnapshotWriter::emit(const Part& part, std::span<const std::byte> bytes) {
  piece_.set_section(part.section);
  piece_.set_version(part.version);
  const auto size = static_cast<std::uint32_t>(piece_.ByteSizeLong());
  buffer_.assign(reinterpret_cast<const char*>(&size), sizeof size);
  piece_.AppendToString(&buffer_);
  buffer_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  sink_(std::as_bytes(std::span(buffer_)));
  piece_.Clear();
}

void SnapshotWriter::finish(std::uint64_t exact_fingerprint) {
  begin_section("", 0);
  piece_.set_ground_fingerprint(index_.ground_fingerprint());
  piece_.set_exact_fingerprint(exact_fingerprint);
  emit(current_, {});
}

}  // namespace townsfolk::sim
