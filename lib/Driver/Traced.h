//===- Traced.h - A model that shows its tensors --------------------------===//

#pragma once

#include "Json.h"
#include "Loading.h"
#include "itc/Codegen/Backend.h"
#include "itc/Dialect/HIR/IR/SourceNames.h"
#include "itc/Numerics/StoredLayer.h"
#include "itc/Support/Stream.h"

namespace itc {

using StoredLayers = std::map<std::string, StoredLayer>;

/// A model in `mir` that returns, after its own outputs, each tensor that still has a name
/// from its source. It has been simplified first, and so has the layers of its artifacts.
class TracedModel {
public:
  TracedModel(const Path &file, const Specialization &specialization);

  /// Whether `stored` is from an artifact of this model.
  bool matches(const StoredLayers &stored) const;
  /// The source's name for a layer's weight.
  std::string weightNameOf(mir::LayerOpInterface layer) const;
  /// This model's weights, for the layers of `other` whose weights have the same names.
  StoredLayers weightsLike(const TracedModel &other) const;

  /// Also returns the result of each layer outside branches and loops, and gives its position.
  std::map<std::string, size_t> showLayers();
  /// Makes every layer the stored one.
  void become(const StoredLayers &stored);
  /// Also runs each stored layer, outside branches and loops, on the float layer's input.
  /// Returns, for each one's name, the position of the float result; the stored one's follows.
  /// The model goes on with the float result, unless `chooseTwin` says otherwise.
  std::map<std::string, size_t> addTwins(const StoredLayers &stored);

  /// Compiles the model as it is now.
  void load(int threads);
  const EntryPoint &signature() const { return executable->program().entryPoints.front(); }
  std::vector<Tensor> operator()(const Sample &sample) { return calls->run(sample); }
  /// Makes the model go on with the twin of the layer at that position, and with no other.
  void chooseTwin(size_t position);

  std::unique_ptr<mlir::MLIRContext> context = createContext();
  mlir::OwningOpRef<mlir::ModuleOp> module;
  hir::SourceNames names;
  /// The simplified graph, for Model Explorer.
  Json graph;
  size_t outputCount;
  /// Where among the results each named tensor is.
  std::map<std::string, size_t> positions;

private:
  size_t addResult(mlir::Value value);

  codegen::Constant choice;
  codegen::CompiledModel compiled;
  std::unique_ptr<Executable> executable;
  std::optional<Context> calls;
};

} // namespace itc
