//===- TensorOps.td - Layouts, kernels and checks ----------*- tablegen -*-===//

def MIR_ConstantOp : MIR_Op<"constant", [Pure]> {
  let summary = "A constant that is not a layer's weight";
  let description = [{
    Equal constants are stored once. One with a `variable` name is kept apart, so
    that a probe can change it in the loaded model.

    ```mlir
    %b = mir.constant dense<[0.5, 1.0]> : tensor<2xf32> -> !hir.tensor<[2], f32>
    ```
  }];
  let arguments = (ins AnyAttr:$value, OptionalAttr<StrAttr>:$variable);
  let results = (outs HIR_Tensor:$result);
  let assemblyFormat = "$value attr-dict `->` qualified(type($result))";
  let builders = [OpBuilder<(ins "const ::itc::Tensor &":$tensor)>];
  let extraClassDeclaration = [{ Tensor getTensor(); }];
  let hasVerifier = 1;
}

class MIR_KernelOp<string mnemonic, list<Trait> traits = [Pure]> : MIR_Op<mnemonic, traits> {
  let results = (outs HIR_Tensor:$result);
  string types = " attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def MIR_ViewOp : MIR_KernelOp<"view"> {
  let summary = "A tensor's memory under another shape";
  let description = [{
    The element at `index` is the input's element at the flat position
    `offset + sum(index * strides)`. Reshapes, transposes, slices and broadcasts are
    all views.

    - (C1) The input is not a view, and has the result's element type.
    - (C2) There is one offset, and a stride for each axis of the result.

    ```mlir
    %t = mir.view %x offset [0] strides [1, 8] : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[8, n], f32>
    ```
  }];
  let arguments = (ins HIR_Tensor:$input, HIR_DimsAttr:$offset, HIR_DimsAttr:$strides);
  let assemblyFormat = "$input `offset` $offset `strides` $strides" # types;
  let hasFolder = 1;
}

def MIR_PadOp : MIR_KernelOp<"pad"> {
  let summary = "A tensor inside a border";
  let description = [{
    The input starts at `low`, and the rest of the result is `value`. Where it can,
    the input's producer writes straight into the result.

    - (C1) The input, `low` and the result have one rank, and the tensors one element type.

    ```mlir
    %p = mir.pad %x low [1] value 0.0 : (!hir.tensor<[n], f32>) -> !hir.tensor<[n + 2], f32>
    ```
  }];
  let arguments = (ins HIR_Tensor:$input, HIR_DimsAttr:$low, F64Attr:$value);
  let assemblyFormat = "$input `low` $low `value` $value" # types;
  let hasFolder = 1;
}

def MIR_ConcatOp : MIR_KernelOp<"concat"> {
  let summary = "Tensors side by side";
  let description = [{
    Where they can, the inputs' producers write straight into the result.

    - (C1) The inputs are the result's parts along `axis`.
  }];
  let arguments = (ins Variadic<HIR_Tensor>:$inputs, I64Attr:$axis);
  let assemblyFormat = "$inputs `axis` $axis" # types;
}

def MIR_PoolOp : MIR_KernelOp<"pool"> {
  let summary = "A sum or a maximum over windows, with channels last";
  let description = [{
    `low` is as in `mir.conv`, and the padding changes no result. Bytes are pooled by
    their unsigned value, and the result is always `f32`.

    - (C1) The input is `[B, spatial..., C]` and dense, and so is the result.
    - (C2) There is a positive window, stride and dilation for each spatial axis.

    ```mlir
    %m = mir.pool <maximumf> %x window [2] strides [2] dilations [1]
        : (!hir.tensor<[1, 8, 4], f32>) -> !hir.tensor<[1, 4, 4], f32>
    ```
  }];
  let arguments = (ins Vector_CombiningKindAttr:$kind, HIR_Tensor:$input, DenseI64ArrayAttr:$window,
                       DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$dilations,
                       HIR_OptionalDims:$low);
  let assemblyFormat = "$kind $input `window` $window `strides` $strides `dilations` $dilations (`low` $low^)?" # types;
}

def MIR_BatchMatMulOp : MIR_KernelOp<"batch_matmul"> {
  let summary = "Products of matrices that are known only at run time";
  let description = [{
    - (C1) `[..., M, K]` times `[..., K, N]` gives `[..., M, N]`, all `f32`.
    - (C2) The last axis of `lhs` is contiguous.
  }];
  let arguments = (ins HIR_Tensor:$lhs, HIR_Tensor:$rhs);
  let assemblyFormat = "$lhs `,` $rhs" # types;
}

def MIR_AttentionOp : MIR_KernelOp<"attention"> {
  let summary = "Scaled dot-product attention, a few queries at a time";
  let description = [{
    `softmax(scale * query * transpose(key) + mask) * value`, for each batch and head.
    The scores are never stored whole. The result has its heads beside each other, as
    the next layer reads them. With `words`, both products may be taken in 16-bit integers,
    which is faster on long sequences and is within 1e-3 of the values' size. With `bytes` after
    it, each query and key may be rounded to 8 bits, at an error that depends on the data.

    - (C1) Query `[B, H, S, D]`, key `[B, H, T, D]`, value `[B, H, T, E]` and mask
      `[B, H, S, T]` give `[B, S, H, E]`, all `f32`.
    - (C2) The query's last axis is contiguous.
  }];
  let arguments = (ins HIR_Tensor:$query, HIR_Tensor:$key, HIR_Tensor:$value,
                       Optional<HIR_Tensor>:$mask, F32Attr:$scale, UnitAttr:$words,
                       UnitAttr:$bytes);
  let assemblyFormat = "$query `,` $key `,` $value (`mask` $mask^)? `scale` $scale "
                       "(`words` $words^ (`bytes` $bytes^)?)?" # types;
}

def MIR_PackedAttentionOp : MIR_KernelOp<"packed_attention"> {
  let summary = "Attention within each of several sequences that lie end to end";
  let description = [{
    Sequence `b` is the tokens from `starts[b]` up to `starts[b + 1]`, at most `S` of them,
    and `mask[b, t]` is added to the scores of its key `t`. Only `mir-unpad` makes this op.

    - (C1) Query and key `[1, H, N, D]`, value `[1, H, N, E]` and mask `[B, S]` give
      `[1, N, H, E]`, all `f32`. `starts` is `[B + 1]` of `i64`.
    - (C2) The query's last axis is contiguous.
  }];
  let arguments = (ins HIR_Tensor:$query, HIR_Tensor:$key, HIR_Tensor:$value, HIR_Tensor:$mask,
                       HIR_Tensor:$starts, F32Attr:$scale, UnitAttr:$words);
  let assemblyFormat = "$query `,` $key `,` $value `mask` $mask `starts` $starts `scale` $scale "
                       "(`words` $words^)?" # types;
}

def MIR_ScanOp : MIR_KernelOp<"scan", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "Running totals along an axis, each including its own element";
  let arguments = (ins Vector_CombiningKindAttr:$kind, HIR_Tensor:$input, I64Attr:$axis);
  let assemblyFormat = "$kind $input `axis` $axis attr-dict `:` qualified(type($result))";
}

def MIR_ScatterOp : MIR_KernelOp<"scatter", [Pure, AllTypesMatch<["data", "result"]>]> {
  let summary = "A tensor with some of its elements changed";
  let description = [{
    As `hir.scatter`, but the indices must be in range; see `mir.check_indices`. Where
    it can, the data's producer writes straight into the result.

    - (C1) The data and the updates have one element type.
    - (C2) For each axis of the data there are `i64` indices of the updates' shape.
  }];
  let arguments = (ins HIR_Tensor:$data, HIR_Tensor:$updates, Variadic<HIR_Tensor>:$indices,
                       OptionalAttr<Vector_CombiningKindAttr>:$kind);
  let assemblyFormat = "$updates `into` $data `[` $indices `]` (`by` $kind^)?" # types;
}

def MIR_SortOp : MIR_KernelOp<"sort"> {
  let summary = "The first indices that put each line along an axis in rising order";
  let description = [{
    Equal keys keep their order.

    - (C1) The input is `i64`, and has `axis`.
    - (C2) The result has the input's type, but for its extent along `axis`.
  }];
  let arguments = (ins HIR_Tensor:$input, I64Attr:$axis);
  let assemblyFormat = "$input `axis` $axis" # types;
}

def MIR_TapOp : MIR_KernelOp<"tap", [AllTypesMatch<["input", "result"]>]> {
  let summary = "Shows a tensor to the compiler while the model runs";
  let description = [{
    The result is a copy of the `f32` input, which the compiler may read and change.
    Taps exist only in the builds that the analyses run.
  }];
  let arguments = (ins HIR_Tensor:$input, I64Attr:$id);
  let assemblyFormat = "$id `,` $input attr-dict `:` qualified(type($result))";
}

def MIR_RequireOp : MIR_Op<"require"> {
  let summary = "Fails the call unless the first size is at most the second";
  let description = [{
    `{0}` and `{1}` in the message stand for the two sizes.

    ```mlir
    mir.require [sequence, 512] "{0} tokens, but the model has {1} positions"
    ```
  }];
  let arguments = (ins HIR_DimsAttr:$condition, StrAttr:$message);
  let assemblyFormat = "$condition $message attr-dict";
  let hasVerifier = 1;
}

def MIR_CheckIndicesOp : MIR_Op<"check_indices"> {
  let summary = "Fails the call unless every index is within `-size` and `size - 1`";
  let description = [{
    `{0}` in the message stands for the first bad index, and `{1}` for the size.
  }];
  let arguments = (ins HIR_Tensor:$indices, HIR_DimsAttr:$size, StrAttr:$message);
  let assemblyFormat = "$indices `within` $size $message attr-dict `:` qualified(type($indices))";
  let hasVerifier = 1;
}
