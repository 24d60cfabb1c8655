//===- Limits.h - The most that ITC takes on ------------------------------===//
//
// Each is far above what models need, and stops a damaged or hostile file early.
// docs/limits.md states them.
//
//===----------------------------------------------------------------------===//

#pragma once

#include <cstdint>

namespace itc::limits {

inline constexpr int64_t rank = 32;
/// In a model, with its subgraphs and after its functions are expanded.
inline constexpr int64_t nodes = 1'000'000;
/// ONNX's own tools read few more levels than this.
inline constexpr int subgraphDepth = 30;
/// Of the JSON in a .pt2, and of its formulas for sizes.
inline constexpr int nesting = 256;
/// The elements of any shape, even if they are never stored.
inline constexpr int64_t elements = int64_t(1) << 48;
inline constexpr int64_t tensorBytes = int64_t(64) << 30;
/// What the compressed entries of one .npz or .pt2 file unpack to.
inline constexpr uint64_t unpackedBytes = uint64_t(16) << 30;
/// The letters in the formula for a size.
inline constexpr int64_t formulaLength = 1 << 16;

} // namespace itc::limits
