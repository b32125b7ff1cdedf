#include "tools/cli/output/test_output.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/text.h"
#include "tools/cli/output/explanation_output.h"
#include "tools/cli/output/plain_text.h"

namespace townsfolk::cli {
namespace {

std::string located_message(const world::Diagnostic& line) {
  return plain_line(
      fmt::format("{}:{}:{}: {}", line.file, line.at.line, line.at.column, line.message));
}

std::string failures_text(const TestResult& result) {
  std::string text;
  for (const scenario::Failure& failure : result.failures) {
    text += located_message(failure.line) + '\n';
    if (!failure.explanation) continue;
    text += '\n';
    for (const std::string& line : explanation_lines(*failure.explanation)) {
      text += (line.empty() ? "" : "    ") + line + '\n';
    }
    text += '\n';
  }
  return text;
}

Json failure_json(const scenario::Failure& failure) {
  Json result = diagnostics_json({&failure.line, 1}).front();
  if (failure.moment) {
    result["day"] = failure.moment->day();
    result["time"] = schedule::format_time_of_day(failure.moment->time_s());
  }
  if (failure.explanation) {
    result["npc"] = failure.explanation->npc_id();
    result["explain"] = explanation_json(*failure.explanation);
  }
  return result;
}

// XML cannot hold U+FFFE, U+FFFF, or the bytes of a path that is not UTF-8.
std::string xml_safe(std::string text) {
  if (!base::is_utf8(text)) {
    std::ranges::replace_if(text, [](unsigned char byte) { return byte >= 0x80; }, '?');
  }
  return absl::StrReplaceAll(text, {{"\xEF\xBF\xBE", "?"}, {"\xEF\xBF\xBF", "?"}});
}

void set_text(pugi::xml_node node, const char* attribute, const std::string& text) {
  node.append_attribute(attribute) = xml_safe(plain_line(text)).c_str();
}

void add_one(pugi::xml_node suite, const char* counter) {
  for (const pugi::xml_node node : {suite, suite.parent()}) {
    node.attribute(counter) = node.attribute(counter).as_uint() + 1;
  }
}

pugi::xml_node add_counted(pugi::xml_node parent, const char* element) {
  pugi::xml_node node = parent.append_child(element);
  for (const char* counter : {"tests", "failures", "errors"}) node.append_attribute(counter) = 0;
  return node;
}

// Each file is one suite.
pugi::xml_node add_test_case(pugi::xml_node root, const TestResult& result) {
  const std::string file = xml_safe(plain_line(result.file));
  pugi::xml_node suite = root.find_child_by_attribute("name", file.c_str());
  if (suite.empty()) {
    suite = add_counted(root, "testsuite");
    set_text(suite, "name", file);
  }
  add_one(suite, "tests");
  pugi::xml_node test = suite.append_child("testcase");
  set_text(test, "name", result.name);
  set_text(test, "classname", file);
  set_text(test, "file", file);
  test.append_attribute("line") = result.line;
  set_text(test, "time", fmt::format("{:.3f}", result.wall_s));
  return test;
}

void add_problem(pugi::xml_node test, const char* element, const std::string& message,
                 const std::string& details) {
  pugi::xml_node problem = test.append_child(element);
  set_text(problem, "message", message);
  problem.text() = xml_safe(details).c_str();
}

}  // namespace

std::string test_text(const TestResult& result) {
  return fmt::format("{}  {} ({:.1f} s)\n{}", result.failures.empty() ? "ok  " : "FAIL",
                     plain_line(result.name), result.wall_s, failures_text(result));
}

Json test_json(const TestResult& result) {
  Json failures = Json::array();
  for (const scenario::Failure& each : result.failures) failures.push_back(failure_json(each));
  return {{"name", result.name},    {"file", result.file},      {"line", result.line},
          {"ok", failures.empty()}, {"seconds", result.wall_s}, {"failures", failures}};
}

void write_junit(std::span<const TestResult> results, const world::Diagnostics& found,
                 std::ostream& out) {
  pugi::xml_document document;
  const pugi::xml_node root = add_counted(document.root(), "testsuites");
  for (const TestResult& result : results) {
    const pugi::xml_node test = add_test_case(root, result);
    if (result.failures.empty()) continue;
    add_problem(test, "failure", result.failures.front().line.message, failures_text(result));
    add_one(test.parent(), "failures");
  }
  for (const world::Diagnostic& error : found.errors()) {
    const std::string name = fmt::format("line {}, column {}", error.at.line, error.at.column);
    const pugi::xml_node test = add_test_case(root, {error.file, error.at.line, name});
    add_problem(test, "error", error.message, located_message(error));
    add_one(test.parent(), "errors");
  }
  document.save(out, "  ");
}

}  // namespace townsfolk::cli
