#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

class PortalGraph;

struct Corner {
  GroundPoint point;
  // This corner is reached by an off-mesh link from the one before it, and not by walking.
  bool by_link = false;
  // On a level with costs: the cost of the ground between the corner before and this one.
  float ground_cost = 1;
};

// A whole route or none: there are no partial ones.
struct Route {
  bool found = false;
  // The start, each turn, and the goal: at least two when found. Turns lie on the mesh's outline,
  // or on a border between two costs.
  std::vector<Corner> corners;
  float length_m = 0;
  // The length, with each part multiplied by the cost of its ground.
  float cost = 0;
  // The search's effort, which depends only on the mesh, the destinations and the two ends. A unit
  // is one node or polygon visited, which takes about 100 ns.
  std::uint32_t work = 0;
};

// Sets a route's length and cost from its corners.
void measure(Route& route);

// A disc in which many routes will end.
struct Destination {
  GroundPoint centre;
  float radius_m = 0;
  std::uint32_t expected_visitors = 0;
};

inline constexpr std::size_t kRouteTableBytesMax = std::size_t{32} << 20;

// Finds routes on a mesh, which must outlive it and stay where it is. All preparation happens in
// the constructor; after that any number of threads may search, each with its own Scratch.
class Router {
 public:
  // One thread's working memory. It sizes itself on first use, and has no effect on results.
  class Scratch {
   public:
    Scratch();
    Scratch(Scratch&&) noexcept;
    Scratch& operator=(Scratch&&) noexcept;
    ~Scratch();

   private:
    friend class Router;
    struct Parts;
    std::unique_ptr<Parts> parts_;
  };

  // The most visited destinations get a table each, as far as `table_bytes_max` allows. A level
  // with costs gets hub labels instead, if they fit.
  explicit Router(const Mesh& mesh, std::span<const Destination> destinations = {},
                  std::size_t table_bytes_max = kRouteTableBytesMax);
  Router(Router&&) noexcept;
  Router& operator=(Router&&) noexcept;
  ~Router();

  // Overwrites `route`, and reuses its memory.
  void find(const GroundPoint& from, const GroundPoint& to, Scratch& scratch, Route& route) const;
  // Finds a route with a thread-local Scratch.
  Route find(const GroundPoint& from, const GroundPoint& to) const;

  const Mesh& mesh() const;
  const PortalGraph& graph() const;
  std::size_t table_count() const;
  std::size_t memory_bytes() const;

 private:
  struct Parts;
  std::unique_ptr<const Parts> parts_;
};

}  // namespace townsfolk::nav
