#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/sim/simulation.h"
#include "tools/report/top_view.h"

namespace townsfolk::report {

// Draws a run from above, as SVG: the ground, the mean density, the places, and a few NPCs' tracks.
class Picture {
 public:
  // `ticks` is the length of the run, over which the samples of density are spread.
  Picture(const world::World& world, proto::Tick ticks);

  // Call after each tick.
  void add(const sim::Simulation& town, const proto::Changes& changes);
  std::string svg() const;

 private:
  using Stroke = std::vector<glm::vec2>;
  struct Track {
    std::vector<Stroke> strokes;
    std::size_t points = 0;
    proto::NameId role = 0;
  };

  void extend_track(proto::NpcId npc, const proto::Anchor& anchor, bool new_stroke);
  void sample_density(const proto::Truth& truth);

  std::string draw_density() const;
  std::string draw_tracks() const;
  std::string draw_habitats() const;
  void add_legend(TopView& view) const;

  const world::World& world_;
  TopView view_;
  float cell_m_;
  glm::ivec2 cells_;
  proto::Tick ticks_per_sample_;
  std::uint32_t samples_ = 0;
  std::vector<std::uint32_t> head_counts_;
  std::map<proto::NpcId, Track> tracks_;
  std::map<proto::NameId, int> creatures_tracked_;  // By role.
};

}  // namespace townsfolk::report
