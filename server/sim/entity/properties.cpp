#include "server/sim/entity/properties.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/text.h"
#include "server/sim/entity/entities.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

bool is_within_limits(const proto::PropertyValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return std::isfinite(*number);
  const auto* text = std::get_if<std::string>(&value);
  return text == nullptr || (text->size() <= proto::kPropertyTextBytesMax && base::is_utf8(*text));
}

proto::PropertyValue saved_property_value(const saved::Property& property) {
  if (property.has_flag()) return property.flag();
  if (property.has_integer()) return property.integer();
  if (property.has_number()) return property.number();
  if (property.has_text()) return property.text();
  return {};
}

}  // namespace

bool Properties::fits_declaration(Slot owner, proto::PropertyId id,
                                  const proto::PropertyValue& value) const {
  const proto::PropertyInfo& info = declared_[id];
  return info.accepts(value) && (info.scope == proto::PropertyScope::kWorld) == (owner == kWorld);
}

absl::Status Properties::set(Slot owner, proto::PropertyId id, proto::PropertyValue value) {
  if (id >= declared_.size()) {
    return absl::NotFoundError(
        fmt::format("there is no property {}; declare it in World::properties", id));
  }
  const proto::PropertyInfo& info = declared_[id];
  if (!fits_declaration(owner, id, value)) {
    constexpr std::array kTypeNames = {"a bool", "an integer", "a number", "a text"};
    return absl::InvalidArgumentError(
        fmt::format("the property '{}' is {} of {}; set it with that type and on that owner",
                    info.name, kTypeNames.at(static_cast<int>(info.type) - 1),
                    info.scope == proto::PropertyScope::kWorld ? "the world" : "a body"));
  }
  if (!is_within_limits(value)) {
    return absl::InvalidArgumentError(
        fmt::format("the value of the property '{}' is out of range; give a finite number, or "
                    "UTF-8 text of at most {} bytes",
                    info.name, proto::kPropertyTextBytesMax));
  }
  if (value == get(owner, id)) return absl::OkStatus();
  changed_.emplace(owner, id);
  if (std::holds_alternative<std::monostate>(value)) {
    values_.erase({owner, id});
  } else {
    values_[{owner, id}] = std::move(value);
  }
  return absl::OkStatus();
}

const proto::PropertyValue& Properties::get(Slot owner, proto::PropertyId id) const {
  static const proto::PropertyValue kUnset;
  const auto found = values_.find({owner, id});
  return found == values_.end() ? kUnset : found->second;
}

proto::PropertyValue Properties::shown(Slot owner, proto::PropertyId id) const {
  const auto source = sources_.find(id);
  return source != sources_.end() ? source->second(owner) : get(owner, id);
}

void Properties::list(Slot owner, proto::NpcId id,
                      std::vector<proto::PropertyChange>& changes) const {
  for (const auto& [key, value] : of(owner)) changes.push_back({id, key.second, value});
  for (const auto& [property, source] : sources_) {
    if (!fits_declaration(owner, property, {})) continue;
    proto::PropertyValue value = source(owner);
    if (value.index() != 0) changes.push_back({id, property, std::move(value)});
  }
}

void Properties::erase(Slot owner) {
  const auto owned = of(owner);
  values_.erase(owned.begin(), owned.end());
}

void Properties::save(Slot owner, Saved& out, SnapshotWriter& writer) const {
  if (values_.empty()) return;
  for (const auto& [key, value] : of(owner)) {
    saved::Property& property = *out.Add();
    property.set_name(writer.name(declared_[key.second].name));
    if (const auto* flag = std::get_if<bool>(&value)) property.set_flag(*flag);
    if (const auto* integer = std::get_if<std::int64_t>(&value)) property.set_integer(*integer);
    if (const auto* number = std::get_if<double>(&value)) property.set_number(*number);
    if (const auto* text = std::get_if<std::string>(&value)) property.set_text(*text);
  }
}

void Properties::load(Slot owner, const Saved& in, const SnapshotReader& reader) {
  for (const saved::Property& property : in) {
    const std::optional<std::uint32_t> id = reader.find_in(declared_, property.name());
    proto::PropertyValue value = saved_property_value(property);
    if (!id || !fits_declaration(owner, *id, value) || sources_.contains(*id)) continue;
    reader.require(set(owner, *id, std::move(value)).ok(), "property");
  }
}

}  // namespace townsfolk::sim
