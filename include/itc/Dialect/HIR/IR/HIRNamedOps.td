//===- HIRNamedOps.td - The ops that decide speed ----------*- tablegen -*-===//
//
// Part of HIROps.td. `hir-decompose` defines each of these ops by primitives.
// `layer` is the name by which users know an op's weight.
//
//===----------------------------------------------------------------------===//

class HIR_NamedOp<string mnemonic> : HIR_PureOp<mnemonic, [HIR_Named]> {
  let results = (outs HIR_FloatTensor:$result);
}

def HIR_MatMulOp : HIR_NamedOp<"matmul"> {
  let summary = "A matrix product";
  let description = [{
    Multiplies `[..., M, K]` by `[K, N]` or by `[..., K, N]`, and adds `bias` to
    each row.

    - (C1) `lhs` has rank 2 or more, and `rhs` has rank 2 or that of `lhs`.
    - (C2) The operands agree on `K`.
    - (C3) The result is `[..., M, N]`, and each batch extent of an operand is the
      result's or, where `rhs` has batch axes, 1.
    - (C4) A bias is `[N]`, and needs a constant `rhs` of rank 2.

    ```mlir
    %0 = hir.matmul %x, %w bias %b {layer = "classifier"}
        : (!hir.tensor<[n, 8], f32>, !hir.tensor<[8, 2], f32>, !hir.tensor<[2], f32>)
        -> !hir.tensor<[n, 2], f32>
    ```
  }];
  let arguments = (ins HIR_FloatTensor:$lhs, HIR_FloatTensor:$rhs,
                       Optional<HIR_FloatTensor>:$bias, OptionalAttr<StrAttr>:$layer);
  let operandFormat = "$lhs `,` $rhs (`bias` $bias^)?";
}

def HIR_ConvOp : HIR_NamedOp<"conv"> {
  let summary = "A grouped cross-correlation";
  let description = [{
    The input is `[N, C, spatial...]` and the filter `[O, C / groups, kernel...]`.
    Along each spatial axis, tap `k` of result `i` reads the input at
    `i * stride + k * dilation - low`, or 0 where that is outside it.

    - (W1) The input and the result have one rank, with 1 to 3 spatial axes.
    - (W2) The window, `strides`, `dilations` and `low` have an entry for each
      spatial axis; `low` is not negative, and the others are positive constants.
    - (C1) `groups` is positive and divides `O`, and the filter has `C / groups` inputs.
    - (C2) The result is `[N, O, ...]`.
    - (C3) A bias is `[O]`.

    ```mlir
    %0 = hir.conv %x, %w strides [2] dilations [1] low [1] groups 1
        : (!hir.tensor<[n, 3, 8], f32>, !hir.tensor<[16, 3, 3], f32>)
        -> !hir.tensor<[n, 16, 4], f32>
    ```
  }];
  let arguments = (ins HIR_FloatTensor:$input, HIR_FloatTensor:$filter,
                       Optional<HIR_FloatTensor>:$bias, DenseI64ArrayAttr:$strides,
                       DenseI64ArrayAttr:$dilations, HIR_DimsAttr:$low, I64Attr:$groups,
                       OptionalAttr<StrAttr>:$layer);
  let operandFormat = [{
    $input `,` $filter (`bias` $bias^)? `strides` $strides `dilations` $dilations `low` $low
    `groups` $groups
  }];
}

def HIR_ConvTransposeOp : HIR_NamedOp<"conv_transpose"> {
  let summary = "The transpose of a convolution";
  let description = [{
    The input is `[N, C, spatial...]` and the filter `[C, O / groups, kernel...]`.
    Along each spatial axis, tap `k` adds input `i` to the result at
    `i * stride + k * dilation - low`, if that is inside it.

    - (W1), (W2) As for `hir.conv`, but `low` may be negative.
    - (C1) `groups` is positive and divides `C`, and the filter has `C` inputs.
    - (C2) The result is `[N, O, ...]`.
    - (C3) A bias is `[O]`.

    ```mlir
    %0 = hir.conv_transpose %x, %w strides [2] dilations [1] low [1] groups 1
        : (!hir.tensor<[n, 3, 8], f32>, !hir.tensor<[3, 16, 4], f32>)
        -> !hir.tensor<[n, 16, 16], f32>
    ```
  }];
  let arguments = HIR_ConvOp.arguments;
  let operandFormat = HIR_ConvOp.operandFormat;
}

def HIR_ResizeOp : HIR_NamedOp<"resize"> {
  let summary = "Resamples one axis";
  let description = [{
    Entry `i` of the axis is the sum over `t` of `weights[i, t]` times the input's entry
    `indices[i, t]`. That covers every filter and every rule for coordinates. Indices
    behave as those of `hir.gather` do.

    - (C1) `axis` is an axis of the input.
    - (C2) The indices and the weights are `[L, T]`.
    - (C3) The result has the input's shape, but `L` along `axis`.

    ```mlir
    %0 = hir.resize %x[%indices] weights %w axis 1
        : (!hir.tensor<[n, 8], f32>, !hir.tensor<[16, 2], i64>, !hir.tensor<[16, 2], f32>)
        -> !hir.tensor<[n, 16], f32>
    ```
  }];
  let arguments = (ins HIR_FloatTensor:$input, HIR_IndexTensor:$indices, HIR_FloatTensor:$weights,
                       I64Attr:$axis);
  let operandFormat = "$input `[` $indices `]` `weights` $weights `axis` $axis";
}

def HIR_PoolOp : HIR_NamedOp<"pool"> {
  let summary = "Combines the elements under a sliding window";
  let description = [{
    The window moves as that of `hir.conv` does, under (W1) and (W2). Positions
    outside the input do not count.

    - (C1) `kind` is `sum` or `max`.
    - (C2) The result has the input's first two extents.

    ```mlir
    %0 = hir.pool max %x window [2] strides [2] dilations [1] low [0]
        : (!hir.tensor<[n, 3, 8], f32>) -> !hir.tensor<[n, 3, 4], f32>
    ```
  }];
  let arguments = (ins HIR_ReduceKind:$kind, HIR_FloatTensor:$input, DenseI64ArrayAttr:$window,
                       DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$dilations,
                       HIR_DimsAttr:$low);
  let operandFormat = [{
    $kind $input `window` $window `strides` $strides `dilations` $dilations `low` $low
  }];
}

def HIR_AttentionOp : HIR_NamedOp<"attention"> {
  let summary = "Scaled dot-product attention";
  let description = [{
    `softmax(query * transpose(key) * scale + mask) * value`, for each head.

    - (C1) The query is `[B, H, S, D]`, the key `[B, H, T, D]` and the value `[B, H, T, E]`.
    - (C2) The result is `[B, H, S, E]`.
    - (C3) A mask has rank 4, and each extent is that of `[B, H, S, T]` or 1.

    ```mlir
    %0 = hir.attention %q, %k, %v scale 0.125
        : (!hir.tensor<[n, 12, s, 64], f32>, !hir.tensor<[n, 12, t, 64], f32>,
           !hir.tensor<[n, 12, t, 64], f32>) -> !hir.tensor<[n, 12, s, 64], f32>
    ```
  }];
  let arguments = (ins HIR_FloatTensor:$query, HIR_FloatTensor:$key, HIR_FloatTensor:$value,
                       Optional<HIR_FloatTensor>:$mask, F32Attr:$scale);
  let operandFormat = "$query `,` $key `,` $value (`mask` $mask^)? `scale` $scale";
}

def HIR_SoftmaxOp : HIR_SameTypeOp<"softmax", [HIR_Named]> {
  let summary = "Exponentials that add up to 1 along an axis";
  let description = [{
    - (C1) `axis` is an axis of the input.

    ```mlir
    %0 = hir.softmax %x axis 1 : !hir.tensor<[n, 10], f32>
    ```
  }];
  let arguments = (ins HIR_FloatTensor:$input, I64Attr:$axis);
  let operandFormat = "$input `axis` $axis";
}

def HIR_NormOp : HIR_SameTypeOp<"norm", [HIR_Named]> {
  let summary = "Layer or RMS normalization along the last axis";
  let description = [{
    `x / sqrt(mean(x * x) + epsilon)`, where `x` is the input, less its mean if
    `centered`. A learned scale and shift are ordinary `hir.binary` ops.

    - (C1) The input has an axis.

    ```mlir
    %0 = hir.norm %x epsilon 1.0e-5 centered true : !hir.tensor<[n, 768], f32>
    ```
  }];
  let arguments = (ins HIR_FloatTensor:$input, F32Attr:$epsilon, BoolAttr:$centered);
  let operandFormat = "$input `epsilon` $epsilon `centered` $centered";
}

def HIR_RecurrentOp : HIR_Op<"recurrent", [Pure, HIR_Named, AttrSizedOperandSegments]> {
  let summary = "One direction of an RNN, a GRU or an LSTM";
  let description = [{
    The input is already multiplied by the layer's input weights: that is one
    `hir.matmul` for all steps. With `x` a step of it, `s = h * weight + bias`, and the
    activations `f`, `g` and `k`, a step computes:

    | Kind | Gates, in order | Next states |
    |---|---|---|
    | `simple` | one | `h = f(x + s)` |
    | `gru` | `r`, `z`, `n` | `r, z = f(x + s)`, `n = g(x + r * s)`, `h = (1 - z) * n + z * h` |
    | `reset_first_gru` | the same | `n = g(x + (r * h) * weight + bias)` instead |
    | `lstm` | `i`, `e`, `n`, `o` | `i, e, o = f(x + s)`, `n = g(x + s)`, `c = e * c + i * n`, `h = o * k(c)` |
    | `coupled_lstm` | the same | `e = 1 - i` instead |

    `peepholes` times `c` add to the sums of `i`, `e` and, once `c` is updated, `o`. The
    arguments of `f` and `g` are clamped to plus or minus `clip`. From its length on, a
    row of the batch keeps its states and gives zeros. `reverse` takes the steps backwards.

    - (C1) There are as many states and activations as the kind has.
    - (C2) With `G` gates, the input is `[T, B, G * H]` and the weight `[H, G * H]`.
    - (C3) The states and their last values are `[B, H]`, and the output is `[T, B, H]`.
    - (C4) The bias is `[G * H]`, the lengths are `[B]` and the peepholes `[3 * H]`.

    ```mlir
    %y, %last = hir.recurrent simple %x, %w from (%h) {activations = [#hir.activation<tanh>]}
        : (!hir.tensor<[t, 1, 8], f32>, !hir.tensor<[8, 8], f32>, !hir.tensor<[1, 8], f32>)
        -> (!hir.tensor<[t, 1, 8], f32>, !hir.tensor<[1, 8], f32>)
    ```
  }];
  let arguments = (ins HIR_CellKind:$kind, HIR_FloatTensor:$input, HIR_FloatTensor:$weight,
                       Variadic<HIR_FloatTensor>:$states, Optional<HIR_FloatTensor>:$bias,
                       Optional<HIR_IndexTensor>:$lengths, Optional<HIR_FloatTensor>:$peepholes,
                       TypedArrayAttrBase<HIR_ActivationAttr, "activations">:$activations,
                       OptionalAttr<F32Attr>:$clip, UnitAttr:$reverse, OptionalAttr<StrAttr>:$layer);
  let results = (outs HIR_FloatTensor:$output, Variadic<HIR_FloatTensor>:$lastStates);
  let assemblyFormat = [{
    $kind $input `,` $weight `from` ` ` `(` $states `)` (`bias` $bias^)? (`lengths` $lengths^)?
    (`peepholes` $peepholes^)? attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    static int64_t countStates(CellKind kind);
    static int64_t countActivations(CellKind kind);
    static int64_t countGates(CellKind kind);
  }];
}

def HIR_EmbeddingOp : HIR_NamedOp<"embedding"> {
  let summary = "Looks up rows of a table of weights";
  let description = [{
    Indices behave as those of `hir.gather` do.

    - (C1) The table is a constant of rank 2.
    - (C2) The result has the shape of the indices, followed by a row's length.

    ```mlir
    %0 = hir.embedding %table[%ids] : (!hir.tensor<[100, 8], f32>, !hir.tensor<[n], i64>)
        -> !hir.tensor<[n, 8], f32>
    ```
  }];
  let arguments = (ins HIR_FloatTensor:$table, HIR_IndexTensor:$indices,
                       OptionalAttr<StrAttr>:$layer);
  let operandFormat = "$table `[` $indices `]`";
}
