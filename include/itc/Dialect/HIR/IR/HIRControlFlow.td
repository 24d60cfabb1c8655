//===- HIRControlFlow.td - Where data decides what runs ----*- tablegen -*-===//
//
// Part of HIROps.td. A region may use any value from around it. `mir` keeps these
// ops as they are.
//
//===----------------------------------------------------------------------===//

def HIR_IfOp : HIR_Op<"if", [RecursiveMemoryEffects, NoRegionArguments]> {
  let summary = "Runs one of two regions";
  let description = [{
    The requirements and the indices of the other region are not checked.

    - (C1) The condition is a scalar.
    - (C2) Each region yields values of the results' types.
    - (C3) No result has a size that a region binds.

    ```mlir
    %0 = hir.if %c : (!hir.tensor<[], i1>) -> !hir.tensor<[n], f32> {
      hir.yield %x : !hir.tensor<[n], f32>
    } else {
      hir.yield %y : !hir.tensor<[n], f32>
    }
    ```
  }];
  let arguments = (ins HIR_BoolTensor:$condition);
  let results = (outs Variadic<HIR_Tensor>:$results);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let assemblyFormat = [{
    $condition attr-dict `:` functional-type(operands, results) $thenRegion `else` $elseRegion
  }];
}

def HIR_WhileOp : HIR_Op<"while", [RecursiveMemoryEffects, AttrSizedOperandSegments]> {
  let summary = "Runs a region again and again";
  let description = [{
    Step `i` takes the carried values and row `i` of each sequence. It yields the next
    carried values, and then row `i` of each *stack*. The results are the last carried
    values and the stacks.

    The loop ends after `limit` steps or, if it is `conditional`, before a step whose
    first carried value is false. The rows of the steps that never run are zeros.

    - (C1) There is a limit of one size, or else a condition and no sequence or stack.
    - (C2) A condition is a scalar `i1`.
    - (C3) Each sequence and each stack has `limit` rows.
    - (C4) The region's arguments, what it yields and the results have the types above.
    - (C5) No result has a size that the region binds.

    ```mlir
    %total, %sums = hir.while limit [n] carrying (%zero) over (%x)
        : (!hir.tensor<[], f32>, !hir.tensor<[n], f32>)
        -> (!hir.tensor<[], f32>, !hir.tensor<[n], f32>) {
    ^bb0(%sofar: !hir.tensor<[], f32>, %row: !hir.tensor<[], f32>):
      %sum = hir.binary add %sofar, %row
          : (!hir.tensor<[], f32>, !hir.tensor<[], f32>) -> !hir.tensor<[], f32>
      hir.yield %sum, %sum : !hir.tensor<[], f32>, !hir.tensor<[], f32>
    }
    ```
  }];
  let arguments = (ins Variadic<HIR_Tensor>:$carried, Variadic<HIR_Tensor>:$sequences,
                       HIR_OptionalDims:$limit, UnitAttr:$conditional);
  let results = (outs Variadic<HIR_Tensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    (`conditional` $conditional^)? (`limit` $limit^)? `carrying` ` ` `(` $carried `)`
    (`over` ` ` `(` $sequences^ `)`)? attr-dict `:` functional-type(operands, results) $region
  }];
  let extraClassDeclaration = [{
    ::mlir::Block &getBody() { return getRegion().front(); }
    ::mlir::ResultRange getStacks() { return getResults().drop_front(getCarried().size()); }
  }];
}

def HIR_YieldOp : HIR_Op<"yield", [Pure, Terminator, ParentOneOf<["IfOp", "WhileOp"]>]> {
  let summary = "The results of a region";
  let arguments = (ins Variadic<HIR_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 0;
}

def HIR_BindSizeOp : HIR_Op<"bind_size"> {
  let summary = "Makes a number that the model computes a size";
  let description = [{
    Later ops of the block may use `name` as they use a free dimension, so a slice to a
    run-time count is this op and a `hir.slice`. The run fails unless the value is from 0
    to `limit`, which is what memory is planned for.

    Ops depend on a size through their types and attributes, which MLIR does not track.
    A pass must not move work above this op; see `canHoist`.

    - (C1) The value is a scalar, and `limit` holds one size.

    ```mlir
    hir.bind_size "found" to %count limit [n] : !hir.tensor<[], i64>
    ```
  }];
  let arguments = (ins StrAttr:$name, HIR_IndexTensor:$value, HIR_DimsAttr:$limit);
  let assemblyFormat = "$name `to` $value `limit` $limit attr-dict `:` qualified(type($value))";
  let extraClassDeclaration = [{
    /// What to say of a value out of range, in the form of a `hir.require`'s message.
    std::string getMessage();
  }];
}
