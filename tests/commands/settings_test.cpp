// `serve` takes each setting from a flag, a variable or a file.
#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstdlib>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/files.h"
#include "tools/bench/processes/process.h"

namespace townsfolk {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Settings : public testing::Test {
 protected:
  using Variables = std::map<std::string, std::string>;

  // The file is the --config, unless it is empty.
  std::unique_ptr<bench::Process> start(const std::string& file, const Variables& variables,
                                        std::vector<std::string> flags) {
    flags.insert(flags.begin(), "serve");
    if (!file.empty()) flags.insert(flags.end(), {"--config", folder.write("serve.yaml", file)});
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    auto process = std::make_unique<bench::Process>(flags);
    for (const auto& [name, value] : variables) unsetenv(name.c_str());
    return process;
  }

  // Returns all that the program printed, with the folder left out.
  std::string outcome(int status, const std::string& file, const Variables& variables = {},
                      const std::vector<std::string>& flags = {"--show-settings"}) {
    const auto process = start(file, variables, flags);
    EXPECT_EQ(process->wait(60).status, status) << process->errors();
    std::string text = process->output() + process->errors();
    const std::string path = folder.path().string();
    for (auto at = text.find(path); at != text.npos; at = text.find(path)) {
      text.replace(at, path.size(), "DIR");
    }
    return text;
  }

  // Each entry has the form "level message".
  static std::vector<std::string> entries_of(const std::string& log) {
    std::vector<std::string> entries;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
      const auto entry = nlohmann::json::parse(line);
      EXPECT_THAT(entry.at("time").get<std::string>(), testing::MatchesRegex("[-0-9]+T[-+:.0-9]+"));
      entries.push_back(entry.at("level").get<std::string>() + " " +
                        entry.at("message").get<std::string>());
    }
    return entries;
  }

  test::ScratchFolder folder;
};

TEST_F(Settings, AFlagBeatsAVariableWhichBeatsTheFile) {
  EXPECT_EQ(outcome(0, "npcs: 1\nseed: 1\nthreads: 1\nwatch: yes\n",
                    {{"TOWNSFOLK_NPCS", "2"}, {"TOWNSFOLK_SEED", "2"}},
                    {"--npcs", "3", "--watch=false", "--show-settings"}),
            "npcs: '3'  # --npcs\n"
            "seed: '2'  # TOWNSFOLK_SEED\n"
            "threads: '1'  # DIR/serve.yaml:3:10\n"
            "watch: 'false'  # --watch\n");
}

TEST_F(Settings, EachOptionInTheHelpIsAKeyAndAVariable) {
  std::istringstream help(outcome(0, "", {}, {"--help"}));
  std::string file;
  Variables variables;
  for (std::string line; std::getline(help, line);) {
    if (!line.starts_with("  --")) continue;
    std::string name = line.substr(4, line.find(' ', 4) - 4);
    if (name == "config" || name == "show-settings") continue;
    const char* const value = name == "store-limit" ? "10" : "1";
    file += name + ": " + value + '\n';
    for (char& letter : name) letter = letter == '-' ? '_' : std::toupper(letter);
    variables["TOWNSFOLK_" + name] = value;
  }
  ASSERT_GT(variables.size(), 15);
  EXPECT_EQ(std::ranges::count(outcome(0, file), '#'), variables.size());
  EXPECT_EQ(std::ranges::count(outcome(0, "", variables), '#'), variables.size());
}

TEST_F(Settings, PathsAreRelativeToTheFileAndListsAreLists) {
  EXPECT_THAT(outcome(0,
                      "\xEF\xBB\xBFworld: 镇\r\nkey_file: /etc/keys\r\n"
                      "allow-origin: [https://a.example, https://b.example]\r\n"),
              AllOf(HasSubstr("world: 'DIR/镇'"), HasSubstr("key_file: '/etc/keys'"),
                    HasSubstr("allow_origin: 'https://a.example,https://b.example'")));
  EXPECT_EQ(outcome(0, "# nothing yet\n"), "");
}

TEST_F(Settings, AMistakeNamesWhereItWasWritten) {
  const std::map<std::string, std::string> mistakes = {
      {"lisen: x", "DIR/serve.yaml:1:1: there is no setting 'lisen'; did you mean 'listen'?"},
      {"npcs: many", "DIR/serve.yaml:1:7: 'many' is not a whole number"},
      {"open: maybe", "'maybe' is neither true nor false"},
      {"world: 'w\nkey_file: keys\n", "DIR/serve.yaml:1:8: this quote is never closed"},
      {"key_file:", "'key_file' has no value"},
      {"tls-key: a\ntls_key: b", "2:1: 'tls_key' is given twice"},
      {"threads: [1, 2]", "'threads' is a list"},
      {"listen=127.0.0.1:1", "settings are lines such as"},
      {"format: 2\nfuture: 1", "use a newer Townsfolk"},
      {"world: w\nlisten: nowhere", "townsfolk: DIR/serve.yaml:2:9: "},
      {"seed: 1", "WORLD is required"}};
  for (const auto& [file, words] : mistakes)
    EXPECT_THAT(outcome(2, file, {}, {}), HasSubstr(words));
  EXPECT_THAT(outcome(2, "", {{"TOWNSFOLK_THREADS", "0"}}), HasSubstr("TOWNSFOLK_THREADS: '0' is"));
  EXPECT_THAT(outcome(2, "", {{"TOWNSFOLK_KEY_FILE", ""}}), HasSubstr("is set but empty"));
  EXPECT_THAT(outcome(2, "", {{"TOWNSFOLK_CONFIG", "absent.yaml"}}), HasSubstr("absent.yaml"));
}

TEST_F(Settings, AServerRunsFromAFileAloneAndLogsOnlyJson) {
  folder.write("world.yaml", R"({name: "a \"b\" \\ 镇", map: {size: [9, 9]}})");
  const auto file = folder.write(
      "serve.yaml", "world: .\nlisten: 127.0.0.1:0\nhttp: 127.0.0.1:0\nlog_format: json");
  const auto server = start("", {{"TOWNSFOLK_CONFIG", file}, {"TOWNSFOLK_LISEN", "secret"}}, {});
  bench::wait_until(
      [&] { return server->has_ended() || server->errors().find("ready:") != std::string::npos; },
      60);
  server->signal(SIGTERM);
  EXPECT_EQ(server->wait(60).status, 0);
  EXPECT_THAT(entries_of(server->errors()),
              testing::IsSupersetOf(
                  {testing::StartsWith(R"(info ready: a "b" \ 镇 has)"),
                   testing::StartsWith("warning the variable 'TOWNSFOLK_LISEN' is no setting")}));
  EXPECT_THAT(server->errors(), testing::Not(HasSubstr("secret")));
}

TEST_F(Settings, AFailureToStartIsJsonTooWhateverBytesItQuotes) {
  const std::vector<std::string> entries = entries_of(outcome(
      1, "listen: 127.0.0.1:0\nhttp: 127.0.0.1:0\nlog_format: json", {}, {"absent\xFF.yaml"}));
  EXPECT_THAT(entries, testing::Contains(testing::StartsWith("error absent\uFFFD.yaml")));
  EXPECT_THAT(entries.back(), testing::StartsWith("error nothing was started"));
}

}  // namespace
}  // namespace townsfolk
