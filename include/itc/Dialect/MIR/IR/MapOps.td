//===- MapOps.td - mir.map and the scalar ops inside it ----*- tablegen -*-===//

def MIR_MapOp : MIR_Op<"map", [RecursiveMemoryEffects, SingleBlock]> {
  let summary = "A scalar program at each point of a domain";
  let description = [{
    The region takes an element of each input and yields an element of each result.
    With an `axis`, it may use `mir.reduce` to combine a value along that axis, any
    number of times, so a norm or a softmax is one map.

    A map that does not reduce, and is the only user of a layer, a pool or a
    `mir.batch_matmul`, becomes that kernel's epilogue.

    - (C1) Each extent of an input is the domain's, or 1.
    - (C2) A result has the domain's shape, or 1 along `axis` if it is the same all along it.
    - (C3) The region's arguments and yielded values have the signless element types.
    - (C4) The region holds only constants, elementwise ops and `mir`'s scalar ops.

    ```mlir
    %y = mir.map [n, 8] axis 1 (%x) : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 8], f32> {
    ^bb0(%v: f32):
      %sum = mir.reduce <add> %v : f32
      %share = arith.divf %v, %sum : f32
      mir.yield %share : f32
    }
    ```
  }];
  let arguments = (ins Variadic<HIR_Tensor>:$inputs, HIR_DimsAttr:$domain, OptionalAttr<I64Attr>:$axis);
  let results = (outs Variadic<HIR_Tensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $domain (`axis` $axis^)? ` ` `(` $inputs `)` attr-dict `:` functional-type(operands, results) $region
  }];
  let extraClassDeclaration = [{
    const Shape &getShape() { return getDomain(); }
    ::mlir::OperandRange getYielded() { return getBody()->getTerminator()->getOperands(); }
    /// The input that this map can be the epilogue of, if any.
    ::mlir::Value getEpilogueSource();
    /// The region's values that depend on the last axis alone, and on none of `varying`.
    ::llvm::DenseSet<::mlir::Value> getChannelValues(::mlir::ValueRange varying = {});
  }];
  let hasRegionVerifier = 1;
}

class MIR_ScalarOp<string mnemonic, list<Trait> traits = []>
    : MIR_Op<mnemonic, !listconcat([Pure, HasParent<"MapOp">], traits)>;

def MIR_YieldOp : MIR_ScalarOp<"yield", [Terminator]> {
  let summary = "The elements of a map's results";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

def MIR_IndexOp : MIR_ScalarOp<"index"> {
  let summary = "The position along one axis of the map's domain";
  let arguments = (ins I64Attr:$axis);
  let results = (outs I64:$result);
  let assemblyFormat = "$axis attr-dict";
  let hasVerifier = 1;
}

def MIR_SizeOp : MIR_ScalarOp<"size"> {
  let summary = "The value of a symbolic size";
  let description = [{
    ```mlir
    %n = mir.size [batch * sequence]
    ```
  }];
  let arguments = (ins HIR_DimsAttr:$size);
  let results = (outs I64:$result);
  let assemblyFormat = "$size attr-dict";
  let hasVerifier = 1;
}

def MIR_ElementOp : MIR_ScalarOp<"element"> {
  let summary = "Any element of a tensor from outside the map";
  let description = [{
    The indices must be in range; see `mir.check_indices`.

    ```mlir
    %v = mir.element %table[%row, %column] : !hir.tensor<[100, 8], f32> -> f32
    ```
  }];
  let arguments = (ins HIR_Tensor:$tensor, Variadic<I64>:$indices);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$tensor `[` $indices `]` attr-dict `:` qualified(type($tensor)) `->` type($result)";
  let hasVerifier = 1;
}

def MIR_ReduceOp : MIR_ScalarOp<"reduce", [SameOperandsAndResultType]> {
  let summary = "A value combined along the map's axis";
  let arguments = (ins Vector_CombiningKindAttr:$kind, AnyType:$input);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$kind $input attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def MIR_GeluOp : MIR_ScalarOp<"gelu"> {
  let summary = "A value times the normal distribution function at that value";
  let arguments = (ins F32:$input);
  let results = (outs F32:$result);
  let assemblyFormat = "$input attr-dict";
}

def MIR_ToByteOp : MIR_ScalarOp<"to_byte"> {
  let summary = "The nearest unsigned byte";
  let description = [{
    Ties go to the even byte, and NaN gives 0. A value of 2^31 or more may give any byte.
  }];
  let arguments = (ins F32:$input);
  let results = (outs I8:$result);
  let assemblyFormat = "$input attr-dict";
}
