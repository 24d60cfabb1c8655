//===- HIRTypes.td - Types, attributes and enums of hir ----*- tablegen -*-===//

#ifndef ITC_DIALECT_HIR_IR_HIRTYPES_TD
#define ITC_DIALECT_HIR_IR_HIRTYPES_TD

include "itc/Dialect/HIR/IR/HIRDialect.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

def HIR_ShapeParameter : AttrOrTypeParameter<"::itc::Shape", "symbolic sizes",
                                             "const ::itc::Shape &">;

def HIR_Tensor : TypeDef<HIR_Dialect, "Tensor"> {
  let mnemonic = "tensor";
  let summary = "tensor with symbolic extents";
  let description = [{
    Each extent is a polynomial in the model's free dimensions and in `div`
    (rounding down), `min` and `max` of such polynomials. Two types are equal
    when their extents are provably so. Signless integers are signed, but for
    `i1`, which is a Boolean.

    ```mlir
    !hir.tensor<[batch, 2 * sequence + 1, div(h, 2), 768], f32>
    ```
  }];
  let parameters = (ins HIR_ShapeParameter:$shape, "::mlir::Type":$elementType);
  let builders = [
    TypeBuilderWithInferredContext<(ins "::itc::Shape":$shape,
                                        "::mlir::Type":$elementType), [{
      return $_get(elementType.getContext(), std::move(shape), elementType);
    }]>,
    TypeBuilder<(ins "::itc::Shape":$shape, "::itc::ElementType":$elementType), [{
      checkShape(shape);
      return $_get($_ctxt, std::move(shape), toMLIRType($_ctxt, elementType));
    }]>
  ];
  let assemblyFormat = "`<` custom<Dims>($shape) `,` $elementType `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Throws for a shape that no tensor can have. So do `withShape` and the `get`
    /// that takes an `ElementType`, whose shapes may come from a user's model.
    static void checkShape(const Shape &shape);

    ElementType getHostType() const;
    int64_t getRank() const { return std::ssize(getShape()); }
    TensorType withShape(Shape shape) const;
    TensorType withElementType(ElementType type) const;
  }];
}

class HIR_TensorOf<string check, string name>
    : Type<And<[HIR_Tensor.predicate,
                CPred<"::llvm::cast<::itc::hir::TensorType>($_self).getElementType()." # check>]>,
           "tensor of " # name, "::itc::hir::TensorType">;

def HIR_BoolTensor : HIR_TensorOf<"isSignlessInteger(1)", "i1">;
def HIR_IndexTensor : HIR_TensorOf<"isSignlessInteger(64)", "i64">;
def HIR_FloatTensor : HIR_TensorOf<"isF32()", "f32">;

def HIR_DimsAttr : AttrDef<HIR_Dialect, "Dims"> {
  let mnemonic = "dims";
  let summary = "list of symbolic sizes";
  let description = [{
    Written `#hir<dims[sequence - 1, 0]>`, and in an op's syntax as the bare list.
  }];
  let parameters = (ins HIR_ShapeParameter:$value);
  let assemblyFormat = "`` custom<Dims>($value)";
  let returnType = "const ::itc::Shape &";
  let convertFromStorage = "$_self.getValue()";
  let constBuilderCall = "::itc::hir::DimsAttr::get($_builder.getContext(), $0)";
}

// An optional attribute's accessor cannot return a reference, as `HIR_DimsAttr`'s does.
def HIR_DimsByValue : Attr<HIR_DimsAttr.predicate, "list of symbolic sizes"> {
  let storageType = "::itc::hir::DimsAttr";
  let returnType = "::itc::Shape";
  let convertFromStorage = "$_self.getValue()";
}
def HIR_OptionalDims : OptionalAttr<HIR_DimsByValue>;

def HIR_BlobAttr : AttrDef<HIR_Dialect, "Blob"> {
  let mnemonic = "blob";
  let summary = "bytes in the weight store";
  let description = [{
    The name is a hash of the bytes, so equal weights are one attribute. The op
    that holds it gives the bytes their type and shape.

    ```mlir
    #hir.blob<"99aa06d3014798d86001c324468d497f">
    ```
  }];
  let parameters = (ins StringRefParameter<"the hash, in hexadecimal">:$contentName);
  let assemblyFormat = "`<` $contentName `>`";
  let genVerifyDecl = 1;
}

/// An enum whose cases are written in lower case.
class HIR_Enum<string name, string summary, list<string> cases>
    : I32EnumAttr<name, summary,
                  !foreach(index, !range(cases),
                           I32EnumAttrCase<cases[index], index, !tolower(cases[index])>)> {
  let cppNamespace = "::itc::hir";
}

def HIR_UnaryKind : HIR_Enum<"UnaryKind", "function of one element", [
  "Neg", "Abs", "Sign", "Not", "Floor", "Ceil", "Round", "Sqrt", "Exp", "Log",
  "Tanh", "Erf", "Sigmoid", "Gelu", "Sin", "Cos"]>;

def HIR_BinaryKind : HIR_Enum<"BinaryKind", "function of two elements", [
  "Add", "Sub", "Mul", "Div", "Rem", "Pow", "Min", "Max", "And", "Or", "Xor"]>;

def HIR_CompareKind : HIR_Enum<"CompareKind", "comparison", [
  "Eq", "Ne", "Lt", "Le", "Gt", "Ge"]>;

def HIR_ReduceKind : HIR_Enum<"ReduceKind", "way to combine many elements", [
  "Sum", "Prod", "Min", "Max"]>;

def HIR_CellKind : I32EnumAttr<"CellKind", "recurrent cell", [
  I32EnumAttrCase<"Simple", 0, "simple">, I32EnumAttrCase<"GRU", 1, "gru">,
  I32EnumAttrCase<"ResetFirstGRU", 2, "reset_first_gru">, I32EnumAttrCase<"LSTM", 3, "lstm">,
  I32EnumAttrCase<"CoupledLSTM", 4, "coupled_lstm">]> {
  let cppNamespace = "::itc::hir";
}

let genSpecializedAttr = 0 in
def HIR_Activation : HIR_Enum<"Activation", "activation in a recurrent cell", [
  "Sigmoid", "Tanh", "Relu", "HardSigmoid"]>;

def HIR_ActivationAttr : EnumAttr<HIR_Dialect, HIR_Activation, "activation"> {
  let assemblyFormat = "`<` $value `>`";
}

#endif // ITC_DIALECT_HIR_IR_HIRTYPES_TD
