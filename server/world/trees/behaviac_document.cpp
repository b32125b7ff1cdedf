#include "server/world/trees/behaviac_document.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "server/world/yaml_reader.h"

namespace townsfolk::world {
namespace {

Position advanced(Position at, std::string_view text) {
  for (const char byte : text) {
    if (byte == '\n') {
      at = {at.line + 1, 1};
    } else if ((byte & 0xc0) != 0x80) {
      ++at.column;
    }
  }
  return at;
}

}  // namespace

XmlDocument::XmlDocument(std::string bytes, std::string file, Diagnostics& found)
    : file_(std::move(file)), found_(&found) {
  std::optional<std::string> text = decode_file(std::move(bytes), file_, found);
  if (!text) return;
  text_ = *std::move(text);
  Position at;
  for (std::size_t offset = 0; offset <= text_.size(); offset += kLandmarkBytes) {
    landmarks_.push_back(at);
    at = advanced(at, std::string_view(text_).substr(offset, kLandmarkBytes));
  }
  if (!base::is_utf8(text_)) {
    found.error(file_, {}, "this file is not UTF-8 text; export it again, as XML");
    return;
  }
  const pugi::xml_parse_result result =
      document_.load_buffer(text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
  parsed_ = result.status == pugi::status_ok;
  if (parsed_) return;
  found.error(
      file_, position_at(result.offset),
      fmt::format("this is not well-formed XML ({}); export it again", result.description()));
}

Position XmlDocument::position_at(std::ptrdiff_t offset) const {
  const auto within =
      static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(text_)));
  const std::size_t past = within % kLandmarkBytes;
  return advanced(landmarks_[within / kLandmarkBytes],
                  std::string_view(text_).substr(within - past, past));
}

behaviour::Where XmlDocument::where(pugi::xml_node element) const {
  // The offset is that of the name, after the '<'.
  const Position at = position_at(element.offset_debug() - 1);
  return {at.line, at.column};
}

void XmlDocument::error(pugi::xml_node element, std::string message) const {
  found_->error(file_, position_at(element.offset_debug() - 1), std::move(message));
}

std::string bad_name_message(std::string_view name) {
  return fmt::format("{} cannot be a name; give one line, of 1 to {} bytes", quote(name),
                     kNameBytesMax);
}

}  // namespace townsfolk::world
