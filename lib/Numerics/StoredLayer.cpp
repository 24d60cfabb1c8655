//===- StoredLayer.cpp - A layer as an artifact holds it ------------------===//

#include "itc/Numerics/StoredLayer.h"

#include <Eigen/Core>

using namespace itc;

/// A row-major tensor, as Eigen's matrix with a column for each of its rows.
static Eigen::Map<Eigen::MatrixXf> transposeOf(const Tensor &tensor) {
  int64_t rows = tensor.shape().front();
  return {tensor.values<float>().data(), tensor.size() / rows, rows};
}

Tensor StoredLayer::effectiveWeight(bool isEmbedding) const {
  Tensor floats = weight.cast(ElementType::F32);
  Tensor result = Tensor::fromBytes(ElementType::F32, weight.shape(), floats.bytes());
  Eigen::Map<Eigen::MatrixXf> values = transposeOf(result);
  if (scales)
    values.array().rowwise() *= transposeOf(*scales).row(0).array();
  if (gains) {
    int64_t channels = weight.shape().back(), groupRows = values.cols() * channels / gains->size();
    for (int64_t row = 0; row < values.cols(); ++row)
      values.col(row).reshaped(channels, Eigen::AutoSize).array().colwise() *=
          Eigen::Map<Eigen::ArrayXf>(&gains->values<float>()[row / groupRows * channels], channels);
  }
  if (isEmbedding && bias)
    values.colwise() += transposeOf(*bias).row(0).transpose();
  if (basis)
    values.noalias() += transposeOf(*basis) * transposeOf(coefficients->cast(ElementType::F32));
  return result;
}
