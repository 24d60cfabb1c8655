//===- HIRPrimitives.td - The ops that define all others ---*- tablegen -*-===//
//
// Part of HIROps.td. A verifier rejects only what is provably wrong; a
// `hir.require` guards whatever depends on the free dimensions.
//
//===----------------------------------------------------------------------===//

def HIR_ConstantOp : HIR_Op<"constant", [ConstantLike, Pure]> {
  let summary = "A tensor that does not depend on the inputs' elements";
  let description = [{
    Small tensors are inline, large ones are in the weight store, and a list of
    sizes may be symbolic.

    - (C1) The result's shape is static.
    - (C2) An inline value has the result's shape and element type.
    - (C3) Symbolic sizes make a signed integer tensor with one element for each.

    ```mlir
    %0 = hir.constant dense<[1.0, 2.0]> : tensor<2xf32>
    %1 = hir.constant blob<"99aa06d3"> : !hir.tensor<[768, 768], f32>
    %2 = hir.constant dims[batch, 3] : !hir.tensor<[2], i64>
    ```
  }];
  let arguments = (ins AnyAttrOf<[
    Attr<CPred<"::llvm::isa<::mlir::DenseElementsAttr>($_self)">, "dense elements">,
    HIR_BlobAttr, HIR_DimsAttr]>:$value);
  let results = (outs HIR_Tensor:$result);
  let hasCustomAssemblyFormat = 1;
  let hasFolder = 1;
}

def HIR_IotaOp : HIR_PureOp<"iota"> {
  let summary = "Each element's index along one axis";
  let description = [{
    - (C1) `axis` is an axis of the result.

    ```mlir
    %0 = hir.iota axis 1 : !hir.tensor<[1, sequence], i64>
    ```
  }];
  let arguments = (ins I64Attr:$axis);
  let results = (outs HIR_IndexTensor:$result);
  let assemblyFormat = "`axis` $axis attr-dict `:` qualified(type($result))";
}

def HIR_RequireOp : HIR_Op<"require"> {
  let summary = "A condition on the free dimensions";
  let description = [{
    The model fails, before its block computes anything with the sizes, unless the
    first is at most the second. In `message`, `{0}` and `{1}` stand for their values.

    - (C1) `condition` holds two sizes.

    ```mlir
    hir.require [sequence, 512], "sequence is {0}, but can be at most {1}"
    ```
  }];
  let arguments = (ins HIR_DimsAttr:$condition, StrAttr:$message);
  let assemblyFormat = "$condition `,` $message attr-dict";
  let extraClassDeclaration = [{
    /// Fills the sizes into a message.
    static std::string explain(std::string message, const Dim &lhs, const Dim &rhs);
  }];
}

//===----------------------------------------------------------------------===//
// Elementwise ops
//
// (E1) Each operand has the result's rank, and each of its extents is the
// result's or the constant 1, which is broadcast.
//===----------------------------------------------------------------------===//

def HIR_UnaryOp : HIR_SameTypeOp<"unary", [HIR_Elementwise]> {
  let summary = "A function of each element";
  let description = [{
    `round` sends halves to even, `gelu` is the exact form, and `not` inverts
    every bit.

    - (C1) `neg`, `abs` and `sign` take numbers, `not` takes Booleans and
      integers, and the rest take floats.

    ```mlir
    %0 = hir.unary tanh %x : !hir.tensor<[batch, 8], f32>
    ```
  }];
  let arguments = (ins HIR_UnaryKind:$kind, HIR_Tensor:$input);
  let operandFormat = "$kind $input";
}

def HIR_BinaryOp : HIR_PureOp<"binary", [HIR_Elementwise]> {
  let summary = "A function of each pair of elements";
  let description = [{
    Integers wrap around. Their `div` truncates, `rem` has the dividend's sign,
    and both give 0 for a divisor of 0. `min` and `max` propagate NaN.

    - (C1) The operands have the result's element type.
    - (C2) `and`, `or` and `xor` take Booleans and integers, `pow` takes floats,
      and the rest take numbers.

    ```mlir
    %0 = hir.binary add %x, %y : (!hir.tensor<[n, 8], f32>, !hir.tensor<[1, 8], f32>)
        -> !hir.tensor<[n, 8], f32>
    ```
  }];
  let arguments = (ins HIR_BinaryKind:$kind, HIR_Tensor:$lhs, HIR_Tensor:$rhs);
  let operandFormat = "$kind $lhs `,` $rhs";
}

def HIR_CompareOp : HIR_PureOp<"compare", [HIR_Elementwise]> {
  let summary = "Compares each pair of elements";
  let description = [{
    Only `ne` holds for NaN.

    - (C1) The operands have one element type.
    - (C2) Booleans take only `eq` and `ne`.

    ```mlir
    %0 = hir.compare lt %x, %y : (!hir.tensor<[n], f32>, !hir.tensor<[1], f32>)
        -> !hir.tensor<[n], i1>
    ```
  }];
  let arguments = (ins HIR_CompareKind:$kind, HIR_Tensor:$lhs, HIR_Tensor:$rhs);
  let results = (outs HIR_BoolTensor:$result);
  let operandFormat = "$kind $lhs `,` $rhs";
}

def HIR_SelectOp : HIR_PureOp<"select", [HIR_Elementwise]> {
  let summary = "Takes `lhs` where the condition holds, and `rhs` elsewhere";
  let description = [{
    - (C1) `lhs` and `rhs` have the result's element type.

    ```mlir
    %0 = hir.select %c, %x, %y
        : (!hir.tensor<[n], i1>, !hir.tensor<[n], f32>, !hir.tensor<[1], f32>)
        -> !hir.tensor<[n], f32>
    ```
  }];
  let arguments = (ins HIR_BoolTensor:$condition, HIR_Tensor:$lhs, HIR_Tensor:$rhs);
  let operandFormat = "$condition `,` $lhs `,` $rhs";
}

def HIR_CastOp : HIR_PureOp<"cast", [HIR_Elementwise]> {
  let summary = "Converts each element";
  let description = [{
    Converts as C++ does, but saturates from floats to integers, with NaN as 0.

    ```mlir
    %0 = hir.cast %x : (!hir.tensor<[n], i64>) -> !hir.tensor<[n], f32>
    ```
  }];
  let arguments = (ins HIR_Tensor:$input);
  let operandFormat = "$input";
  let hasFolder = 1;
  let hasVerifier = 0;
}

//===----------------------------------------------------------------------===//
// Ops that move elements
//===----------------------------------------------------------------------===//

def HIR_ReshapeOp : HIR_PureOp<"reshape"> {
  let summary = "The same elements, in row-major order, under another shape";
  let description = [{
    - (C1) The input has the result's element type.
    - (C2) The input has as many elements as the result.

    ```mlir
    %0 = hir.reshape %x : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[2 * n, 4], f32>
    ```
  }];
  let arguments = (ins HIR_Tensor:$input);
  let operandFormat = "$input";
  let hasFolder = 1;
}

def HIR_TransposeOp : HIR_PureOp<"transpose"> {
  let summary = "Reorders the axes";
  let description = [{
    Axis `i` of the result is axis `permutation[i]` of the input.

    - (C1) `permutation` names each axis once.
    - (C2) The result's type is the input's, permuted.

    ```mlir
    %0 = hir.transpose %x [1, 0] : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[8, n], f32>
    ```
  }];
  let arguments = (ins HIR_Tensor:$input, DenseI64ArrayAttr:$permutation);
  let operandFormat = "$input $permutation";
  let hasFolder = 1;
}

def HIR_BroadcastOp : HIR_PureOp<"broadcast"> {
  let summary = "Repeats the axes of extent 1";
  let description = [{
    - (C1) The input has the result's element type.
    - (C2) The input has the result's rank, and each extent is the result's or 1.

    ```mlir
    %0 = hir.broadcast %x : (!hir.tensor<[1, 8], f32>) -> !hir.tensor<[n, 8], f32>
    ```
  }];
  let arguments = (ins HIR_Tensor:$input);
  let operandFormat = "$input";
  let hasFolder = 1;
}

def HIR_SliceOp : HIR_PureOp<"slice"> {
  let summary = "Evenly spaced elements";
  let description = [{
    `result[i] = input[starts + i * steps]`. A step may be negative.

    - (C1) The input has the result's element type.
    - (C2) The result, `starts` and `steps` have the input's rank.
    - (C3) No step is 0.
    - (C4) Every element lies within the input.

    ```mlir
    %0 = hir.slice %x starts [n - 1, 0] steps [1, 2]
        : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[1, 4], f32>
    ```
  }];
  let arguments = (ins HIR_Tensor:$input, HIR_DimsAttr:$starts, DenseI64ArrayAttr:$steps);
  let operandFormat = "$input `starts` $starts `steps` $steps";
  let hasFolder = 1;
  let extraClassDeclaration = [{
    /// Whether the slice keeps all of `axis`, in order.
    bool keeps(int64_t axis);
  }];
}

def HIR_PadOp : HIR_PureOp<"pad"> {
  let summary = "Surrounds a tensor with a value";
  let description = [{
    `result[low + i] = input[i]`, and every other element is `value`.

    - (C1) The input has the result's element type.
    - (C2) The result and `low` have the input's rank.
    - (C3) No padding is negative.

    ```mlir
    %0 = hir.pad %x low [1] value 0.0 : (!hir.tensor<[n], f32>) -> !hir.tensor<[n + 3], f32>
    ```
  }];
  let arguments = (ins HIR_Tensor:$input, HIR_DimsAttr:$low, F64Attr:$value);
  let operandFormat = "$input `low` $low `value` $value";
  let hasFolder = 1;
}

def HIR_ConcatOp : HIR_PureOp<"concat"> {
  let summary = "Joins tensors along an axis";
  let description = [{
    - (C1) `axis` is an axis of the result.
    - (C2) There are inputs, and their types differ from the result's only along `axis`.
    - (C3) Their extents along `axis` add up to the result's.

    ```mlir
    %0 = hir.concat %x, %y axis 0 : (!hir.tensor<[n], f32>, !hir.tensor<[2], f32>)
        -> !hir.tensor<[n + 2], f32>
    ```
  }];
  let arguments = (ins Variadic<HIR_Tensor>:$inputs, I64Attr:$axis);
  let operandFormat = "$inputs `axis` $axis";
  let hasFolder = 1;
}

def HIR_GatherOp : HIR_PureOp<"gather"> {
  let summary = "Looks elements up by their coordinates";
  let description = [{
    `result[i] = data[indices[0][i], indices[1][i], ...]`. An axis that is taken
    whole is indexed by a `hir.iota`. A negative index counts from the end, and
    one out of range is an error at run time.

    - (C1) The data has the result's element type.
    - (C2) There is one tensor of indices for each axis of the data.
    - (C3) Each has the result's rank, and each of its extents is the result's or 1.

    ```mlir
    %0 = hir.gather %x[%rows, %columns]
        : (!hir.tensor<[5, 8], f32>, !hir.tensor<[n, 1], i64>, !hir.tensor<[1, 8], i64>)
        -> !hir.tensor<[n, 8], f32>
    ```
  }];
  let arguments = (ins HIR_Tensor:$data, Variadic<HIR_IndexTensor>:$indices);
  let operandFormat = "$data `[` $indices `]`";
}

def HIR_ScatterOp : HIR_PureOp<"scatter", [AllTypesMatch<["data", "result"]>]> {
  let summary = "Changes elements by their coordinates";
  let description = [{
    The result is `data`, but with `updates[i]` at `[indices[0][i], indices[1][i], ...]`,
    for each `i` in row-major order. With a `kind`, an update is combined with what is
    there. Indices behave as those of `hir.gather` do.

    - (C1) The data and the updates have one element type.
    - (C2) There is one tensor of indices for each axis of the data.
    - (C3) Each has the rank of the updates, and each of its extents is theirs or 1.
    - (C4) With a `kind`, the elements are numbers.

    ```mlir
    %0 = hir.scatter %u into %x[%rows] by sum
        : (!hir.tensor<[5], f32>, !hir.tensor<[n], f32>, !hir.tensor<[n], i64>)
        -> !hir.tensor<[5], f32>
    ```
  }];
  let arguments = (ins HIR_Tensor:$data, HIR_Tensor:$updates, Variadic<HIR_IndexTensor>:$indices,
                       OptionalAttr<HIR_ReduceKind>:$kind);
  let operandFormat = "$updates `into` $data `[` $indices `]` (`by` $kind^)?";
}

//===----------------------------------------------------------------------===//
// Ops that combine elements
//===----------------------------------------------------------------------===//

def HIR_ReduceOp : HIR_PureOp<"reduce"> {
  let summary = "Combines the elements along some axes";
  let description = [{
    The order is unspecified. An empty axis gives the identity of `kind`.

    - (C1) `axes` are axes of the input, in rising order.
    - (C2) The result's type is the input's, with 1 for each of `axes`.
    - (C3) The elements are numbers.

    ```mlir
    %0 = hir.reduce sum %x axes [1] : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 1], f32>
    ```
  }];
  let arguments = (ins HIR_ReduceKind:$kind, HIR_Tensor:$input, DenseI64ArrayAttr:$axes);
  let operandFormat = "$kind $input `axes` $axes";
  let hasFolder = 1;
}

def HIR_ScanOp : HIR_SameTypeOp<"scan"> {
  let summary = "Combines each element with those before it along an axis";
  let description = [{
    - (C1) `axis` is an axis of the input.
    - (C2) The elements are numbers.

    ```mlir
    %0 = hir.scan sum %x axis 1 : !hir.tensor<[n, 8], i64>
    ```
  }];
  let arguments = (ins HIR_ReduceKind:$kind, HIR_Tensor:$input, I64Attr:$axis);
  let operandFormat = "$kind $input `axis` $axis";
}

def HIR_SortOp : HIR_PureOp<"sort"> {
  let summary = "The indices that put each line along an axis in order";
  let description = [{
    Equal elements keep their order. NaN is larger than every number. A result that is
    shorter along `axis` holds the first of the indices.

    - (C1) `axis` is an axis of the input.
    - (C2) The result has the input's shape, but may be shorter along `axis`.

    ```mlir
    %0 = hir.sort %x axis 1 descending true : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 8], i64>
    ```
  }];
  let arguments = (ins HIR_Tensor:$input, I64Attr:$axis, BoolAttr:$descending);
  let results = (outs HIR_IndexTensor:$result);
  let operandFormat = "$input `axis` $axis `descending` $descending";
}
