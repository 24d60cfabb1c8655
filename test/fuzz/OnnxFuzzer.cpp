//===- OnnxFuzzer.cpp - Importing ONNX ------------------------------------===//
//
// Most changes of bytes leave no model at all, so most mutations here change a parsed one.
//
//===----------------------------------------------------------------------===//

#include "Fuzzing.h"
#include "itc/Frontend/Import.h"

#include <onnx/onnx-ml.pb.h>
#include <random>

using namespace itc;

namespace {
/// Collects each change that a model allows, and then makes one.
class Mutator {
public:
  explicit Mutator(unsigned seed) : random(seed) {}

  void mutate(onnx::ModelProto &model) {
    changes = {};
    for (auto &opset : *model.mutable_opset_import())
      changes.emplace_back([&] { opset.set_version(7 + below(21)); });
    visit(*model.mutable_graph());
    if (!changes.empty())
      changes[below(changes.size())]();
  }

private:
  int below(size_t limit) { return static_cast<int>(random() % limit); }
  int64_t number() { return fuzz::awkwardNumbers[below(fuzz::awkwardNumbers.size())]; }

  void visitList(auto &list) {
    if (list.empty())
      return;
    changes.emplace_back([&] { list.RemoveLast(); });
    changes.emplace_back([&] { list.SwapElements(below(list.size()), list.size() - 1); });
    changes.emplace_back([&] {
      auto copy = list[below(list.size())];
      *list.Add() = copy;
    });
  }

  void visitNumbers(auto &list) {
    visitList(list);
    for (auto &item : list)
      changes.emplace_back([&] { item = number(); });
  }

  void visit(onnx::TensorProto &tensor) {
    visitNumbers(*tensor.mutable_dims());
    visitNumbers(*tensor.mutable_int64_data());
    changes.emplace_back([&] { tensor.set_data_type(below(17)); });
    // A tensor of other elements, in a shape that they fill.
    changes.emplace_back([&] {
      tensor.clear_raw_data();
      tensor.clear_dims();
      tensor.clear_int64_data();
      tensor.clear_float_data();
      tensor.add_dims(below(5));
      for (int64_t index = 0; index < tensor.dims(0); ++index) {
        tensor.add_int64_data(number());
        tensor.add_float_data(static_cast<float>(number()));
      }
    });
    size_t words =
        tensor.data_type() == onnx::TensorProto::INT64 ? tensor.raw_data().size() / 8 : 0;
    for (size_t word = 0; word < std::min<size_t>(words, 8); ++word)
      changes.emplace_back([&, word] {
        int64_t value = number();
        std::memcpy(tensor.mutable_raw_data()->data() + 8 * word, &value, sizeof value);
      });
  }

  void visit(onnx::NodeProto &node) {
    visitList(*node.mutable_input());
    visitList(*node.mutable_output());
    visitList(*node.mutable_attribute());
    for (std::string &input : *node.mutable_input())
      changes.emplace_back([&] { input.clear(); });
    for (auto &attribute : *node.mutable_attribute()) {
      visitNumbers(*attribute.mutable_ints());
      visitNumbers(*attribute.mutable_floats());
      visitList(*attribute.mutable_strings());
      if (attribute.has_i())
        changes.emplace_back([&] { attribute.set_i(number()); });
      if (attribute.has_t())
        visit(*attribute.mutable_t());
      if (attribute.has_g())
        visit(*attribute.mutable_g());
    }
  }

  void visit(onnx::GraphProto &graph) {
    for (auto &input : *graph.mutable_input()) {
      auto &type = *input.mutable_type()->mutable_tensor_type();
      changes.emplace_back([&] { type.set_elem_type(below(17)); });
      visitList(*type.mutable_shape()->mutable_dim());
      for (auto &dim : *type.mutable_shape()->mutable_dim()) {
        changes.emplace_back([&] { dim.set_dim_value(number()); });
        changes.emplace_back([&] { dim.set_dim_param(cat("n", below(3))); });
      }
    }
    visitList(*graph.mutable_output());
    for (auto &tensor : *graph.mutable_initializer())
      visit(tensor);
    for (auto &node : *graph.mutable_node())
      visit(node);
  }

  std::minstd_rand random;
  std::vector<std::function<void()>> changes;
};
} // namespace

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  onnx::ModelProto model;
  if (seed % 4 == 0 || !model.ParseFromArray(data, static_cast<int>(size)))
    return LLVMFuzzerMutate(data, size, most);
  Mutator(seed).mutate(model);
  return model.SerializeToArray(data, static_cast<int>(most)) ? model.ByteSizeLong() : size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  fuzz::mayRefuse(
      [&] { importModel(context, fuzz::fileOf(std::as_bytes(std::span(data, size)))); });
  return 0;
}
