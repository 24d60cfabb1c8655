//===- ScaleModel.cpp - A model that needs no compiler --------------------===//

#include "ScaleModel.h"

#include "itc/Runtime/Abi.h"
#include "itc/Runtime/Artifact.h"

#include <array>
#include <bit>

using namespace itc;

static constexpr int64_t runFunction = 0;
static constexpr int64_t packFunction = 1;

static void runModel(abi::Call *call) {
  struct Product {
    const float *x;
    float scale;
    float *result;
  };
  int64_t length = call->sizes[0];
  Product product{static_cast<const float *>(call->inputs[0]),
                  *static_cast<const float *>(call->residents[0]),
                  static_cast<float *>(call->reserve(call, length * int64_t(sizeof(float))))};
  if (!product.result)
    return;
  for (int64_t index = 0; index < length; ++index)
    if (product.x[index] < 0) {
      call->fail(call, 0, index, static_cast<int64_t>(product.x[index]));
      return;
    }
  auto multiply = [](void *arguments, int64_t index, int64_t) {
    auto [x, scale, result] = *static_cast<Product *>(arguments);
    result[index] = x[index] * scale;
  };
  call->parallel(call, multiply, &product, length, /*name=*/0, /*work=*/length, /*bytes=*/0);

  auto *y = static_cast<float *>(call->output(call, 0, &length));
  if (!y)
    return;
  for (int64_t index = 0; index < length; ++index)
    y[index] = product.result[index] + *static_cast<const float *>(call->residents[1]);
  call->tap(call, 0, y, 1, &length);
}

static void dispatcher(int64_t function, const void *first, void *second) {
  // Packing adds, and so relies on a zeroed destination.
  if (function == packFunction)
    *static_cast<float *>(second) += *static_cast<const float *>(first);
  else
    runModel(static_cast<abi::Call *>(const_cast<void *>(first)));
}

/// x86-64's `jmp *0(%rip)`, and then the address that it reads.
static Bytes jumpTo(abi::Dispatcher target) {
  Bytes code{std::byte{0xFF}, std::byte{0x25}, {}, {}, {}, {}};
  std::ranges::copy(std::bit_cast<std::array<std::byte, sizeof target>>(target),
                    std::back_inserter(code));
  return code;
}

Program test::scaleProgram() {
  Shape shape{Dim::symbol("n")};
  return {
      .entryPoints = {{"main",
                       {{"x", ElementType::F32, shape}},
                       {{"y", ElementType::F32, shape}},
                       runFunction}},
      .messages = {"x[{0}] is {1}"},
      .images = {{"avx2", {"avx2"}, {{0, packFunction, sizeof(float)}, {1}}, jumpTo(dispatcher)}}};
}

Bytes test::scaleArtifact(const Program &program) {
  std::array constants{encodeConstant(Tensor::floats(std::array{2})),
                       encodeConstant(Tensor::floats(std::array{1}))};
  return formatArtifact(program, constants, R"({"ratio": 1})");
}
