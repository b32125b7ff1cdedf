#include "tools/cli/arguments/world_arguments.h"

#include <fmt/core.h>

#include "tools/cli/output/progress.h"

namespace townsfolk::cli {

std::vector<Option> WorldArguments::loading_options() {
  return {
      {"WORLD", "FILE", "The world file, or a folder that holds world.yaml", &file},
      {"--npcs", "N", "Scale every group and place that has a count, to N NPCs in all", &npcs,
       false, 1, world::kNpcsMax},
      {"--seed", "N", "Use this seed in place of the world's", &seed, false, 0, 0x1p63},
  };
}

Option WorldArguments::policy_option() {
  return {"--policy", "POLICY", "A file from `townsfolk train` (default: train one and cache it)",
          &policy};
}

std::vector<Option> WorldArguments::options() {
  std::vector<Option> all = loading_options();
  all.push_back(policy_option());
  all.push_back({"--start", "TIME", "Start at this time of day, such as 11:59 or sunrise", &start});
  all.push_back({"--threads", "N",
                 "Threads for the tick (default: one for each core, within any CPU quota)",
                 &threads, false, 1, sim::kThreadsMax});
  all.push_back({"--detail", "auto|full",
                 "With 'full', level of detail is off however large the town", &detail});
  return all;
}

std::optional<std::string> WorldArguments::usage_error() const {
  if (start && !schedule::parse_time_of_day(*start)) {
    return fmt::format("--start: {} is not a time of day; write it like {}", world::quote(*start),
                       schedule::kTimeOfDayExamples);
  }
  if (detail != "auto" && detail != "full") {
    return fmt::format("--detail: {} is neither 'auto' nor 'full'", world::quote(detail));
  }
  return std::nullopt;
}

world::LoadResult WorldArguments::load(std::shared_ptr<const world::World> previous,
                                       world::Inventories earlier) const {
  Progress progress("Baking the level");
  std::optional<Progress> training;
  const auto show_training = [&](float fraction) {
    if (!training) training.emplace("Learning to plan days");
    training->show(fraction);
  };
  world::LoadOptions options = load_options();
  options.progress = [&](float fraction) { progress.show(fraction); };
  options.conditions = conditions;
  options.on_laid_out = on_laid_out;
  options.previous = std::move(previous);
  options.earlier = std::move(earlier);
  options.policy.progress = show_training;
  return world::load_world(path(), options);
}

std::filesystem::path WorldArguments::path() const {
  std::error_code ignored;
  const std::filesystem::path given = file;
  return is_directory(given, ignored) ? given / "world.yaml" : given;
}

world::LoadOptions WorldArguments::load_options() const {
  return {.npcs = npcs,
          .start = start ? schedule::parse_time_of_day(*start) : std::nullopt,
          .seed = seed,
          .policy = {needs_policy, policy.value_or("")}};
}

std::shared_ptr<const world::World> WorldArguments::load_or_report() const {
  world::LoadResult loaded = load();
  print_lines(loaded.world ? app::LogLevel::kWarning : app::LogLevel::kError,
              loaded.diagnostics.text());
  return std::move(loaded.world);
}

sim::Options WorldArguments::simulation_options() const {
  sim::Options options{.threads = static_cast<int>(threads)};
  options.warn = [](const std::string& line) { print_lines(app::LogLevel::kWarning, line); };
  if (detail == "full") options.full_detail_npcs_max = world::kNpcsMax;
  return options;
}

}  // namespace townsfolk::cli
