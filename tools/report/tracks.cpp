#include "tools/report/tracks.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <iomanip>
#include <numbers>
#include <sstream>

namespace townsfolk::report {
namespace {

// A spreadsheet would run a cell that starts like a formula, so such a name gets an apostrophe.
std::string text_cell(std::string name) {
  if (name.find_first_of("=+-@") == name.find_first_not_of(' ')) name.insert(0, "'");
  if (name.find_first_of(",;\"\r\n") == std::string::npos) return name;
  std::ostringstream cell;
  cell << std::quoted(name, '"', '"');
  return cell.str();
}

// From +x towards +z, in tenths of a degree from 0 to 359.9.
double heading_degrees(glm::vec2 facing) {
  const std::int64_t tenths = std::lround(std::atan2(facing.y, facing.x) * 1800 / std::numbers::pi);
  return static_cast<double>(schedule::floor_remainder(tenths, 3600)) / 10;
}

}  // namespace

TrackWriter::TrackWriter(const world::World& world, proto::Tick every, std::ostream& out)
    : every_(every), out_(out) {
  for (const std::string& role : world.roles) roles_.push_back(text_cell(role));
  for (const std::string& name : world.templates) templates_.push_back(text_cell(name));
  out_ << "tick,day,time,npc,role,group,x,y,z,heading,activity\n";
}

void TrackWriter::add(const sim::Simulation& town) {
  if (town.current_tick() % every_ != 0) return;
  const std::string when = fmt::format("{},{},{}", town.current_tick(), town.now().day(),
                                       schedule::format_time_of_day(town.now().time_s()));
  fmt::memory_buffer row;
  for (const proto::NpcId id : town.living_npcs()) {
    const std::optional<sim::NpcState> npc = town.state_of(id);
    if (!npc || npc->indoors) continue;
    const auto [position, facing] = town.pose_of(id);
    const world::Parties::Id party = town.world().parties.of(id);
    row.clear();
    fmt::format_to(std::back_inserter(row),
                   FMT_COMPILE("{},{},{},{},{:.3f},{:.3f},{:.3f},{:.1f},{}\n"), when, id,
                   roles_[npc->role], party == world::Parties::kNone ? "" : std::to_string(party),
                   position.x, position.y, position.z, heading_degrees(facing),
                   npc->activity ? std::string_view(templates_[*npc->activity]) : "");
    out_.write(row.data(), std::ssize(row));
  }
}

}  // namespace townsfolk::report
