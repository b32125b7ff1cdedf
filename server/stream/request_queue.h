#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace townsfolk::v1 {
class Request;
}

namespace townsfolk::stream {

inline constexpr std::size_t kRequestsUnansweredMax = 16;

// One client's requests, from when they come until their answers go. They wait here as requests,
// which are small, for as long as the client has no budget for answers, which may be large.
class RequestQueue {
 public:
  using Request = std::shared_ptr<const v1::Request>;

  // False if there are too many.
  bool add(Request request) {
    waiting_.push_back(std::move(request));
    return ++unanswered_ <= kRequestsUnansweredMax;
  }
  bool has_waiting() const { return !waiting_.empty(); }
  Request take_next() {
    Request next = std::move(waiting_.front());
    waiting_.erase(waiting_.begin());
    return next;
  }

  void add_answer(std::string_view framed) {
    --unanswered_;
    answers_ += framed;
  }
  bool has_answers() const { return !answers_.empty(); }
  std::string take_answers() { return std::exchange(answers_, {}); }

 private:
  std::size_t unanswered_ = 0;
  std::vector<Request> waiting_;
  std::string answers_;
};

}  // namespace townsfolk::stream
