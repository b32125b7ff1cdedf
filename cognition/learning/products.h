#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// The network's matrix products. Most of its inputs and activations are zero, and these skip them.
// Every sum runs in one order with no fused arithmetic, so each vector width gives the same bits.
namespace townsfolk::learning {

// Dense matrices are row-major, and their width is a multiple of this.
inline constexpr std::size_t kWidthStep = 64;

// The entries of a matrix that are not zero.
class SparseRows {
 public:
  struct Term {
    std::uint32_t column;
    float value;
  };

  std::size_t rows() const { return starts_.size() - 1; }
  std::span<const Term> row(std::size_t index) const {
    return {terms_.data() + starts_[index], terms_.data() + starts_[index + 1]};
  }

  void clear() { starts_.resize(1); }
  // Returns room for `terms_max` terms. Pass the end of the written terms to end_row().
  Term* begin_row(std::size_t terms_max) {
    if (terms_.size() < starts_.back() + terms_max) terms_.resize(2 * (starts_.back() + terms_max));
    return terms_.data() + starts_.back();
  }
  void end_row(const Term* end) { starts_.push_back(end - terms_.data()); }

 private:
  std::vector<Term> terms_;
  std::vector<std::uint32_t> starts_{0};
};

// product = left * right. With a bias, it is max(0, left * right + bias).
void multiply_rows(const SparseRows& left, const float* right, const float* bias, std::size_t width,
                   float* product);
// sum += transpose(left) * right.
void add_outer_products(const SparseRows& left, const float* right, std::size_t width, float* sum);
void gather_terms(std::span<const float> dense, std::size_t width, SparseRows& sparse);

}  // namespace townsfolk::learning
