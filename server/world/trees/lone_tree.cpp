#include "server/world/trees/lone_tree.h"

#include "server/world/trees/tree_loader.h"

namespace townsfolk::world {

behaviour::Definition check_lone_tree(const std::filesystem::path& file, Diagnostics& found) {
  TreeLoader loader(found);
  loader.add_builtins(builtin_seat_trees());
  // No template can have this name, so the file hides none of the built-in ones.
  const behaviour::TreeId id = loader.add_template_file("", file);
  const behaviour::Compiler compiler(loader.link());
  report_findings(compiler.findings(), Setting::kAlone, found);
  return compiler.sources().trees[id];
}

}  // namespace townsfolk::world
