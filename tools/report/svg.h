#pragma once

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <array>
#include <glm/vec2.hpp>
#include <string>
#include <string_view>

namespace townsfolk::report {

// Colours that can be told apart on white, used in turn.
inline std::string_view svg_colour(std::size_t index) {
  constexpr std::array<std::string_view, 8> kColours = {"#1f6fb2", "#c2185b", "#1b8a5a", "#8e44ad",
                                                        "#7a7a00", "#00838f", "#5d4037", "#37474f"};
  return kColours.at(index % kColours.size());
}

inline std::string svg_text(glm::vec2 at, const std::string& text,
                            std::string_view attributes = "") {
  return fmt::format("<text x='{:.0f}' y='{:.0f}' {}>{}</text>\n", at.x, at.y, attributes,
                     absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}}));
}

}  // namespace townsfolk::report
