#include <cerrno>
#include <fstream>

#include "cognition/learning/policy_file.h"
#include "server/world/goals/policy_store.h"
#include "tools/cli/arguments/world_arguments.h"
#include "tools/cli/output/json_output.h"
#include "tools/cli/output/output_file.h"
#include "tools/cli/output/progress.h"
#include "tools/report/learning_curve.h"

namespace townsfolk::cli {
namespace {

struct TrainArguments {
  WorldArguments world;
  std::string out;
  std::optional<std::string> curve;
  std::optional<double> effort;
  std::int64_t seed = world::kTrainingSeed;
  bool json = false;
};

// Writes a temporary file and renames it, so that a running server never reads half a policy, and a
// failure leaves the old one. Without bytes, it only checks that it can write. Prints any failure.
bool replace_file(const std::string& path, const std::optional<std::string>& bytes) {
  std::error_code error;
  if (std::filesystem::exists(path, error) && !std::filesystem::is_regular_file(path, error)) {
    fail(fmt::format("cannot write {}: it is not a plain file; name one", path));
    return false;
  }
  const std::string draft = path + ".townsfolk-draft";
  std::ofstream out(draft, std::ios::binary);
  out << bytes.value_or("");
  out.close();
  error = std::error_code(out ? 0 : errno, std::generic_category());
  if (!error && bytes) std::filesystem::rename(draft, path, error);
  if (error) fail(fmt::format("cannot write {}: {}", path, error.message()));
  std::error_code ignored;
  std::filesystem::remove(draft, ignored);
  return !error;
}

std::optional<std::string> train_usage_error(const TrainArguments& arguments,
                                             const world::World& world) {
  if (arguments.out.empty() || arguments.curve == "") {
    return "--out and --curve each take a file's name";
  }
  return overwrite_error({{"--out", arguments.out}, {"--curve", arguments.curve}}, world.files);
}

int run_train(const TrainArguments& arguments) {
  const std::shared_ptr<const world::World> world = arguments.world.load_or_report();
  if (!world) return kFailure;
  if (!world->goals || world->goals->rules.activities.size() == 1) {
    return fail(
        "this world has nothing to learn: it needs attributes with a 'range', and "
        "'activities' that change them");
  }
  if (const auto error = train_usage_error(arguments, *world)) return bad_usage(*error);
  if (!replace_file(arguments.out, {})) return kFailure;
  if (arguments.curve && !replace_file(*arguments.curve, {})) return kFailure;

  const learning::Rules& rules = world->goals->rules;
  report::LearningCurve curve(rules);
  std::optional<Progress> progress("Training");
  const learning::Policy policy =
      learning::train(rules, arguments.seed,
                      learning::rounds_for(rules, arguments.effort.value_or(world->goals->effort)),
                      [&](const learning::Trainer& trainer, float fraction) {
                        curve.add(trainer, fraction);
                        progress->show(fraction);
                      });
  progress.reset();
  if (!replace_file(arguments.out, learning::encode_policy(policy))) return kFailure;
  if (arguments.curve && !replace_file(*arguments.curve, curve.svg(world->name))) return kFailure;

  const report::LearningCurve::Sample& last = curve.last();
  if (arguments.json) {
    print_json({{"policy", arguments.out},
                {"decisions", last.decisions},
                {"score", last.score},
                {"score_without_search", last.score_without_search},
                {"greedy_score", curve.greedy_score()}});
  } else {
    fmt::print(
        "Wrote {} after {} decisions.\nOn {} goals that it has not seen, it scores {:.4g} ({:.4g} "
        "with no search), and greedy planning {:.4g}.\n",
        arguments.out, last.decisions, report::LearningCurve::kTrials, last.score,
        last.score_without_search, curve.greedy_score());
  }
  return kSuccess;
}

Command describe_train() {
  const auto arguments = std::make_shared<TrainArguments>();
  arguments->world.needs_policy = false;
  return {"train",
          "Learn the policy by which NPCs with goals plan their days",
          "townsfolk train examples/town --out town.policy --curve learning.svg",
          {arguments->world.loading_options().front(),
           {"--out", "POLICY", "The policy file to write", &arguments->out, true},
           {"--curve", "FILE.svg", "Draw the learning curve", &arguments->curve},
           {"--effort", "TIMES", "Train this many times as long as is usual for such rules",
            &arguments->effort, false, world::kEffortMin, world::kEffortMax},
           {"--seed", "N", "The seed of the training (1)", &arguments->seed, false, 0, 0x1p63},
           {"--json", "", "Print the result as JSON", &arguments->json}},
          [arguments] { return run_train(*arguments); }};
}

const Registration kTrain(describe_train);

}  // namespace
}  // namespace townsfolk::cli
