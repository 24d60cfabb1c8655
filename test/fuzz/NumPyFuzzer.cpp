//===- NumPyFuzzer.cpp - .npy and .npz files ------------------------------===//

#include "Fuzzing.h"
#include "itc/Support/NumPy.h"

using namespace itc;

/// Reads every element, as a model would.
static void use(const Tensor &array) {
  array.cast(ElementType::F64);
  if (!std::ranges::equal(parseNpy(formatNpy(array)).bytes(), array.bytes()))
    std::abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  ByteSpan bytes = std::as_bytes(std::span(data, size));
  fuzz::mayRefuse([&] {
    if (size == 0 || data[0] != 'P') {
      use(parseNpy(bytes));
      return;
    }
    for (const auto &[name, array] : readNpz(fuzz::fileOf(bytes)))
      use(array);
  });
  return 0;
}
