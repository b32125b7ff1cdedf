#pragma once

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/mark.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "server/world/yaml/yaml_source.h"

namespace townsfolk::world {

inline std::size_t offset_of(const YAML::Mark& mark) { return std::max(mark.pos, 0); }

// Thrown by an event handler. Throwing is the only way to stop yaml-cpp's parser.
struct SyntaxError : std::exception {
  explicit SyntaxError(SourceFault found) : fault(std::move(found)) {}
  SyntaxError(const YAML::Mark& mark, std::string message)
      : fault{offset_of(mark), std::move(message)} {}

  SourceFault fault;
};

// The base of every handler of yaml-cpp's events. At a comma outside brackets the parser would
// start empty documents for ever, so this throws a SyntaxError there.
class YamlEventHandler : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) final {
    if (std::exchange(document_start_, mark.pos) != mark.pos) return;
    throw SyntaxError(mark, "nothing can start with this; remove it, or quote the text");
  }
  void OnDocumentEnd() final {}

 private:
  int document_start_ = -1;
};

}  // namespace townsfolk::world
