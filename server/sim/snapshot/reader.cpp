#include "server/sim/snapshot/reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "cognition/behaviour/code.h"
#include "cognition/behaviour/soundness.h"
#include "server/nav/crowd/serialize_ground.h"

namespace townsfolk::sim {

SnapshotReader::SnapshotReader(const WorldIndex& index, const Snapshot& snapshot)
    : index_(index),
      snapshot_(snapshot),
      same_ground_(snapshot.ground_fingerprint == index.ground_fingerprint()),
      places_(snapshot.names.size(), kNotLookedUp),
      trees_(places_) {}

void SnapshotReader::refuse(std::string_view what) const {
  const std::string who = npc == proto::kNoNpc ? "" : fmt::format(", NPC {}", npc);
  throw DamagedState(fmt::format("section '{}'{}: {} is out of range", section, who, what));
}

proto::Tick SnapshotReader::tick(std::int64_t value) const {
  constexpr proto::Tick kTicksMax = proto::Tick{1} << 60;
  return within(value, -kTicksMax, kTicksMax, "a tick");
}

const std::string& SnapshotReader::name(std::uint32_t number) const {
  require(number < snapshot_.names.size(), "a name");
  return snapshot_.names[number];
}

PlaceId SnapshotReader::place(std::uint32_t number) const {
  const std::string& wanted = name(number);
  if (places_[number] == kNotLookedUp) {
    places_[number] =
        number == 0 ? world::kNoPlace : index_.place(wanted).value_or(world::kNoPlace);
  }
  return places_[number];
}

std::optional<world::DestinationId> SnapshotReader::destination(std::uint32_t number) const {
  return number == 0 ? world::kHome : index_.row_destination(name(number));
}

std::optional<behaviour::TreeId> SnapshotReader::tree(std::uint32_t number) const {
  const std::string& wanted = name(number);
  if (trees_[number] == kNotLookedUp) {
    const std::optional<behaviour::TreeId> found = index_.tree(wanted);
    trees_[number] = found ? *found : kNoTree;
  }
  return trees_[number] == kNoTree ? std::nullopt
                                   : std::optional<behaviour::TreeId>(trees_[number]);
}

proto::NameId SnapshotReader::activity(std::uint32_t number) const {
  const std::optional<behaviour::TreeId> found = number == 0 ? std::nullopt : tree(number);
  return found ? world::activity_id(*found) : 0;
}

proto::NameId SnapshotReader::animation(std::uint32_t number) const {
  return number == 0 ? 0 : find_in(world_.program.animations(), number).value_or(0);
}

std::optional<behaviour::Symbol> SnapshotReader::symbol(std::uint32_t number) const {
  return number == 0 ? behaviour::Symbol{behaviour::kNoText}
                     : world_.program.find_text(name(number));
}

glm::vec3 SnapshotReader::read_position(glm::vec3 position) const {
  for (int axis = 0; axis < 3; ++axis) {
    within(position[axis], -nav::kPositionMaxM, nav::kPositionMaxM, "a position");
  }
  return position;
}

glm::vec3 SnapshotReader::read(const saved::Vector& vector) const {
  return read_position({vector.x(), vector.y(), vector.z()});
}

nav::GroundPoint SnapshotReader::read(const saved::Ground& point) const {
  const nav::Mesh& mesh = *world_.mesh;
  const glm::vec3 position = read_position({point.x(), point.y(), point.z()});
  if (!same_ground_) return *mesh.nearest(position, 4 * nav::kPositionMaxM);
  require(point.polygon() < mesh.polygon_count() && nav::is_over_level(mesh, nav::xz(position)),
          "a point on the ground");
  return {position, point.polygon()};
}

nav::WalkGoal SnapshotReader::read(const saved::Goal& goal) const {
  return {read(goal.point()), finite(goal.arrive_m(), "a goal"), finite(goal.settle_m(), "a goal"),
          finite(goal.pace(), "a pace"), goal.passes()};
}

nav::Trip SnapshotReader::read(const saved::Trip& trip) const {
  nav::Trip result{read(trip.goal())};
  for (const saved::Ground& turn : trip.turns()) result.turns.push_back(read(turn));
  return result;
}

proto::Doing SnapshotReader::read(const saved::Doing& doing) const {
  const auto emotion =
      static_cast<std::uint8_t>(find_in(world_.emotions, doing.emotion()).value_or(0));
  const auto intensity =
      static_cast<std::uint8_t>(within(doing.intensity(), 0, 255, "an intensity"));
  const auto expression =
      static_cast<proto::NameId>(find_in(world_.expressions, doing.expression()).value_or(0));
  const bool emotion_is_gone = emotion == 0 && doing.emotion() != 0;
  return {activity(doing.activity()),
          animation(doing.animation()),
          tick(doing.start_tick()),
          {emotion, emotion_is_gone ? std::uint8_t{0} : intensity, expression}};
}

std::optional<behaviour::Value> SnapshotReader::read_value(const saved::Value& saved,
                                                           behaviour::ValueArena& arena) const {
  using behaviour::Value;
  const auto kind = static_cast<Value::Kind>(
      within<int>(saved.kind(), 0, saved::Value::KIND_STRUCT, "the kind of a value"));
  Value value = Value::whole(kind, saved.integer());
  if (value.is_real()) {
    require(!std::isnan(saved.real()), "a number");
    return Value::of_real(saved.real(), kind);
  }
  if (kind == Value::Kind::kText) {
    const auto text = symbol(within<std::int64_t>(saved.integer(), 0, UINT32_MAX, "a text"));
    return text ? std::optional(Value::of_text(*text)) : std::nullopt;
  }
  if (!value.has_items()) return value;
  const std::span<Value> items = arena.allocate(
      within<std::size_t>(saved.items_size(), 0, behaviour::kItemsMax, "the length of a list"));
  for (int i = 0; i < saved.items_size(); ++i) {
    const std::optional<Value> item = read_value(saved.items(i), arena);
    const std::optional<behaviour::Symbol> field = symbol(saved.items(i).name());
    if (!item || !field) return std::nullopt;
    items[i] = *item;
    items[i].field = *field;
  }
  return Value::of_items(kind, items);
}

bool SnapshotReader::read_slot(const saved::Value& saved, const behaviour::VariableLayout& slot,
                               std::byte* bytes) const {
  behaviour::ValueArena arena;
  const std::optional<behaviour::Value> value = read_value(saved, arena);
  return value && behaviour::write_slot(slot, bytes + slot.offset, *value);
}

std::optional<behaviour::Invocation> SnapshotReader::read(
    const saved::Invocation& invocation) const {
  const std::optional<behaviour::TreeId> found = tree(invocation.tree());
  if (!found) return std::nullopt;
  behaviour::Invocation result{*found};
  if (invocation.parameters().empty()) return result;
  const behaviour::Tree& code = world_.program.code().trees[*found];
  result.frame = code.initial_frame;
  for (const saved::Value& given : invocation.parameters()) {
    const std::optional<behaviour::Symbol> parameter = symbol(given.name());
    const auto slot = parameter ? code.parameters.find(*parameter) : code.parameters.end();
    if (slot == code.parameters.end() || !read_slot(given, slot->second, result.frame.data())) {
      return std::nullopt;
    }
  }
  return result;
}

bool SnapshotReader::read(const saved::TreeState& saved, behaviour::TreeId tree,
                          std::byte* state) const {
  if (this->tree(saved.tree()) != tree ||
      saved.code_fingerprint() != index_.code_fingerprint(tree)) {
    return false;
  }
  require(saved.state().size() == world_.program.state_bytes(tree), "the size of a running tree");
  std::ranges::copy(std::as_bytes(std::span(saved.state())), state);
  auto text = saved.text_variables().begin();
  for (const behaviour::VariableLayout& slot : world_.program.code().trees[tree].variables) {
    if (slot.type.is_number()) continue;
    require(text != saved.text_variables().end(), "the number of a tree's variables");
    if (!read_slot(*text++, slot, state)) return false;
  }
  require(behaviour::is_sound_state(world_.program, tree, state), "a running tree");
  return true;
}

const behaviour::Layouts::value_type* SnapshotReader::read_town_value(const saved::Value& value,
                                                                      std::byte* values) const {
  const behaviour::Code& code = world_.program.code();
  const auto found = code.town_values.find(name(value.name()));
  if (found == code.town_values.end()) return nullptr;
  const auto& [variable, slot] = *found;
  const bool is_wanted =
      recovery == nullptr || recovery->attributes.contains(code.is_declared_town_value(slot)
                                                               ? world::name_of_town_value(variable)
                                                               : variable);
  const bool fits = is_wanted && world::type_class_of(slot.type) == value.type();
  return fits && read_slot(value, slot, values) ? &*found : nullptr;
}

void SnapshotReader::read_attributes(const google::protobuf::RepeatedPtrField<saved::Value>& values,
                                     std::byte* attributes) const {
  const auto& slots = world_.program.code().attributes;
  for (const saved::Value& value : values) {
    const auto slot = slots.find(name(value.name()));
    if (slot == slots.end() || world::type_class_of(slot->second.type) != value.type()) continue;
    if (recovery == nullptr || recovery->attributes.contains(slot->first)) {
      read_slot(value, slot->second, attributes);
    }
  }
}

}  // namespace townsfolk::sim
