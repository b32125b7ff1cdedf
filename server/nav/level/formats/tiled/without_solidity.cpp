#include <sstream>

#include "server/nav/level/formats/flat/names.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/tiled/tiled.h"

namespace townsfolk::nav {

std::optional<std::string> tiled_map_without_solidity(std::string_view text) {
  pugi::xml_document document;
  if (!tiled::load_document(text, document).ok()) return std::nullopt;
  const pugi::xml_node map = document.child("map");
  std::vector<pugi::xml_node> unwanted;
  for (const pugi::xpath_node found : map.select_nodes(".//property")) {
    const pugi::xml_node property = found.node();
    const flat::Properties one{{property.attribute("name").value(),
                                property.attribute("value").as_string(property.text().get())}};
    if (flat::solidity_of(one)) unwanted.push_back(property);
  }
  for (const pugi::xpath_node found : map.select_nodes("tileset/tile/objectgroup[object]")) {
    unwanted.push_back(found.node());
  }
  if (unwanted.empty()) return std::nullopt;
  // Each is removed before any element that holds it.
  std::ranges::reverse(
      unwanted.begin(),
      std::ranges::find(unwanted, std::string_view("objectgroup"), &pugi::xml_node::name));
  for (const pugi::xml_node node : unwanted) node.parent().remove_child(node);
  std::ostringstream stream;
  document.save(stream);
  return std::move(stream).str();
}

}  // namespace townsfolk::nav
