//===- Coders.h - The two ways to store a constant's elements -------------===//
//
// Neither stores the type or the shape: decoding fills a tensor that has them.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "ByteStream.h"

namespace itc {

/// Codes an int8 matrix that is not empty in little more than its entropy.
void encodeIntegers(ByteWriter &out, const Tensor &matrix);
void decodeIntegers(ByteReader &in, const Tensor &matrix);

/// Codes any tensor, by compressing each byte of the elements on its own.
void encodePlanes(ByteWriter &out, const Tensor &tensor);
void decodePlanes(ByteReader &in, const Tensor &tensor);

} // namespace itc
