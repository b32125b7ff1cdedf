#pragma once

#include <stdexcept>

namespace townsfolk::cluster {

// JetStream did not answer, or refused for now. A write may or may not have been made.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An error that another attempt will not fix. Its text is for the operator.
class ClusterError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace townsfolk::cluster
