#include <memory>

#include "tools/cli/framework/command.h"
#include "tools/cli/output/json_output.h"
#include "tools/cli/output/schema_files.h"

namespace townsfolk::cli {
namespace {

struct SchemaArguments {
  std::optional<std::string> kind;
  std::optional<std::string> folder;
  bool json = false;
};

int print_schema(const std::string& kind) {
  const std::optional<std::string> text = schema_text(kind);
  if (!text) {
    return bad_usage(fmt::format("there is no schema {}; {}", world::quote(kind),
                                 world::suggest(kind, schema_kinds())));
  }
  fmt::print("{}", *text);
  return kSuccess;
}

int run_schema(const SchemaArguments& arguments) {
  if (arguments.kind.has_value() == arguments.folder.has_value()) {
    return bad_usage("give either a KIND to print one schema, or --out DIR to write them all");
  }
  if (arguments.kind) return print_schema(*arguments.kind);
  const auto files = write_schemas(*arguments.folder, ExistingFiles::kReplace);
  if (!files.ok()) return fail(std::string(files.status().message()));
  if (arguments.json) {
    print_json({{"files", *files}});
  } else {
    for (const std::string& file : *files) fmt::print("Wrote {}\n", file);
  }
  return kSuccess;
}

Command describe_schema() {
  const auto arguments = std::make_shared<SchemaArguments>();
  return {"schema",
          "Print or write the JSON Schemas by which editors check and complete your files",
          "townsfolk schema --out my-town/schemas",
          {{.name = "KIND",
            .value_name = "NAME",
            .help = "The schema to print: world, tree, test or settings",
            .value = &arguments->kind,
            .may_be_absent = true},
           {"--out", "DIR", "Write every schema in this folder, as KIND.schema.json",
            &arguments->folder},
           {"--json", "", "Print the result of --out as JSON", &arguments->json}},
          [arguments] { return run_schema(*arguments); }};
}

const Registration kSchema(describe_schema);

}  // namespace
}  // namespace townsfolk::cli
