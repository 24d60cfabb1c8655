//===- DataSet.cpp - Samples of a model's inputs --------------------------===//

#include "itc/Support/DataSet.h"

#include "itc/Support/Error.h"
#include "itc/Support/NumPy.h"

#include <cmath>

using namespace itc;
namespace fs = std::filesystem;

static bool isTestDataSet(const Path &path) { return fs::exists(path / "input_0.pb"); }

std::vector<Path> itc::listDataFiles(const Path &path) {
  if (!fs::is_directory(path) || isTestDataSet(path))
    return {path};
  std::vector<Path> files;
  // Hidden files are other programs' notes, such as macOS's `._0001.npz`.
  for (const Path &file : fs::directory_iterator(path))
    if ((file.extension() == ".npz" || file.extension() == ".npy" || isTestDataSet(file)) &&
        !file.filename().string().starts_with('.'))
      files.push_back(file);
  if (files.empty())
    fail(path.string(),
         ": expected .npz or .npy files, or test_data_set_N folders, but found none");
  std::ranges::sort(files);
  return files;
}

/// The files follow the inputs' order, whatever names they hold.
static NamedTensors readTestDataSet(const Path &folder, std::span<const TensorSpec> inputs,
                                    TensorFileReader readTensor) {
  auto fileOf = [&](size_t index) { return folder / cat("input_", index, ".pb"); };
  size_t count = 0;
  while (fs::exists(fileOf(count)))
    ++count;
  if (count != inputs.size())
    fail("expected an input_K.pb for each of ", inputs.size(), " inputs, but found ", count);
  NamedTensors arrays;
  for (const TensorSpec &input : inputs)
    arrays.emplace_back(input.name, readTensor(fileOf(arrays.size())));
  return arrays;
}

static NamedTensors readArrays(const Path &path, std::span<const TensorSpec> inputs,
                               TensorFileReader readTensor) {
  if (readTensor && isTestDataSet(path))
    return readTestDataSet(path, inputs, readTensor);
  if (path.extension() != ".npy")
    return readNpz(path);
  if (inputs.size() != 1)
    fail("a .npy file holds one array, but the model has ", inputs.size(),
         " inputs; use a .npz file");
  return {{inputs[0].name, parseNpy(sys::mapFile(path).bytes())}};
}

/// Whether all inputs start with one free axis, which appears nowhere else.
static bool hasBatchAxis(std::span<const TensorSpec> inputs) {
  return std::ranges::all_of(inputs, [&](const TensorSpec &input) {
    return !input.shape.empty() && input.shape[0].name() && input.shape[0] == inputs[0].shape[0] &&
           std::ranges::count(input.shape, input.shape[0]) == 1;
  });
}

DataFile::DataFile(const Path &path, std::span<const TensorSpec> inputs, int64_t batch,
                   TensorFileReader readTensor) {
  inContext(path.string(), [&] {
    std::vector<Tensor> arrays = matchInputs(inputs, readArrays(path, inputs, readTensor));
    const TensorSpec *counted = nullptr;
    for (size_t index = 0; index < inputs.size(); ++index) {
      const TensorSpec &input = inputs[index];
      Column &column = columns.emplace_back(Column{arrays[index]});
      const Extents &shape = column.array.shape();
      int64_t fixed = input.shape.empty() ? 0 : input.shape[0].constant().value_or(0);
      column.extraAxis = shape.size() == input.shape.size() + 1;
      if (column.extraAxis)
        column.rows = 1;
      else if (shape.size() == input.shape.size() && fixed > 0 && shape[0] > fixed &&
               shape[0] % fixed == 0)
        column.rows = fixed;
      else
        continue;
      int64_t samples = shape[0] / column.rows;
      if (samples == 0)
        fail("input '", input.name, "' holds no samples");
      if (counted && samples != count)
        fail("input '", counted->name, "' holds ", count, " samples, but '", input.name, "' holds ",
             samples);
      counted = &input;
      count = samples;
    }
    Extents sizes = bindDimensions(inputs, (*this)[0]);
    if (!counted && batch > 0 && !inputs.empty() && hasBatchAxis(inputs) && sizes[0] > batch) {
      count = (sizes[0] + batch - 1) / batch;
      for (Column &column : columns)
        column.rows = batch;
    }
  });
}

Sample DataFile::operator[](int64_t index) const {
  Sample sample;
  for (const auto &[array, rows, extraAxis] : columns) {
    Tensor part = rows == 0
                      ? array
                      : array.rows(index * rows, std::min(rows, array.shape()[0] - index * rows));
    sample.push_back(extraAxis ? part.reshaped({part.shape().begin() + 1, part.shape().end()})
                               : part);
  }
  return sample;
}

std::vector<Sample> DataFile::samples() const {
  std::vector<Sample> all;
  all.reserve(count);
  for (int64_t index = 0; index < count; ++index)
    all.push_back((*this)[index]);
  return all;
}

Tensor DataFile::stack(std::vector<Tensor> outputs) const {
  bool extraAxis = std::ranges::any_of(columns, &Column::extraAxis);
  if (count == 1 && !extraAxis)
    return outputs.front();
  for (Tensor &output : outputs) {
    Extents shape = output.shape();
    if (extraAxis || shape.empty())
      shape.insert(shape.begin(), 1);
    output = output.reshaped(shape);
  }
  return Tensor::concatenate(outputs);
}

static bool holdsNaN(const Tensor &array) {
  if (!isFloat(array.type()))
    return false;
  return std::ranges::any_of(array.cast(ElementType::F32).values<float>(),
                             [](float value) { return std::isnan(value); });
}

DataSet DataSet::open(const Path &path, Wiring wiring, TensorFileReader readTensor) {
  /// Keeps the file that was read last.
  struct Reader {
    const DataFile &read(const Path &wanted) {
      if (wanted != path)
        file = std::make_unique<DataFile>(wanted, inputs, /*batch=*/1, readTensor);
      path = wanted;
      return *file;
    }

    std::vector<TensorSpec> inputs;
    TensorFileReader readTensor;
    Path path;
    std::unique_ptr<DataFile> file;
  };
  auto shared = std::make_shared<const Wiring>(std::move(wiring));
  auto reader = std::make_shared<Reader>(Reader{shared->givenInputs(), readTensor});

  DataSet data;
  auto add = [&](const Entry &entry) {
    for (const Sample &sample : entry.load().steps)
      if (auto bad = std::ranges::find_if(sample, holdsNaN); bad != sample.end())
        fail(entry.source, ": input '", reader->inputs[bad - sample.begin()].name, "' holds NaN");
    data.entries.push_back(entry);
  };
  for (const Path &file : listDataFiles(path)) {
    int64_t count = reader->read(file).size();
    if (shared->hasState()) {
      add({file.string(), [=] { return Stream{reader->read(file).samples(), shared}; }, count});
      continue;
    }
    for (int64_t index = 0; index < count; ++index)
      add({file.string(), [=] { return Stream{{reader->read(file)[index]}, shared}; }});
  }
  return data;
}

DataSet DataSet::spread(int64_t count) const {
  count = std::min(count, size());
  DataSet chosen;
  for (int64_t index = 0; index < count; ++index)
    chosen.entries.push_back(entries[index * size() / count]);
  return chosen;
}

void DataSet::forEach(const std::function<void(int64_t, const Stream &)> &body) const {
  for (int64_t index = 0; index < size(); ++index) {
    Stream stream = entries[index].load();
    inContext(entries[index].source, [&] { body(index, stream); });
  }
}
