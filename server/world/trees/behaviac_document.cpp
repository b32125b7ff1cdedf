#include "server/world/trees/behaviac_document.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/file_scope.h"
#include "base/text.h"
#include "server/world/yaml/yaml_reader.h"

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

// The offset of the first reference such as &#0; to a number that is no character. pugixml would
// cut the text there, or write bytes that are not UTF-8.
std::optional<std::size_t> find_bad_character_reference(std::string_view text) {
  for (std::size_t at = text.find("&#"); at != text.npos; at = text.find("&#", at + 1)) {
    const bool is_hex = text.substr(at + 2).starts_with('x');
    const std::string_view digits = text.substr(at + (is_hex ? 3 : 2));
    std::uint32_t code = 0;
    const char* const end =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 10).ptr;
    if (end == digits.data() || !digits.substr(end - digits.data()).starts_with(';')) continue;
    if (code == 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return at;
  }
  return std::nullopt;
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
  // A saved world must open, although the release that saved it may not have checked this.
  if (const auto bad = find_bad_character_reference(text_);
      bad && !base::FileScope::reads_copies()) {
    found.error(file_, position_at(static_cast<std::ptrdiff_t>(*bad)),
                "this number is not that of a character; remove it, or write the character itself");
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
