//===- LayerOps.td - Weights, layers and quantization ------*- tablegen -*-===//

def MIR_WeightOp : MIR_Op<"weight", [Symbol, HasParent<"::mlir::ModuleOp">]> {
  let summary = "A weight, with its analysis and its precision";
  let description = [{
    Layers refer to a weight by name, so a tied weight is stored once. The
    attributes are written by the passes named below, and may be edited between
    them. Errors are KL divergences or *squared* relative errors.

    | Attribute | Pass | Meaning |
    |---|---|---|
    | `entropy` | `mir-entropy` | Entropy power over that of a Gaussian of the same variance |
    | `deviation` | `mir-entropy` | Root mean square of the weights |
    | `finest_step` | `mir-entropy`, `mir-redundancy` | The step below which most rows outgrow 8 bits |
    | `sensitivity` | `mir-sensitivity` | The model's error under noise as strong as the weights |
    | `activation_error` | `mir-sensitivity` | The model's error with this layer's input at 8 bits |
    | `work` | `mir-sensitivity` | Multiplications for one sample; 0 if no sample reaches the layer |
    | `redundancy` | `mir-redundancy` | Error feedback divides the error by one more than this |
    | `idm` | `mir-density` | The Information Density Metric |
    | `importance` | `mir-adaptive-precision` | `critical`, `important`, `moderate` or `redundant` |
    | `bits` | `mir-adaptive-precision` | The width: 2 to 8 for integers, 16 or 32 for floats |
    | `step` | `mir-adaptive-precision` | The layer's step; without it, integers fill their width |
    | `activation_bits` | `mir-adaptive-precision` | 8, 16 or 32 |
    | `predicted_error` | `mir-adaptive-precision` | What the layer adds to the model's error at that precision |
    | `reason` | `mir-adaptive-precision` | Why the layer has this precision |

    - (C1) `value` is a constant of `type`, which is static and of rank 2 or more.
    - (C2) The elements are `f32`, `f16` or `i8`.
    - (C3) `bits` and `activation_bits` have the values above, and `step` is positive.

    ```mlir
    mir.weight @head : !hir.tensor<[10, 1024], f32> = #hir.blob<"9f2c">
        {bits = 8, step = 2.5e-3, activation_bits = 8}
    ```
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name, TypeAttrOf<HIR_Tensor>:$type, AnyAttr:$value,
    OptionalAttr<F64Attr>:$entropy, OptionalAttr<F64Attr>:$deviation, OptionalAttr<F64Attr>:$finest_step,
    OptionalAttr<F64Attr>:$sensitivity, OptionalAttr<F64Attr>:$activation_error,
    OptionalAttr<F64Attr>:$work, OptionalAttr<F64Attr>:$redundancy, OptionalAttr<F64Attr>:$idm,
    OptionalAttr<StrAttr>:$importance, OptionalAttr<I64Attr>:$bits, OptionalAttr<F64Attr>:$step,
    OptionalAttr<I64Attr>:$activation_bits, OptionalAttr<F64Attr>:$predicted_error, OptionalAttr<StrAttr>:$reason);
  let assemblyFormat = "$sym_name `:` qualified($type) `=` $value attr-dict";
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name, "const ::itc::Tensor &":$tensor)>];
  let extraClassDeclaration = [{
    Tensor getTensor();
    void setTensor(const Tensor &tensor);
    Extents getExtents();
    int64_t getSize() { return elementCount(getExtents()); }
  }];
  let hasVerifier = 1;
}

class MIR_LayerOp<string mnemonic, dag own = (ins), string ownSyntax = "">
    : MIR_Op<mnemonic, [Pure, MIR_LayerOpInterface, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let arguments = !con(
    (ins HIR_Tensor:$input, FlatSymbolRefAttr:$weight, Optional<HIR_Tensor>:$bias,
         OptionalAttr<StrAttr>:$layer),
    own);
  let results = (outs HIR_Tensor:$result);
  let assemblyFormat = "$input `,` $weight (`bias` $bias^)? " # ownSyntax #
                       " attr-dict `:` functional-type(operands, results)";
}

def MIR_MatMulOp : MIR_LayerOp<"matmul", (ins DefaultValuedAttr<I64Attr, "0">:$zero_point)> {
  let summary = "Rows times a weight";
  let description = [{
    `result[..., n]` is the sum over `k` of `(input[..., k] - zero_point) * weight[n, k]`,
    plus `bias[n]`. A sum of integers is exact, and is then converted to `f32`. An input
    of `ui16` counts in 256ths, here and in the ops that quantize. `mir-expand` makes inputs of
    `i16`, which count in ones, where it has proved that the sums fit 32 bits.

    - (C1) The input is `[..., K]`, the weight `[N, K]`, the bias `[N]` and the result `[..., N]`.
    - (C2) The input is `f32`, or `ui8`, `ui16` or `i16` with an `i8` weight. The result is `f32`.
    - (C3) The input's last axis is contiguous.

    ```mlir
    %y = mir.matmul %x, @head : (!hir.tensor<[batch, 1024], f32>) -> !hir.tensor<[batch, 10], f32>
    ```
  }];
}

def MIR_ConvOp : MIR_LayerOp<"conv",
    (ins DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$dilations, HIR_OptionalDims:$low,
         DefaultValuedAttr<I64Attr, "1">:$groups, DefaultValuedAttr<I64Attr, "0">:$zero_point),
    "`strides` $strides `dilations` $dilations (`low` $low^)?"> {
  let summary = "A convolution with its channels last";
  let description = [{
    Like `mir.matmul`, over a window. With `low`, the input is padded with the zero
    point: by that much before each spatial axis, and after it by what the result
    needs. Without it, every window lies inside the input.

    - (C1) The input is `[B, spatial..., C]`, the weight `[N, window..., C / groups]`, the bias `[N]`
      and the result `[B, spatial..., N]`.
    - (C2) As for `mir.matmul`.
    - (C3) The input is dense.
    - (C4) There is a positive stride and dilation for each spatial axis.

    ```mlir
    %y = mir.conv %x, @stem strides [2, 2] dilations [1, 1] low [1, 1]
        : (!hir.tensor<[1, 32, 32, 3], f32>) -> !hir.tensor<[1, 16, 16, 8], f32>
    ```
  }];
  let extraClassDeclaration = [{
    /// Whether each output channel reads just the input channel of its own index.
    bool isDepthwise();
    /// Whether Winograd's transforms apply, and are small beside the products that remain.
    bool hasWinogradShape(const Extents &weightShape);
    /// How many inputs, in the weight's order, lie side by side in memory.
    int64_t getRunLength(const Extents &weightShape);
  }];
}

def MIR_EmbeddingOp : MIR_LayerOp<"embedding"> {
  let summary = "Rows of a weight";
  let description = [{
    `result[..., d]` is `weight[input[...], d]` as `f32`, plus `bias[d]`. The indices
    must be in range; see `mir.check_indices`.

    - (C1) The input is `[...]`, the weight `[V, D]`, the bias `[D]` and the result `[..., D]`.
    - (C2) The input is `i64` and the result `f32`.

    ```mlir
    %e = mir.embedding %ids, @tokens : (!hir.tensor<[n], i64>) -> !hir.tensor<[n, 64], f32>
    ```
  }];
}

def MIR_QuantizeOp : MIR_Op<"quantize", [Pure]> {
  let summary = "Activations to bytes, with fixed scales";
  let description = [{
    `result[..., c]` is the byte nearest to `input[..., c] * gain[c] + zero_point`.

    - (C1) The input is `f32` and `[..., C]`, the gain `[C]`, and the result `ui8` or `ui16`
      of the input's shape.

    ```mlir
    %q = mir.quantize %x gain %g {zero_point = 128}
        : (!hir.tensor<[n, 8], f32>, !hir.tensor<[8], f32>) -> !hir.tensor<[n, 8], ui8>
    ```
  }];
  let arguments = (ins HIR_Tensor:$input, HIR_Tensor:$gain, DefaultValuedAttr<I64Attr, "0">:$zero_point);
  let results = (outs HIR_Tensor:$result);
  let assemblyFormat = "$input `gain` $gain attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def MIR_QuantizeRowsOp : MIR_Op<"quantize_rows", [Pure]> {
  let summary = "Activations to bytes, with a scale for each row";
  let description = [{
    With `v = (input - center) * gain`, `result` is the byte nearest to `v / scale + zero_point`,
    and a row's `scale` is the least with which all of it fits. No row depends on another.

    - (C1) As for `mir.quantize`. The center is `[C]` and the scale `[..., 1]`.

    ```mlir
    %q, %s = mir.quantize_rows %x center %c gain %g
        : (!hir.tensor<[n, 8], f32>, !hir.tensor<[8], f32>, !hir.tensor<[8], f32>)
        -> (!hir.tensor<[n, 8], ui8>, !hir.tensor<[n, 1], f32>)
    ```
  }];
  let arguments = (ins HIR_Tensor:$input, HIR_Tensor:$center, HIR_Tensor:$gain,
                       DefaultValuedAttr<ConfinedAttr<I64Attr, [IntMinValue<1>, IntMaxValue<254>]>,
                                         "128">:$zero_point);
  let results = (outs HIR_Tensor:$result, HIR_Tensor:$scale);
  let assemblyFormat = "$input `center` $center `gain` $gain attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}
