//===- Program.h - An exported program, as its archive records it ---------===//

#pragma once

#include "Archive.h"

#include <variant>

namespace itc::frontend::torch {

struct Graph;

/// What a node is given, or gives. Enumerations are integers.
struct Argument {
  /// A tensor, or a number that the graph computes.
  struct Reference {
    std::string name;
  };
  /// A kind of value that ITC has no use for, such as a device.
  struct Opaque {
    std::string kind;
  };
  using List = std::vector<Argument>;

  template <typename T>
  const T *as() const {
    return std::get_if<T>(&content);
  }
  bool isNone() const { return as<std::monostate>() != nullptr; }

  std::variant<std::monostate, bool, int64_t, double, std::string, Reference, List,
               std::shared_ptr<const Graph>, Opaque>
      content;
};

/// An extent or a stride.
struct RecordedSize {
  /// In sympy's constructor notation, or empty for a constant.
  std::string expression;
  /// The value under the example inputs.
  int64_t example = 0;
};

/// What the exporter knew of a tensor.
struct TensorRecord {
  /// Throws for a type that ITC lacks. bfloat16 gives float32.
  ElementType type() const;
  bool isBFloat16() const;

  int64_t scalarType = 0;
  bool isStrided = true;
  std::vector<RecordedSize> sizes, strides;
  RecordedSize offset;
};

/// A node of a graph.
struct Call {
  std::string name;
  /// Such as `aten.add` and `Tensor`, or `_operator.add` and nothing.
  std::string op, overload;
  /// The path of the innermost module, which is empty for the root.
  std::string module;
  /// ATen's arguments have the names of its schemas, and others `0`, `1` and so on.
  std::map<std::string, Argument, std::less<>> inputs;
  /// Lists are flattened.
  std::vector<Argument> outputs;
};

struct Graph {
  /// Throws if `name` is no tensor.
  const TensorRecord &recordOf(const std::string &name) const;

  std::vector<Argument> inputs, outputs;
  std::vector<Call> calls;
  std::map<std::string, TensorRecord> tensors;
};

/// A parameter, a buffer or a constant.
struct Weight {
  std::string name;
  /// The archive's entry with the whole storage, of which `record` describes a view.
  std::string entry;
  TensorRecord record;
};

struct Program {
  /// An input or an output, with the name that users know it by.
  struct Port {
    std::string name;
    Argument argument;
  };
  struct Range {
    std::optional<int64_t> least, most;
  };

  Graph graph;
  std::vector<Port> inputs, outputs;
  /// By the name of the graph's input.
  std::map<std::string, Weight> weights;
  /// By the name of the symbol.
  std::map<std::string, Range> ranges;
};

/// The message for a model that changes the weight `name`.
std::string refusalToChange(const std::string &name);

Program readProgram(const Archive &archive, const std::string &name);

/// The elements of a weight, in row-major order. An axis with a stride of 0 gets the extent 1.
Tensor readWeight(const Archive &archive, const Weight &weight);

} // namespace itc::frontend::torch
