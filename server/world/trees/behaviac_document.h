#pragma once

#include <filesystem>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "cognition/behaviour/definition.h"
#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {

// An XML file whose elements know where they were written.
class XmlDocument {
 public:
  XmlDocument(std::string bytes, std::string file, Diagnostics& found);

  // The root element. Null, after an error was reported, if the file is not XML.
  pugi::xml_node top() const { return parsed_ ? document_.document_element() : pugi::xml_node(); }
  behaviour::Where where(pugi::xml_node element) const;
  void error(pugi::xml_node element, std::string message) const;

 private:
  static constexpr std::size_t kLandmarkBytes = 256;

  Position position_at(std::ptrdiff_t offset) const;

  std::string text_;
  std::string file_;
  Diagnostics* found_;
  // The position of every kLandmarkBytes'th byte, so that a long line is not counted again.
  std::vector<Position> landmarks_;
  pugi::xml_document document_;
  bool parsed_ = false;
};

// Returns the error message for a name that the YAML form would refuse.
std::string bad_name_message(std::string_view name);

}  // namespace townsfolk::world
