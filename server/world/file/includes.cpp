#include "server/world/file/includes.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/file_scope.h"

namespace townsfolk::world {
namespace {

constexpr std::size_t kIncludedFilesMax = 1000;
constexpr std::size_t kIncludeDepthMax = 16;
constexpr std::size_t kIncludedBytesMax = 64 << 20;

void set_source(YamlNode& node, int source) {
  node.at.source = node.key_at.source = source;
  for (YamlNode& item : node.items) set_source(item, source);
}

// The lists and maps in these maps are joined. In any other map, a key is a name or a setting.
bool holds_sections(std::string_view path) {
  return path.empty() || path == ".calendar" || path == ".calendar.weather" || path == ".minds" ||
         path == ".director";
}

class IncludeMerger {
 public:
  IncludeMerger(YamlNode& root, const YamlReader& read) : root_(root), read_(read) {}

  // `top` is the top map of that file. The world file's own keys are in `root_` already.
  void follow(const std::filesystem::path& file, YamlNode& top) {
    const auto found = std::ranges::find(top.items, "include", &YamlNode::key);
    const YamlNode listed = found == top.items.end() ? YamlNode{} : *found;
    if (found != top.items.end()) top.items.erase(found);
    if (&top != &root_) merge(root_, top, "");
    chain_.push_back(base::FileScope::identity(file));
    seen_.insert(chain_.back());
    for (const YamlNode& item : YamlReader::one_or_more(&listed)) {
      if (const auto path = read_.path(&item)) include(*path, item.at);
    }
    chain_.pop_back();
  }

  Included included;

 private:
  void include(const std::filesystem::path& path, Position at) {
    if (base::FileScope::is_file(path)) return include_file(path, at);
    // A save holds no empty folder.
    if (std::error_code ignored; !base::FileScope::reads_copies() && !is_directory(path, ignored)) {
      read_.error(at, fmt::format("there is no file or folder {}; give its path from this file's "
                                  "folder",
                                  quote(path.string())));
      return;
    }
    included.folders.push_back(path);
    const std::vector<std::filesystem::path> files = includable_files_in(path);
    if (files.empty()) {
      read_.warning(at, fmt::format("the folder {} has no .yaml, .yml or .json file; add one, or "
                                    "name the folder that has them",
                                    quote(path.string())));
    }
    for (const std::filesystem::path& file : files) {
      if (!seen_.contains(base::FileScope::identity(file))) include_file(file, at);
    }
  }

  void report_circle(const std::filesystem::path& again, Position at) const {
    std::string names;
    for (auto file = std::ranges::find(chain_, again); file != chain_.end(); ++file) {
      names += quote(file->filename().string()) + " includes ";
    }
    read_.error(at, fmt::format("these files include each other in a circle: {}{}; remove one "
                                "'include'",
                                names, quote(again.filename().string())));
  }

  void include_file(const std::filesystem::path& file, Position at) {
    const std::filesystem::path identity = base::FileScope::identity(file);
    if (std::ranges::count(chain_, identity) > 0) return report_circle(identity, at);
    if (seen_.contains(identity)) return;
    if (included.files.size() == kIncludedFilesMax || chain_.size() > kIncludeDepthMax ||
        bytes_ > kIncludedBytesMax) {
      read_.error(at, fmt::format("a world includes at most {} files, of {} MiB together, and {} "
                                  "deep; join some",
                                  kIncludedFilesMax, kIncludedBytesMax >> 20, kIncludeDepthMax));
      return;
    }
    included.files.push_back(file);
    Diagnostics& found = read_.diagnostics();
    std::optional<std::string> text = read_text_file(file, found);
    if (!text) return;
    bytes_ += text->size();
    std::optional<YamlNode> top = parse_yaml(*std::move(text), file.string(), found);
    if (!top || top->is_null()) return;
    set_source(*top, found.add_source(file.string()));
    if (top->is_map()) return follow(file, *top);
    read_.error(top->at,
                "an included file has the keys of a world; put this under one, such as 'people'");
  }

  void merge(YamlNode& into, YamlNode& from, const std::string& path) const {
    absl::flat_hash_map<std::string, std::size_t> indexes;
    for (const YamlNode& item : into.items) indexes.emplace(item.key, indexes.size());
    for (YamlNode& item : from.items) {
      if (const auto index = indexes.find(item.key); index != indexes.end()) {
        join(into.items[index->second], item, path);
      } else {
        into.items.push_back(std::move(item));
      }
    }
  }

  void join(YamlNode& first, YamlNode& second, const std::string& path) const {
    const bool may_join = holds_sections(path);
    if (may_join && first.is_null()) {
      first = std::move(second);
    } else if (may_join && first.is_list() && second.is_list()) {
      std::ranges::move(second.items, std::back_inserter(first.items));
    } else if (may_join && first.is_map() && second.is_map()) {
      merge(first, second, path + "." + second.key);
    } else if (!(may_join && second.is_null()) &&
               !(path.empty() && second.key == "format" && second.text == first.text)) {
      read_.error(second.key_at,
                  fmt::format("{} is also given on {}; keep one of them", quote(second.key),
                              read_.line_of(first.key_at, second.key_at)));
    }
  }

  YamlNode& root_;
  const YamlReader& read_;
  // The files that are being included, the outermost first.
  std::vector<std::filesystem::path> chain_;
  std::set<std::filesystem::path> seen_;
  std::size_t bytes_ = 0;
};

}  // namespace

Included merge_includes(YamlNode& root, const YamlReader& read) {
  IncludeMerger merger(root, read);
  merger.follow(read.file(), root);
  return std::move(merger.included);
}

std::vector<std::filesystem::path> includable_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files = base::FileScope::files_in(folder);
  std::erase_if(files, [](const std::filesystem::path& file) {
    const std::string name = absl::AsciiStrToLower(file.filename().string());
    const std::string stem = name.substr(0, name.rfind('.'));
    const bool is_yaml =
        name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json");
    return !is_yaml || name.starts_with('.') || stem.ends_with(".test") ||
           stem.ends_with(".schema") || !base::FileScope::is_file(file);
  });
  std::ranges::sort(files);
  return files;
}

}  // namespace townsfolk::world
