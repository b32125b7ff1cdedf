#pragma once

#include <optional>

#include "server/nav/blocks/blocked_mesh.h"
#include "server/nav/crowd/body_kind.h"
#include "server/nav/crowd/crowd_types.h"

namespace townsfolk::nav {

// A goal under a block moves to open ground this far off at most.
inline constexpr float kGoalShiftMaxM = 3;

// The ground as one kind of body may walk it. It involves three meshes:
// - The level's mesh is baked for the usual radius. A crowd's callers know only this one.
// - The whole mesh is baked for the kind's radius. For the usual radius it is the level's.
// - mesh() is the whole mesh, with the blocks and the gates that stop the kind cut out.
class Surface {
 public:
  // `has_small_bodies` tells whether any body in the crowd can stand outside the level's mesh.
  Surface(const Router& usual, const BodyKind& kind, bool has_small_bodies = false);

  const BodyKind& kind() const { return kind_; }
  const Router& router() const { return *kind_.router; }
  const Mesh& whole() const { return *whole_; }
  const Mesh& mesh() const { return *mesh_; }
  bool is_usual_size() const { return whole_ == level_; }
  // Whether from_level() never changes a point.
  bool keeps_level_points() const { return keeps_level_points_; }

  const BlockedMesh* blocks() const { return blocks_; }
  // Null is for no blocks. The caller must move each body to the new mesh.
  void set_blocks(const BlockedMesh* ground) {
    blocks_ = ground;
    mesh_ = ground != nullptr ? &ground->mesh() : whole_;
  }
  GroundPoint to_whole(const GroundPoint& point) const {
    return blocks_ != nullptr ? blocks_->to_whole(point) : point;
  }
  GroundPoint from_whole(const GroundPoint& point) const {
    return blocks_ != nullptr ? blocks_->from_whole(point) : point;
  }

  // Gives the same position with the level's nearest polygon. A small body may be outside that.
  GroundPoint to_level(const GroundPoint& whole_point) const {
    return is_usual_size() ? whole_point : with_level_polygon(whole_point);
  }
  // Gives the whole mesh's nearest point to a point of the level.
  GroundPoint from_level(const GroundPoint& point) const {
    return keeps_level_points_ ? point : nearest_to(point);
  }
  // The same, but nothing if the body has no room at the point, or within `within_m` of it.
  std::optional<GroundPoint> fit(const GroundPoint& point, float within_m = 0) const {
    return kind_.radius_m <= kBodyRadiusM ? from_level(point) : fit_wide_body(point, within_m);
  }

  // The points are the level's. False means that a walk would find no way.
  bool may_reach(const GroundPoint& from, const GroundPoint& to, float within_m) const;
  // Finds the route that the body would take with no blocks and no gates. The two points are the
  // level's, and the route's are on the whole mesh.
  void find_open_route(const GroundPoint& from, const GroundPoint& to, float within_m,
                       Router::Scratch& scratch, Route& route) const;
  // Measures the walk round blocks and gates. `work_max` bounds the search for a diversion.
  MeasuredWalk measure_walk(const GroundPoint& from, const GroundPoint& to, float within_m,
                            std::uint32_t work_max) const;
  // As may_reach(), for points on the whole mesh.
  bool connects(const GroundPoint& whole_from, const GroundPoint& whole_to) const;

 private:
  GroundPoint with_level_polygon(const GroundPoint& point) const;
  GroundPoint nearest_to(const GroundPoint& point) const;
  std::optional<GroundPoint> fit_wide_body(const GroundPoint& point, float within_m) const;

  const Mesh* mesh_;
  const BlockedMesh* blocks_ = nullptr;
  const Mesh* whole_;
  const Mesh* level_;
  BodyKind kind_;
  bool keeps_level_points_;
};

}  // namespace townsfolk::nav
