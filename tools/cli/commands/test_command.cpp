#include <absl/strings/match.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "base/text.h"
#include "tools/cli/arguments/world_arguments.h"
#include "tools/cli/output/output_file.h"
#include "tools/cli/output/progress.h"
#include "tools/cli/output/test_output.h"
#include "tools/scenario/tests/find_test_files.h"
#include "tools/scenario/tests/run_test.h"

namespace townsfolk::cli {
namespace {

struct TestArguments {
  WorldArguments world;
  Texts paths;
  std::string name;
  std::optional<std::string> junit;
  bool json = false;
};

std::vector<std::filesystem::path> find_test_files(const TestArguments& arguments,
                                                   world::Diagnostics& found) {
  constexpr const char* kNoFiles = "no tests were found {}; write them in a file named *.test.yaml";
  std::vector<std::filesystem::path> files;
  for (const std::string& path : arguments.paths.items) {
    const std::vector<std::filesystem::path> more = scenario::test_files_at(path);
    if (more.empty()) found.error(path, {}, fmt::format(kNoFiles, "in this folder"));
    files.insert(files.end(), more.begin(), more.end());
  }
  if (!arguments.paths.items.empty()) return files;
  files = scenario::test_files_beside(arguments.world.path(), found);
  if (files.empty()) {
    found.error(arguments.world.path().string(), {},
                fmt::format(kNoFiles, "beside this world, or in its folder 'tests'"));
  }
  return files;
}

// Loads the world, and loads it again for a test that has another seed or start.
class TestWorlds {
 public:
  TestWorlds(WorldArguments arguments, std::vector<world::OutsideCondition> conditions,
             world::Diagnostics& found)
      : arguments_(std::move(arguments)), seed_flag_(arguments_.seed), found_(found) {
    arguments_.conditions = std::move(conditions);
    world::LoadResult loaded = arguments_.load();
    for (const auto& [file, at, message] : loaded.diagnostics.warnings()) {
      found.warning(file, {at.line, at.column}, message);
    }
    take(std::move(loaded));
  }

  // Both are null after an error.
  const world::World* first() const { return world_.get(); }
  std::shared_ptr<const world::World> for_test(const scenario::Test& test) {
    const std::optional<std::int64_t> seed = seed_flag_ ? seed_flag_ : test.seed;
    std::optional<std::string> start;
    if (test.start) start = schedule::format_time_of_day(test.start->seconds(world_->clock.sun));
    if (seed == arguments_.seed && start == arguments_.start) return world_;
    arguments_.seed = seed;
    arguments_.start = start;
    world_.reset();
    take(arguments_.load());
    return world_;
  }

 private:
  // Position::source means nothing outside the diagnostics that gave it, so it is dropped.
  void take(world::LoadResult loaded) {
    world_ = std::move(loaded.world);
    for (const auto& [file, at, message] : loaded.diagnostics.errors()) {
      found_.error(file, {at.line, at.column}, message);
    }
  }

  WorldArguments arguments_;
  std::optional<std::int64_t> seed_flag_;
  world::Diagnostics& found_;
  std::shared_ptr<const world::World> world_;
};

void keep_named(std::vector<scenario::Test>& tests, const TestArguments& arguments,
                world::Diagnostics& found) {
  const std::string wanted = base::fold_case(arguments.name);
  std::erase_if(tests, [&](const scenario::Test& test) {
    return base::fold_case(test.name).find(wanted) == std::string::npos;
  });
  if (!tests.empty()) return;
  found.error(arguments.world.path().string(), {},
              fmt::format("no test has {} in its name; change --name, or leave it out",
                          world::quote(arguments.name)));
}

TestResult run_timed(const scenario::Test& test, std::shared_ptr<const world::World> world,
                     const sim::Options& options) {
  const auto started = std::chrono::steady_clock::now();
  Progress progress("Testing " + world::quote(test.name));
  TestResult result{test.file, test.written_at.line, test.name};
  result.failures = scenario::run_test(test, std::move(world), options,
                                       [&](double fraction) { progress.show(fraction); });
  result.wall_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  return result;
}

// No test runs if any file has a mistake.
std::vector<TestResult> run_tests(const TestArguments& arguments, const scenario::TestFiles& files,
                                  TestWorlds& worlds, world::Diagnostics& found) {
  if (worlds.first() == nullptr) return {};
  std::vector<scenario::Test> tests = files.read(*worlds.first(), found);
  files.check_texts(*worlds.first(), [&] { return arguments.world.load().world; }, found);
  if (found.ok()) keep_named(tests, arguments, found);
  if (!found.ok()) return {};
  std::vector<TestResult> results;
  for (const scenario::Test& test : tests) {
    std::shared_ptr<const world::World> world = worlds.for_test(test);
    if (!world) break;
    results.push_back(run_timed(test, std::move(world), arguments.world.simulation_options()));
    if (!arguments.json) fmt::print("{}", test_text(results.back()));
    std::fflush(stdout);
  }
  return results;
}

int report_tests(const std::vector<TestResult>& results, const world::Diagnostics& found,
                 bool as_json) {
  const auto passed = std::ranges::count_if(
      results, [](const TestResult& result) { return result.failures.empty(); });
  const auto failed = std::ssize(results) - passed;
  const bool ok = found.ok() && failed == 0;
  if (as_json) {
    Json json = diagnostics_json(found);
    json.update({{"ok", ok}, {"passed", passed}, {"failed", failed}, {"tests", Json::array()}});
    for (const TestResult& result : results) json["tests"].push_back(test_json(result));
    print_json(json);
  } else {
    print_lines(found.ok() ? app::LogLevel::kWarning : app::LogLevel::kError, found.text());
    if (!results.empty()) fmt::print("{} passed, {} failed.\n", passed, failed);
  }
  return ok ? kSuccess : kFailure;
}

// False for a file that holds anything else than the results of an earlier run.
bool is_free_for_junit(const std::string& file) {
  if (!std::filesystem::is_regular_file(file)) return true;
  std::string start(200, ' ');
  std::ifstream in(file);
  start.resize(in.read(start.data(), std::ssize(start)).gcount());
  return start.empty() || absl::StrContains(start, "<testsuites");
}

// A world with mistakes gives no list of its files, and the results are still written.
std::optional<std::string> junit_error(const TestArguments& arguments, const world::World* world,
                                       std::span<const std::filesystem::path> test_files) {
  if (world == nullptr && arguments.junit && !is_free_for_junit(*arguments.junit)) {
    return fmt::format(
        "--junit: {} may be part of the world, which has mistakes; name another "
        "file to write to",
        *arguments.junit);
  }
  std::vector<FileOption> inputs = {{"--policy", arguments.world.policy}};
  for (const std::filesystem::path& file : test_files) inputs.push_back({"a test", file.string()});
  return overwrite_error({{"--junit", arguments.junit}},
                         world != nullptr ? world->files : std::vector{arguments.world.path()},
                         std::move(inputs));
}

int run_test_command(const TestArguments& arguments) {
  if (const auto error = arguments.world.usage_error()) return bad_usage(*error);
  if (arguments.junit && !arguments.junit->ends_with(".xml") &&
      std::filesystem::is_regular_file(*arguments.junit)) {
    return bad_usage(fmt::format("--junit: {} exists, and is not named *.xml; name another file",
                                 world::quote(*arguments.junit)));
  }
  world::Diagnostics found;
  const std::vector<std::filesystem::path> paths = find_test_files(arguments, found);
  const scenario::TestFiles files(paths, found);
  TestWorlds worlds(arguments.world, files.conditions(), found);
  if (const auto error = junit_error(arguments, worlds.first(), paths)) return bad_usage(*error);
  OutputFile junit(arguments.junit);
  if (!junit.flush()) return kFailure;
  const std::vector<TestResult> results = run_tests(arguments, files, worlds, found);
  if (arguments.junit) write_junit(results, found, junit.stream());
  const int status = report_tests(results, found, arguments.json);
  return junit.flush() ? status : kFailure;
}

Command describe_test() {
  const auto arguments = std::make_shared<TestArguments>();
  std::vector<Option> options = arguments->world.options();
  std::erase_if(options, [](const Option& option) { return option.name == "--start"; });
  options.insert(
      options.end(),
      {{.name = "TESTS",
        .value_name = "FILE|DIR",
        .help = "Test files or folders (default: *.test.yaml beside the world and in tests/)",
        .value = &arguments->paths,
        .may_be_absent = true},
       {"--name", "TEXT", "Run only the tests that have this in their name", &arguments->name},
       {"--junit", "FILE.xml", "Write the results as JUnit XML too", &arguments->junit},
       {"--json", "", "Print the result as JSON", &arguments->json}});
  return {"test", "Run a town's tests, and say when and why each one failed",
          "townsfolk test examples/town --junit results.xml", options,
          [arguments] { return run_test_command(*arguments); }};
}

const Registration kTest(describe_test);

}  // namespace
}  // namespace townsfolk::cli
