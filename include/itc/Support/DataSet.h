//===- DataSet.h - Samples of a model's inputs ----------------------------===//

#pragma once

#include "itc/Support/Stream.h"
#include "itc/Support/System.h"

#include <functional>

namespace itc {

/// Reads one `input_K.pb`. ONNX's front end has such a function, which needs protobuf.
using TensorFileReader = Tensor (*)(const Path &);

/// The files that a DATA path names: itself, or a folder's in name order. One of ONNX's
/// `test_data_set_N` folders counts as a file.
std::vector<Path> listDataFiles(const Path &path);

/// The samples in one such file, checked against a model's inputs.
class DataFile {
public:
  /// Where every input starts with the same free axis, a positive `batch` splits
  /// that axis into samples of at most so many rows.
  DataFile(const Path &path, std::span<const TensorSpec> inputs, int64_t batch,
           TensorFileReader readTensor = nullptr);

  int64_t size() const { return count; }
  Sample operator[](int64_t index) const;
  /// All of the samples, which are the steps of a stream if the model has state.
  std::vector<Sample> samples() const;

  /// Joins one output of all the samples in the way that the inputs were joined.
  Tensor stack(std::vector<Tensor> outputs) const;

private:
  struct Column {
    Tensor array;
    /// The rows of `array` in a sample, or 0 if all samples share it.
    int64_t rows = 0;
    /// Whether the first axis is not one of the input's own.
    bool extraAxis = false;
  };

  std::vector<Column> columns;
  int64_t count = 1;
};

/// Samples that are read when they are needed, so that memory does not grow with
/// their number.
struct DataSet {
  /// Reads DATA once to check it. NaN is refused. With state, each file is one entry.
  static DataSet open(const Path &path, Wiring wiring, TensorFileReader readTensor = nullptr);

  struct Entry {
    /// Where the sample is from, for messages.
    std::string source;
    std::function<Stream()> load;
    int64_t calls = 1;
  };
  std::vector<Entry> entries;

  int64_t size() const { return std::ssize(entries); }
  /// At most `count` samples, evenly spread.
  DataSet spread(int64_t count) const;
  /// Calls `body` with each sample, and names its source in any failure.
  void forEach(const std::function<void(int64_t, const Stream &)> &body) const;
};

} // namespace itc
