#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <memory>

#include "server/nav/level/level.h"
#include "server/nav/route/router.h"
#include "tools/cli/framework/command.h"
#include "tools/cli/output/progress.h"

namespace townsfolk::cli {
namespace {

struct RouteArguments {
  std::string map;
  std::string from;
  std::string to;
  double radius_m = nav::kBodyRadiusM;
  double cell_m = 1;
  std::string layer;
  std::optional<double> scale;
  std::optional<std::string> up;
  bool baked = false;
  bool not_baked = false;
  std::optional<double> slope_degrees;
  std::optional<double> step_m;
  std::optional<double> headroom_m;
  std::string scene;
  std::string ignore;
  std::string world;
  std::string level;
  std::optional<std::int64_t> depth;
  Texts costs;
  bool json = false;
};

struct RouteEnd {
  glm::vec2 plan;
  std::optional<float> height;
};

std::optional<RouteEnd> parse_route_end(std::string text) {
  std::erase_if(text, [](char letter) {
    return std::string_view("[]()").find(letter) != std::string_view::npos;
  });
  std::vector<float> numbers;
  for (const absl::string_view part : absl::StrSplit(text, ',')) {
    float number = 0;
    if (!absl::SimpleAtof(part, &number) || !std::isfinite(number)) return std::nullopt;
    numbers.push_back(number);
  }
  if (numbers.size() == 2) return RouteEnd{{numbers[0], numbers[1]}};
  if (numbers.size() == 3) return RouteEnd{{numbers[0], numbers[2]}, numbers[1]};
  return std::nullopt;
}

// A name may hold an equals sign, so the last one ends it.
absl::StatusOr<std::vector<nav::CostRule>> parse_cost_flags(const Texts& flags) {
  std::vector<nav::CostRule> rules;
  for (const std::string& flag : flags.items) {
    const auto refuse = [&](const std::string& reason) {
      return absl::InvalidArgumentError(fmt::format("--cost {}: {}", flag, reason));
    };
    const std::size_t sign = flag.rfind('=');
    if (sign == 0 || sign == std::string::npos) return refuse("write NAME=N, as in G=1.5");
    const std::string name = flag.substr(0, sign);
    const absl::StatusOr<float> cost = nav::parse_cost(flag.substr(sign + 1));
    if (!cost.ok()) return refuse(std::string(cost.status().message()));
    if (std::ranges::count(rules, name, &nav::CostRule::name) > 0) {
      return refuse("this name already has a cost; give it only one");
    }
    rules.push_back({name, *cost});
  }
  return rules;
}

std::string show_route_point(glm::vec3 point) {
  return fmt::format("{:.3f},{:.3f},{:.3f}", point.x, point.y, point.z);
}

// Finds the ground at one end of the route, or the reason why there is none.
absl::StatusOr<nav::GroundPoint> ground_at_end(const nav::Mesh& mesh, const RouteEnd& end,
                                               std::string_view flag, float within_m) {
  const auto nearest = [&](float distance_m) {
    if (!end.height) return mesh.nearest(end.plan, distance_m);
    return mesh.nearest(glm::vec3(end.plan.x, *end.height, end.plan.y), distance_m);
  };
  if (const auto ground = nearest(within_m)) return *ground;
  const auto far = nearest(INFINITY);
  return absl::NotFoundError(
      fmt::format("{} is not on walkable ground; the nearest is at {}", flag,
                  show_route_point(far ? far->position : mesh.bounds().low)));
}

absl::StatusOr<nav::Route> route_between_ends(const nav::Mesh& mesh, const RouteEnd& from,
                                              const RouteEnd& to, const RouteArguments& arguments) {
  // Shrinking and smoothing can move the ground this far from an open cell.
  const auto within_m = static_cast<float>(arguments.cell_m + 1.5 * arguments.radius_m);
  const auto start = ground_at_end(mesh, from, "--from", within_m);
  if (!start.ok()) return start.status();
  const auto goal = ground_at_end(mesh, to, "--to", within_m);
  if (!goal.ok()) return goal.status();
  nav::Route route = nav::Router(mesh).find(*start, *goal);
  if (route.found) return route;
  return absl::NotFoundError(
      fmt::format("there is no route: no way wide enough for a body leads from {} to {}",
                  show_route_point(start->position), show_route_point(goal->position)));
}

void print_route_json(const nav::Route& route, bool with_cost) {
  std::vector<std::string> points;
  std::vector<std::size_t> links;
  for (const nav::Corner& corner : route.corners) {
    if (corner.by_link) links.push_back(points.size());
    points.push_back(fmt::format("[{}]", show_route_point(corner.point.position)));
  }
  fmt::print("{{\"found\":{},\"length\":{:.3f},{}\"points\":[{}],\"links\":[{}]}}\n", route.found,
             route.length_m, with_cost ? fmt::format("\"cost\":{:.3f},", route.cost) : "",
             fmt::join(points, ","), fmt::join(links, ","));
}

void print_route_text(const nav::Route& route, bool with_cost) {
  fmt::print("{:.2f} m{} through {} points (x,y,z)\n", route.length_m,
             with_cost ? fmt::format(" at a cost of {:.2f}", route.cost) : "",
             route.corners.size());
  for (const nav::Corner& corner : route.corners) {
    fmt::print("{}{}\n", show_route_point(corner.point.position),
               corner.by_link ? "  by link" : "");
  }
}

nav::SceneOptions route_scene_options(const RouteArguments& arguments) {
  nav::SceneOptions options{.scale = arguments.scale,
                            .up = nav::up_axis_named(arguments.up.value_or("")),
                            .slope_degrees = arguments.slope_degrees,
                            .step_m = arguments.step_m,
                            .headroom_m = arguments.headroom_m};
  if (arguments.baked || arguments.not_baked) options.baked = arguments.baked;
  return options;
}

absl::StatusOr<nav::Level> load_route_level(const RouteArguments& arguments,
                                            const std::vector<nav::CostRule>& costs) {
  Progress progress("Baking the level");
  return nav::load_level(arguments.map,
                         {.radius_m = static_cast<float>(arguments.radius_m),
                          .cell_m = static_cast<float>(arguments.cell_m),
                          .layer = arguments.layer,
                          .part = {arguments.world, arguments.level, arguments.depth},
                          .costs = costs,
                          .scene = route_scene_options(arguments),
                          .scene_name = arguments.scene,
                          .ignore = absl::StrSplit(arguments.ignore, ',', absl::SkipEmpty()),
                          .progress = [&](float done) { progress.show(done); }});
}

int run_route(const RouteArguments& arguments) {
  const std::optional<RouteEnd> from = parse_route_end(arguments.from);
  const std::optional<RouteEnd> to = parse_route_end(arguments.to);
  if (!from || !to) {
    return bad_usage(
        fmt::format("{}: '{}' is not a point; write X,Z or X,Y,Z in metres, as in 12.5,40",
                    from ? "--to" : "--from", from ? arguments.to : arguments.from));
  }
  if (arguments.up && !nav::up_axis_named(*arguments.up)) {
    return bad_usage(fmt::format("--up: '{}' is not an up axis; write y or z", *arguments.up));
  }
  if (arguments.baked && arguments.not_baked) {
    return bad_usage("--baked: it contradicts --not-baked; leave one out");
  }
  const absl::StatusOr<std::vector<nav::CostRule>> costs = parse_cost_flags(arguments.costs);
  if (!costs.ok()) return bad_usage(std::string(costs.status().message()));
  const absl::StatusOr<nav::Level> level = load_route_level(arguments, *costs);
  if (level.ok()) {
    for (const std::string& warning : level->warnings) fmt::print(stderr, "warning: {}\n", warning);
  }
  const absl::StatusOr<nav::Route> route =
      level.ok() ? route_between_ends(level->mesh, *from, *to, arguments) : level.status();
  if (arguments.json) print_route_json(route.value_or(nav::Route()), !costs->empty());
  if (!route.ok()) return fail(std::string(route.status().message()));
  if (!arguments.json) print_route_text(*route, !costs->empty());
  return kSuccess;
}

Command describe_route() {
  const auto arguments = std::make_shared<RouteArguments>();
  return {
      .name = "route",
      .summary = "Find one path across a level",
      .example = "townsfolk route town.map --cell 2 --from 10,20 --to 300,150 --json",
      .options =
          {
              {"MAP", "",
               "A grid .map, a glTF or OBJ mesh, a Detour navmesh set, a Tiled map or an LDtk "
               "project",
               &arguments->map},
              {"--from", "X,Z", "The start, in metres; X,Y,Z picks a floor", &arguments->from,
               true},
              {"--to", "X,Z", "The goal, likewise", &arguments->to, true},
              {"--radius", "M", "The body's radius (default 0.25)", &arguments->radius_m, false, 0,
               nav::kRadiusMaxM},
              {"--cell", "M", "The width of a grid's cell or a Tiled map's tile (default 1)",
               &arguments->cell_m, false, 0.05, 100},
              {"--layer", "NAME", "The layer or group that blocks", &arguments->layer},
              {"--world", "NAME", "The world of an LDtk project", &arguments->world},
              {"--level", "NAME", "One level of an LDtk project", &arguments->level},
              {"--depth", "N", "The depth of an LDtk project's levels", &arguments->depth, false,
               -nav::kProjectDepthMax, nav::kProjectDepthMax},
              {"--scale", "M", "A mesh's unit in metres (default 1)", &arguments->scale, false,
               nav::kScaleRange.low, nav::kScaleRange.high},
              {"--up", "AXIS", "The axis of a mesh that points up: y (default) or z",
               &arguments->up},
              {"--baked", "", "The mesh is a finished navmesh: use it as it is", &arguments->baked},
              {"--not-baked", "", "Bake the mesh even if it seems to be a finished navmesh",
               &arguments->not_baked},
              {"--slope", "DEGREES", "The steepest slope of a mesh that is walked (default 45)",
               &arguments->slope_degrees, false, nav::kSlopeRangeDegrees.low,
               nav::kSlopeRangeDegrees.high},
              {"--step", "M", "The highest step of a mesh that is climbed (default 0.5)",
               &arguments->step_m, false, nav::kStepRangeM.low, nav::kStepRangeM.high},
              {"--headroom", "M", "The free height that a mesh's ground needs (default 1.8)",
               &arguments->headroom_m, false, nav::kHeadroomRangeM.low, nav::kHeadroomRangeM.high},
              {"--scene", "NAME", "The glTF scene to read, by name or number", &arguments->scene},
              {"--ignore", "NAMES", "The glTF nodes and meshes to leave out, with commas between",
               &arguments->ignore},
              {"--cost", "NAME=N",
               "The cost of some ground, or `blocked`; give it once for each name",
               &arguments->costs},
              {"--json", "", "Print the result as one JSON object", &arguments->json},
          },
      .run = [arguments] { return run_route(*arguments); },
  };
}

const Registration kRouteRegistration(describe_route);

}  // namespace
}  // namespace townsfolk::cli
