//===- Passes.td - Analysis, allocation and quantization ---*- tablegen -*-===//

#ifndef ITC_COMPRESSION_PASSES_TD
#define ITC_COMPRESSION_PASSES_TD

include "mlir/Pass/PassBase.td"

class CompressionPass<string flag> : Pass<flag, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::itc::mir::MIRDialect", "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect"
  ];

  list<Option> dataOptions = [
    Option<"calibration", "calibration", "std::string", "", "DATA: samples of the model's inputs">,
    ListOption<"state", "state", "std::string",
               "OUTPUT=INPUT: each file is a stream, in which that output feeds that input">,
    Option<"threads", "threads", "int", "0", "Threads to use, or 0 for all; no result depends on it">
  ];
  list<Option> errorOptions = [
    ListOption<"metrics", "metric", "std::string", "kl, relative or mismatch; OUTPUT=METRIC for one output">,
    ListOption<"maxErrors", "max-error", "std::string", "The most error; OUTPUT=VALUE for one output">
  ];
  list<Option> budgetOptions = [
    Option<"ratio", "ratio", "double", "0", "The least ratio of the float weights' size to the coded ones'">,
    Option<"maxSize", "max-size", "std::string", "", "The most that the artifact may take, such as 20MB">,
    Option<"bits", "bits", "int", "0", "One width for every layer">,
    ListOption<"pins", "layer", "std::string", "GLOB=BITS: a width for the layers that match">,
    Option<"plan", "plan", "std::string", "", "A JSON file of widths and sensitivities by layer">,
    Option<"prefer", "prefer", "std::string", "\"speed\"", "speed or accuracy">
  ];
}

def FactorTablesPass : CompressionPass<"mir-factor-tables"> {
  let summary = "Take what the rows of an embedding share out of its weight";
  let description = [{
    The mean row can hold half of a vocabulary's energy, and a few directions much of the
    rest. Both would cost bits in every element. The mean becomes the bias, the directions
    a small product beside the lookup, and the weight what is left. A table that is also an
    output layer, or that gains nothing, stays as it is. Run this before the analyses.
  }];
}

def EntropyPass : CompressionPass<"mir-entropy"> {
  let summary = "Measure each weight's entropy";
  let description = [{
    Sets `entropy`, `deviation` and `finest_step` on each float weight, from its values
    alone. The entropy is that of a histogram, given each row's and each column's spread.
  }];
}

def SensitivityPass : CompressionPass<"mir-sensitivity"> {
  let summary = "Measure the model's error under noise in each layer";
  let description = [{
    Runs the float model with noise of 2% of one weight's deviation at a time, with the bias
    corrected for the input's mean, and scales the error to noise as strong as the weights.
    That is `sensitivity`. A second probe rounds the layer's input to bytes, and gives
    `activation_error`. `work` is counted on the way.

    Without `calibration` the inputs are generated, and activations are not probed.
  }];
  let options = !listconcat(dataOptions, errorOptions);
}

def RedundancyPass : CompressionPass<"mir-redundancy"> {
  let summary = "Measure what error feedback can gain in each layer";
  let description = [{
    Factors the covariance of each layer's inputs. One plus `redundancy` is the factor by
    which feedback, and steps that follow the inputs' spread, cut the error at equal bits. For
    an embedding it is the gain from giving rows bits by their use. `finest_step` is updated
    for those steps.

    Without `calibration` the redundancy is 0.
  }];
  let options = dataOptions;
}

def DensityPass : CompressionPass<"mir-density"> {
  let summary = "Combine the analyses into the Information Density Metric";
  let description = [{
    Sets `idm` to `entropy * sensitivity / (size * (1 + redundancy))`, and fails for a float
    weight that lacks one of them.
  }];
}

def AdaptivePrecisionPass : CompressionPass<"mir-adaptive-precision"> {
  let summary = "Plan each layer's precision for a budget";
  let description = [{
    Finds the level at which the predicted size or error meets the budget, and gives each
    layer `log2(idm / level) / 2 + 0.25` bits a weight. Then it spends up to a quarter more
    error on running layers in integers. It sets `bits`, `step`, `activation_bits`,
    `importance`,
    `predicted_error` and `reason`, and changes no weight.

    The plan rests on predictions: only `itc-pipeline` guarantees a budget. Any budget but
    `bits` needs `mir-density` first.
  }];
  let options = !listconcat(errorOptions, budgetOptions);
}

def QuantizePass : CompressionPass<"mir-quantize"> {
  let summary = "Apply each weight's planned precision";
  let description = [{
    Rounds each float weight that has `bits`. An integer weight's layers then give plain sums,
    and a map scales those and adds the bias. With a `step`, `bits` becomes the width that the
    integers turn out to need.

    With `calibration`, rounding errors are fed back, biases are corrected, and layers with
    `activation_bits` of 8 or 16 get their inputs as integers: products with a scale for each row, and
    convolutions with fixed scales. A later map that reads such a convolution's input, as a
    residual does, reads the bytes too. Without it, those widths are an error. A layer's `parts` repeat the
    constants around it, so that its artifact can say which they are.
  }];
  let options = dataOptions;
}

def PipelinePass : CompressionPass<"itc-pipeline"> {
  let summary = "Compress a model until its budget holds";
  let description = [{
    What `itc compile` does between import and emission. It converts `hir` and analyses it, and
    then repeats planning, quantizing and measuring until the real size, or an upper bound on
    the error of held-out samples, meets the budget. The measured error is recorded as
    `mir.error`.
  }];
  let options = !listconcat(dataOptions, errorOptions, budgetOptions, [
    Option<"cache", "cache", "std::string", "", "A folder that keeps the analyses for other budgets">,
    ListOption<"targets", "target", "std::string", "The targets whose code counts in the size">
  ]);
}

#endif // ITC_COMPRESSION_PASSES_TD
