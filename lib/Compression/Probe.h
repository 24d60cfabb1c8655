//===- Probe.h - The float model, open to measurement ---------------------===//

#pragma once

#include "itc/Codegen/Backend.h"
#include "itc/Compression/Samples.h"

namespace itc {

/// One build of the float model that serves every analysis. Each layer's input can be
/// watched and changed, and its weight and bias replaced. Layers are numbered as in
/// `mir::layersOf`.
class Probe {
public:
  Probe(mlir::ModuleOp module, const Samples &samples, ThreadPool &pool);

  const Samples &samples() const { return data; }

  struct Watcher {
    /// A layer's input, or an embedding's indices as floats.
    std::function<void(size_t layer, const Tensor &)> onInput;
    /// An embedding's result.
    std::function<void(size_t layer, const Tensor &)> onLookup;
  };
  /// `watcher` must outlive the result.
  Runner runner(const Watcher &watcher);

  void replaceWeight(mir::WeightOp weight, const Tensor &value);
  /// Sets a product's or a convolution's bias to its own plus `shift`, which may be empty.
  void shiftBias(size_t layer, std::span<const float> shift);

private:
  void replace(const codegen::Constant &constant, const Tensor &value);

  codegen::CompiledModel model;
  std::unique_ptr<Executable> executable;
  std::optional<Context> context;
  std::vector<codegen::Constant> biases;
  const Samples &data;
};

/// Whether a layer's input gets fixed scales when it is quantized, or else one for each row.
inline bool hasFixedScales(mir::LayerOpInterface layer) { return llvm::isa<mir::ConvOp>(layer); }

/// The uses of a layer's input that see it rounded if the layer does: with fixed scales,
/// the later maps. A residual then moves a quarter of the bytes.
llvm::SmallVector<mlir::OpOperand *> usesSharingInput(mir::LayerOpInterface layer);

/// A layer's bias, or zeros if it has none.
Tensor biasOf(mir::LayerOpInterface layer);

} // namespace itc
