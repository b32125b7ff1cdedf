#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <memory>

#include "base/text.h"
#include "cognition/schedule/time_text.h"
#include "server/net/security/token.h"
#include "tools/cli/framework/command.h"
#include "tools/cli/output/json_output.h"

namespace townsfolk::cli {
namespace {

constexpr double kTokenLifeMaxS = 3650.0 * schedule::kSecondsPerDay;

struct TokenArguments {
  std::optional<std::string> key_file;
  bool new_key = false;
  std::optional<std::string> role;
  std::optional<std::int64_t> avatar;
  std::optional<double> range_m;
  std::optional<std::string> subject;
  std::optional<std::string> duration;
  bool json = false;
};

int run_new_key(const TokenArguments& arguments) {
  if (!arguments.key_file) return bad_usage("--new-key needs --key-file, for where to put it");
  if (arguments.role || arguments.avatar || arguments.range_m || arguments.subject ||
      arguments.duration) {
    return bad_usage("--new-key mints no token: run the command again for that");
  }
  const absl::StatusOr<std::size_t> count = net::add_new_key(*arguments.key_file);
  if (!count.ok()) return fail(std::string(count.status().message()));
  if (arguments.json) {
    print_json({{"keys", *count}});
  } else if (*count == 1) {
    fmt::print(stderr, "Made a key in {}. Keep the file secret.\n", *arguments.key_file);
  } else {
    fmt::print(stderr,
               "Put a new key first in {}, which holds {}. Delete an older one's line once its "
               "tokens have expired.\n",
               *arguments.key_file, *count);
  }
  return kSuccess;
}

int run_mint(const TokenArguments& arguments) {
  const std::optional<proto::Role> role = net::parse_role(arguments.role.value_or(""));
  if (!role) return bad_usage("give --role as player, spectator or director");
  const auto life_s = schedule::parse_duration_s(arguments.duration.value_or("1h"));
  if (!life_s || *life_s < 1 || *life_s > kTokenLifeMaxS) {
    return bad_usage("--for: write a duration from 1s to 3650d, such as 15min or 12h");
  }
  const proto::Grant grant{
      .role = *role,
      .avatar = static_cast<proto::AvatarId>(arguments.avatar.value_or(proto::kNoAvatar)),
      .view_range_max_m = static_cast<float>(arguments.range_m.value_or(proto::kViewRangeMaxM)),
      .subject = arguments.subject.value_or(""),
      .valid_for_s = std::llround(*life_s)};
  if (grant.subject.size() > net::kSubjectBytesMax || !base::is_utf8(grant.subject)) {
    return bad_usage(
        fmt::format("--subject: give at most {} bytes of UTF-8", net::kSubjectBytesMax));
  }
  const absl::StatusOr<net::Keys> keys = net::load_keys(arguments.key_file);
  if (!keys.ok()) return fail(std::string(keys.status().message()));
  if (keys->empty()) {
    return bad_usage("there is no key to sign with: give --key-file, or set TOWNSFOLK_KEY");
  }
  const std::int64_t now_s = std::time(nullptr);
  const std::string token = net::mint_token(grant, keys->front(), now_s);
  if (arguments.json) {
    print_json({{"token", token}, {"expires_at", now_s + std::llround(*life_s)}});
  } else {
    fmt::print("{}\n", token);
  }
  return kSuccess;
}

Command describe_token() {
  const auto arguments = std::make_shared<TokenArguments>();
  return {
      "token",
      "Mint a token that lets a client in, or make a key to sign them with",
      "townsfolk token --key-file town.keys --new-key\n"
      "  townsfolk token --key-file town.keys --role player --avatar 42 --range 60 --for 12h",
      {{"--key-file", "FILE", "The keys, of which the first signs (else $TOWNSFOLK_KEY)",
        &arguments->key_file},
       {"--new-key", "", "Put a new key first in the file, which is made if need be",
        &arguments->new_key},
       {"--role", "ROLE", "player, spectator or director", &arguments->role},
       {"--avatar", "ID", "A player's own avatar (else the server picks one)", &arguments->avatar,
        false, 1, net::kTokenAvatarMax},
       {"--range", "M", "The greatest view range, in metres (250)", &arguments->range_m, false, 1,
        proto::kViewRangeMaxM},
       {"--subject", "TEXT", "Who it is for, such as an account or a game server",
        &arguments->subject},
       {"--for", "DURATION", "How long it is valid, in real time (1h)", &arguments->duration},
       {"--json", "", "Print the result as one JSON object", &arguments->json}},
      [arguments] { return arguments->new_key ? run_new_key(*arguments) : run_mint(*arguments); }};
}

const Registration kToken(describe_token);

}  // namespace
}  // namespace townsfolk::cli
