#include "server/sim/town/town_values.h"

#include <algorithm>

#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {

TownValues::TownValues(const behaviour::Program& program)
    : code_(program.code()),
      town_owner_(program.find_text(behaviour::kTownOwner)),
      town_(code_.initial_town_values) {
  for (const Variable& variable : code_.town_values) by_offset_[variable.second.offset] = &variable;
}

const std::byte* TownValues::of(behaviour::Symbol owner) const {
  if (owner == town_owner_) return town();
  const auto found = instances_.find(owner);
  return found == instances_.end() ? code_.initial_attributes.data() : found->second.data();
}

std::byte* TownValues::edit_instance(behaviour::Symbol owner) {
  return instances_.try_emplace(owner, code_.initial_attributes).first->second.data();
}

void TownValues::write(behaviour::Symbol owner, std::size_t offset,
                       std::span<const std::byte> bytes, Cause cause) {
  if (owner == town_owner_) return set(*by_offset_.at(offset), bytes, cause);
  std::ranges::copy(bytes, edit_instance(owner) + offset);
}

behaviour::Value TownValues::get(const behaviour::VariableLayout& slot) const {
  behaviour::ValueArena unused;
  return get(slot, unused);
}

void TownValues::set(const Variable& variable, const behaviour::Value& value, Cause cause) {
  std::vector<std::byte> bytes(variable.second.bytes());
  if (write_slot(variable.second, bytes.data(), value)) set(variable, bytes, cause);
}

void TownValues::set(const Variable& variable, std::span<const std::byte> bytes, Cause cause) {
  writing(variable, bytes, cause);
  const std::span<std::byte> held = std::span(town_).subspan(variable.second.offset, bytes.size());
  if (std::ranges::equal(held, bytes)) return;
  std::ranges::copy(bytes, held.begin());
  value_changed(variable);
  changed();
}

void TownValues::save(saved::SharedAttributes& out, SnapshotWriter& writer) const {
  for (const auto& [owner, values] : instances_) {
    saved::SharedAttributes::Owner& written = *out.add_owners();
    written.set_name(writer.symbol(owner));
    writer.write_attributes(values.data(), *written.mutable_values());
  }
  if (town_ == code_.initial_town_values) return;
  saved::SharedAttributes::Owner& written = *out.add_owners();
  written.set_name(writer.name(behaviour::kTownOwner));
  for (const auto& [name, slot] : code_.town_values) {
    const std::byte* value = town() + slot.offset;
    if (std::equal(value, value + slot.bytes(), &code_.initial_town_values[slot.offset])) continue;
    writer.write_variable(name, slot, town(), *written.add_values());
  }
}

void TownValues::load(const saved::SharedAttributes& in, const SnapshotReader& reader) {
  for (const saved::SharedAttributes::Owner& owner : in.owners()) {
    if (reader.name(owner.name()) == behaviour::kTownOwner) {
      for (const saved::Value& value : owner.values()) reader.read_town_value(value, town_.data());
    } else if (const std::optional<behaviour::Symbol> name = reader.symbol(owner.name())) {
      reader.read_attributes(owner.values(), edit_instance(*name));
    }
  }
}

}  // namespace townsfolk::sim
