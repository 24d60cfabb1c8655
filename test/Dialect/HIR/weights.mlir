// A folded constant that is too large to be inline goes to a folder beside the text.
// RUN: rm -rf %t && mkdir -p %t/elsewhere
// RUN: itc-opt %s --canonicalize -o %t/first.mlir
// RUN: FileCheck %s --check-prefix=FIRST < %t/first.mlir
// FIRST: module attributes {hir.weights = "first.weights"}
// FIRST: hir.constant blob<"{{[0-9a-f]+}}"> : !hir.tensor<[32, 16], f32>

// Later files find the same folder from wherever they are.
// RUN: itc-opt %t/first.mlir -o %t/elsewhere/second.mlir
// RUN: FileCheck %s --check-prefix=SECOND < %t/elsewhere/second.mlir
// SECOND: hir.weights = "../first.weights"
// RUN: itc-opt %t/elsewhere/second.mlir | itc-opt | FileCheck %s --check-prefix=PIPED
// PIPED: hir.weights = "/{{.*}}/first.weights"

// RUN: rm -r %t/first.weights
// RUN: not itc-opt %t/first.mlir -o %t/third.mlir 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not ls %t/third.mlir
// MISSING: the weight {{[0-9a-f]+}} is missing from {{.*}}first.weights

func.func @main() -> !hir.tensor<[32, 16], f32> {
  %0 = hir.constant dense<1.0> : tensor<16x32xf32>
  %1 = hir.transpose %0 [1, 0] : (!hir.tensor<[16, 32], f32>) -> !hir.tensor<[32, 16], f32>
  return %1 : !hir.tensor<[32, 16], f32>
}
