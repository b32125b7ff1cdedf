#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace townsfolk::cluster {

// Builds NATS subjects. Every subject of a cluster begins with the cluster's name.
class Subjects {
 public:
  explicit Subjects(std::string cluster) : cluster_(std::move(cluster)) {}
  const std::string& cluster() const { return cluster_; }

  // Takes words and numbers: of("log", 3, "*") is "NAME.log.3.*".
  template <typename... Tokens>
  std::string of(const Tokens&... tokens) const {
    std::string subject = cluster_;
    ((subject += '.', subject += text_of(tokens)), ...);
    return subject;
  }

 private:
  static std::string_view text_of(std::string_view word) { return word; }
  static std::string text_of(std::uint64_t number) { return std::to_string(number); }

  std::string cluster_;
};

}  // namespace townsfolk::cluster
