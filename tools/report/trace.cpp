#include "tools/report/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace townsfolk::report {
namespace {

using Kind = sim::TraceEvent::Kind;

std::string json_string(const std::string& text) { return nlohmann::json(text).dump(); }

// Ids keep every digit, and other numbers are rounded.
std::string json_number(double number) {
  if (!std::isfinite(number)) return "null";
  return number == std::floor(number) ? fmt::format("{}", number) : fmt::format("{:.6g}", number);
}

std::string_view event_name(Kind kind) {
  switch (kind) {
    case Kind::kActivityStarted:
      return "activity_started";
    case Kind::kActivityEnded:
      return "activity_ended";
    case Kind::kEventOpened:
      return "event_opened";
    case Kind::kEventClosed:
      return "event_closed";
    case Kind::kSlotClaimed:
      return "slot_claimed";
    case Kind::kSlotReleased:
      return "slot_released";
    case Kind::kWaitingStarted:
      return "waiting_started";
    case Kind::kWaitingEnded:
      return "waiting_ended";
    case Kind::kRowMissed:
      return "row_missed";
    case Kind::kUnreachable:
      return "unreachable";
    case Kind::kLogged:
      return "logged";
    case Kind::kTreeFailed:
      return "tree_failed";
  }
  return "";
}

}  // namespace

TraceWriter::TraceWriter(const world::World& world, std::ostream& out) : world_(world), out_(out) {
  for (const std::string& role : world.roles) roles_.push_back(json_string(role));
  for (const std::string& name : world.templates) templates_.push_back(json_string(name));
  for (const world::Place& place : world.places) places_.push_back(json_string(place.name));
}

void TraceWriter::add_subject(proto::NpcId id, proto::NameId role) {
  if (id == proto::kNoNpc) return;
  fmt::format_to(std::back_inserter(line_), R"("npc":{},"role":{},)", id, roles_[role]);
}

void TraceWriter::add_position(glm::vec3 position) {
  fmt::format_to(std::back_inserter(line_), R"("pos":[{:.3f},{:.3f},{:.3f}])", position.x,
                 position.y, position.z);
}

void TraceWriter::add_fields(const sim::Note& note) {
  const auto end = std::back_inserter(line_);
  add_subject(note.id, note.role);
  fmt::format_to(end, R"("event":"{}",)", note.event);
  for (const auto& [key, value] : note.fields) {
    const auto as_json = []<typename Value>(const Value& each) -> std::string {
      if constexpr (std::is_same_v<Value, double>) {
        return json_number(each);
      } else {
        return nlohmann::json(each).dump();
      }
    };
    fmt::format_to(end, R"("{}":{},)", key, std::visit(as_json, value));
  }
  add_position(note.position);
}

void TraceWriter::add_fields(const sim::TraceEvent& traced) {
  const auto end = std::back_inserter(line_);
  add_subject(traced.npc, traced.role);
  if (!traced.name.empty()) fmt::format_to(end, R"("name":{},)", json_string(traced.name));
  fmt::format_to(end, R"("event":"{}",)", event_name(traced.kind));
  if (traced.kind == Kind::kSlotClaimed || traced.kind == Kind::kSlotReleased) {
    fmt::format_to(end, R"("slot":{},)", traced.slot);
  } else {
    fmt::format_to(end, R"("activity":{},)", templates_[traced.activity]);
  }
  if (traced.kind == Kind::kLogged) {
    fmt::format_to(end, R"("message":{},)", json_string(traced.message));
  } else if (traced.kind == Kind::kTreeFailed) {
    const behaviour::NodeInfo& node = world_.program.nodes()[traced.subject];
    fmt::format_to(end, R"("node":{},"line":{},"message":"{}",)", node.id, node.line,
                   describe(traced.fault));
  }
  if (traced.continues) {
    line_ += traced.kind == Kind::kActivityEnded ? R"("suspended":true,)" : R"("resumed":true,)";
  }
  if (traced.late_s > 0) fmt::format_to(end, R"("late_s":{},)", traced.late_s);
  fmt::format_to(end, R"("place":{},)", places_[traced.place]);
  add_position(traced.position);
}

void TraceWriter::add(const sim::Simulation& town) {
  if (town.trace_events().empty() && town.notes().empty()) return;
  const std::string when =
      fmt::format(R"({{"tick":{},"day":{},"time":"{}",)", town.current_tick(), town.now().day(),
                  schedule::format_time_of_day(town.now().time_s()));
  const auto write_line = [&](const auto& entry) {
    line_ = when;
    add_fields(entry);
    out_ << line_ << "}\n";
  };
  std::ranges::for_each(town.trace_events(), write_line);
  std::ranges::for_each(town.notes(), write_line);
}

}  // namespace townsfolk::report
