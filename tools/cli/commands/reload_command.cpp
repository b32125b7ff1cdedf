#include <fmt/core.h>

#include <chrono>
#include <memory>

#include "tools/cli/arguments/server_arguments.h"
#include "tools/cli/output/json_output.h"
#include "tools/cli/output/plain_text.h"

namespace townsfolk::cli {
namespace {

struct ReloadArguments {
  ServerArguments server;
  std::int64_t wait_s = 600;
  bool json = false;
};

// A large world takes longer to load than one connection waits.
absl::StatusOr<v1::Answer> ask_to_reload(const RemoteServer& server, std::int64_t wait_s) {
  v1::Request request;
  request.set_request_id(1);
  request.mutable_reload();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(wait_s);
  absl::StatusOr<v1::Answer> answer = server.ask(request);
  while (absl::IsDeadlineExceeded(answer.status()) && std::chrono::steady_clock::now() < deadline) {
    print_lines(app::LogLevel::kInfo, "The server is still reading the world's files.");
    answer = server.ask(request);
  }
  return answer;
}

// A refusal has only the first mistake in the files. The server's status has more.
v1::Status reload_errors(const RemoteServer& server, const v1::Refusal& refusal) {
  if (refusal.reason() != v1::REFUSAL_REASON_BAD_VALUE) return {};
  v1::Request request;
  request.mutable_status();
  return server.ask(request).value_or(v1::Answer()).status();
}

int reload_server(const ReloadArguments& arguments, const RemoteServer& server) {
  const absl::StatusOr<v1::Answer> answer = ask_to_reload(server, arguments.wait_s);
  if (!answer.ok()) return fail(std::string(answer.status().message()));
  const bool ok = !answer->has_refusal();
  const v1::Status status = reload_errors(server, answer->refusal());
  std::vector<std::string> errors(status.reload_errors().begin(), status.reload_errors().end());
  if (!ok && errors.empty()) errors.push_back(answer->refusal().detail());
  const std::size_t count = std::max<std::size_t>(errors.size(), status.reload_error_count());
  if (arguments.json) {
    print_json({{"ok", ok}, {"errors", errors}, {"error_count", count}});
    return ok ? kSuccess : kFailure;
  }
  if (ok) {
    fmt::print(
        "The world was reloaded. The server's log has any warnings, and what was dropped.\n");
    return kSuccess;
  }
  for (const std::string& error : errors) print_lines(app::LogLevel::kError, plain_line(error));
  const std::string more =
      count > errors.size() ? fmt::format("; `townsfolk check` lists all {} errors", count) : "";
  return fail("the world was not reloaded, and the town goes on as it was" + more);
}

Command describe_reload() {
  const auto arguments = std::make_shared<ReloadArguments>();
  const std::vector<Option> own = {
      {"--wait", "SECONDS", "How long to wait for the server to load the world (600)",
       &arguments->wait_s, false, 10, 86'400},
      {"--json", "", "Print the result as JSON", &arguments->json}};
  return {"reload", "Make a running server read its world's files again", "townsfolk reload",
          join_options({arguments->server.options(), own}), [arguments] {
            return arguments->server.run(
                [&](const RemoteServer& server) { return reload_server(*arguments, server); });
          }};
}

const Registration kReload(describe_reload);

}  // namespace
}  // namespace townsfolk::cli
