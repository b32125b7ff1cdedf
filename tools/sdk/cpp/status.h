#pragma once

#include <ostream>
#include <string>
#include <utility>

namespace townsfolk::client {

// Success, or the reason why a connection has ended.
class [[nodiscard]] Status {
 public:
  Status() = default;
  explicit Status(std::string failure) : message_(std::move(failure)) {}

  bool ok() const { return message_.empty(); }
  const std::string& message() const { return message_; }

  friend std::ostream& operator<<(std::ostream& out, const Status& status) {
    return out << (status.ok() ? "OK" : status.message_);
  }

 private:
  std::string message_;
};

}  // namespace townsfolk::client
