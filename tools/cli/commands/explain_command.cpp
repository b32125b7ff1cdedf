#include <fmt/core.h>
#include <fmt/ranges.h>

#include <memory>

#include "server/host/answers/answers.h"
#include "tools/cli/arguments/server_arguments.h"
#include "tools/cli/output/explanation_output.h"

namespace townsfolk::cli {
namespace {

struct ExplainArguments {
  std::string npc;
  ServerArguments server;
  bool json = false;
};

int ask_to_explain(const ExplainArguments& arguments, const RemoteServer& server) {
  v1::Request request;
  request.mutable_explain()->set_npc(host::wire_text(arguments.npc));
  const absl::StatusOr<v1::Answer> answer = server.ask(request);
  if (!answer.ok()) return fail(std::string(answer.status().message()));
  if (answer->has_refusal()) return fail(answer->refusal().detail());
  if (arguments.json) {
    print_json(explanation_json(answer->explanation()));
  } else {
    for (const std::string& line : explanation_lines(answer->explanation())) {
      fmt::print("{}\n", line);
    }
  }
  return kSuccess;
}

Command describe_explain() {
  const auto arguments = std::make_shared<ExplainArguments>();
  const std::vector<Option> own = {
      {"NPC", "NAME|ID", "The NPC's name, or its id", &arguments->npc},
      {"--json", "", "Print the result as one JSON object", &arguments->json}};
  return {"explain", "Say why an NPC of a running server does what it does",
          "townsfolk explain Mei", join_options({own, arguments->server.options()}), [arguments] {
            return arguments->server.run(
                [&](const RemoteServer& server) { return ask_to_explain(*arguments, server); });
          }};
}

const Registration kExplain(describe_explain);

}  // namespace
}  // namespace townsfolk::cli
