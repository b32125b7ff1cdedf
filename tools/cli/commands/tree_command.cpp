#include <fmt/core.h>

#include <memory>

#include "server/world/trees/behaviac_meta.h"
#include "server/world/trees/lone_tree.h"
#include "server/world/trees/outline.h"
#include "server/world/trees/yaml_writer.h"
#include "tools/cli/framework/command.h"
#include "tools/cli/output/json_output.h"

namespace townsfolk::cli {
namespace {

struct TreeArguments {
  std::optional<std::string> file;
  bool yaml = false;
  bool meta = false;
  bool json = false;
};

int run_tree(const TreeArguments& arguments) {
  if (arguments.meta) {
    if (arguments.file || arguments.yaml || arguments.json) {
      return bad_usage("--meta takes no file and no other option");
    }
    fmt::print("{}", world::write_behaviac_meta());
    return kSuccess;
  }
  if (!arguments.file) return bad_usage("name a tree file, or ask for --meta");
  world::Diagnostics found;
  const behaviour::Definition tree = world::check_lone_tree(*arguments.file, found);
  std::string text;
  if (arguments.yaml && found.ok()) text = world::write_yaml_tree(tree);
  if (!arguments.yaml && !tree.unread) text = world::outline(tree);
  if (arguments.json) {
    Json result = diagnostics_json(found);
    result[arguments.yaml ? "yaml" : "outline"] = text;
    print_json(result);
  } else {
    fmt::print("{}", text);
    // A converted tree is usually redirected to a file, so the warnings must go elsewhere.
    fmt::print(arguments.yaml ? stderr : stdout, "{}", found.text());
  }
  return found.ok() ? kSuccess : kFailure;
}

Command describe_tree() {
  const auto arguments = std::make_shared<TreeArguments>();
  return {"tree",
          "Print a behaviour tree and its problems, or convert a behaviac export to YAML",
          "townsfolk tree exported/guard.xml --yaml > guard.yaml",
          {{.name = "FILE",
            .help = "A tree: our YAML, or behaviac's exported XML",
            .value = &arguments->file,
            .may_be_absent = true},
           {"--yaml", "", "Print the tree in the YAML form", &arguments->yaml},
           {"--meta", "", "Print the vocabulary as a meta file for the behaviac editor",
            &arguments->meta},
           {"--json", "", "Print the result as JSON", &arguments->json}},
          [arguments] { return run_tree(*arguments); }};
}

const Registration kTree(describe_tree);

}  // namespace
}  // namespace townsfolk::cli
