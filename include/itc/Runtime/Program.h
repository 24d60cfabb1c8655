//===- Program.h - A compiled model, apart from its constants' values -----===//

#pragma once

#include "itc/Support/Signature.h"

namespace itc {

struct EntryPoint {
  std::string name;
  std::vector<TensorSpec> inputs;
  /// For display only: the code computes the real shapes, and a stored program
  /// keeps an expression as a symbol with its text for a name.
  std::vector<TensorSpec> outputs;
  /// The number to give the dispatcher, in every image.
  int64_t function = 0;
  /// Set if the first input's first axis is a batch whose samples are independent: it is the
  /// first axis of all outputs, and of the inputs that have it. The code then asks for all outputs,
  /// in order, before any work. A part of a batch needs so many elements of that input to run well.
  std::optional<int64_t> partElements;
};

/// Memory that the code reads for as long as the model is loaded.
struct Resident {
  /// The index of the constant that it is made from.
  int64_t constant = 0;
  /// The function that lays the constant out. Without one it is used as it is.
  std::optional<int64_t> pack;
  /// The size of the packed form.
  int64_t bytes = 0;

  bool operator==(const Resident &) const = default;
};

/// The model's code for one instruction set.
struct Image {
  std::string target;
  /// What the processor needs, by the names of `sys::hasCpuFeature`.
  std::vector<std::string> features;
  std::vector<Resident> residents;
  Bytes code;
};

struct Program {
  std::vector<EntryPoint> entryPoints;
  /// The texts of the failures that the code can report, and the names of its kernels.
  std::vector<std::string> messages;
  /// The fastest first.
  std::vector<Image> images;
};

} // namespace itc
