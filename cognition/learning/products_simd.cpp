#include <bit>

#include "cognition/learning/products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cognition/learning/products_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace townsfolk::learning::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
// Eight vectors of up to eight lanes stay in registers, and make one step of the width.
using Floats = hn::CappedTag<float, 8>;
constexpr std::size_t kLanes = hn::MaxLanes(Floats());
constexpr std::size_t kVectors = 8;
constexpr std::size_t kBlock = kLanes * kVectors;

}  // namespace

// NOLINTBEGIN(*-avoid-c-arrays): a vector type loses its attributes as a template's argument.
void multiply_lanes(const SparseRows& left, const float* right, const float* bias,
                    std::size_t width, float* product) {
  const Floats d;
  for (std::size_t first = 0; first < width; first += kBlock) {
    for (std::size_t row = 0; row < left.rows(); ++row) {
      hn::Vec<Floats> sums[kVectors];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kVectors; ++i) {
        sums[i] = bias == nullptr ? hn::Zero(d) : hn::LoadU(d, bias + first + i * kLanes);
      }
      for (const auto [column, value] : left.row(row)) {
        const float* weights = right + column * width + first;
        const auto factor = hn::Set(d, value);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kVectors; ++i) {
          sums[i] = sums[i] + factor * hn::LoadU(d, weights + i * kLanes);
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kVectors; ++i) {
        if (bias != nullptr) sums[i] = hn::IfThenElseZero(sums[i] > hn::Zero(d), sums[i]);
        hn::StoreU(sums[i], d, product + row * width + first + i * kLanes);
      }
    }
  }
}

void add_outer_lanes(const SparseRows& left, const float* right, std::size_t width, float* sum) {
  const Floats d;
  for (std::size_t first = 0; first < width; first += kBlock) {
    for (std::size_t row = 0; row < left.rows(); ++row) {
      hn::Vec<Floats> factors[kVectors];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kVectors; ++i) {
        factors[i] = hn::LoadU(d, right + row * width + first + i * kLanes);
      }
      for (const auto [column, value] : left.row(row)) {
        float* sums = sum + column * width + first;
        const auto factor = hn::Set(d, value);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kVectors; ++i) {
          hn::StoreU(hn::LoadU(d, sums + i * kLanes) + factor * factors[i], d, sums + i * kLanes);
        }
      }
    }
  }
}

void gather_lanes(std::span<const float> dense, std::size_t width, SparseRows& sparse) {
  const Floats d;
  sparse.clear();
  for (; !dense.empty(); dense = dense.subspan(width)) {
    SparseRows::Term* term = sparse.begin_row(width);
    for (std::size_t first = 0; first < width; first += kWidthStep) {
      std::uint64_t zeros = 0;
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < kWidthStep; lane += kLanes) {
        std::uint8_t bits[8];
        hn::StoreMaskBits(d, hn::LoadU(d, dense.data() + first + lane) == hn::Zero(d), bits);
        zeros |= std::uint64_t{bits[0]} << lane;
      }
      for (std::uint64_t rest = ~zeros; rest != 0; rest &= rest - 1) {
        const auto column = static_cast<std::uint32_t>(first + std::countr_zero(rest));
        *term++ = {column, dense[column]};
      }
    }
    sparse.end_row(term);
  }
}
// NOLINTEND(*-avoid-c-arrays)

}  // namespace townsfolk::learning::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace townsfolk::learning {

HWY_EXPORT(multiply_lanes);
HWY_EXPORT(add_outer_lanes);
HWY_EXPORT(gather_lanes);

void multiply_rows(const SparseRows& left, const float* right, const float* bias, std::size_t width,
                   float* product) {
  HWY_DYNAMIC_DISPATCH(multiply_lanes)(left, right, bias, width, product);
}

void add_outer_products(const SparseRows& left, const float* right, std::size_t width, float* sum) {
  HWY_DYNAMIC_DISPATCH(add_outer_lanes)(left, right, width, sum);
}

void gather_terms(std::span<const float> dense, std::size_t width, SparseRows& sparse) {
  HWY_DYNAMIC_DISPATCH(gather_lanes)(dense, width, sparse);
}

}  // namespace townsfolk::learning
#endif
