// RUN: itc-opt %s --mir-prepare --mir-generate-kernels=target=avx2 | FileCheck %s

mir.weight @wide : !hir.tensor<[32, 1, 1, 4], f32> = dense<1.0> : tensor<32x1x1x4xf32>
mir.weight @each : !hir.tensor<[32, 3, 3, 1], f32> = dense<1.0> : tensor<32x3x3x1xf32>

// An image that would leave the cache is made, padded and read in one kernel.
// CHECK-LABEL: llvm.func internal @large
// CHECK: llvm.mlir.addressof @conv
// CHECK-NOT: llvm.mlir.addressof
// CHECK: llvm.func internal
func.func @large(%x: !hir.tensor<[1, 99, 99, 4], f32>) -> !hir.tensor<[1, 99, 99, 32], f32> {
  %a = mir.conv %x, @wide strides [1, 1] dilations [1, 1]
      : (!hir.tensor<[1, 99, 99, 4], f32>) -> !hir.tensor<[1, 99, 99, 32], f32>
  %b = mir.conv %a, @each strides [1, 1] dilations [1, 1] low [1, 1] {groups = 32}
      : (!hir.tensor<[1, 99, 99, 32], f32>) -> !hir.tensor<[1, 99, 99, 32], f32>
  return %b : !hir.tensor<[1, 99, 99, 32], f32>
}

// CHECK-LABEL: llvm.func internal @small
// CHECK: llvm.mlir.addressof @conv
// CHECK: llvm.mlir.addressof @pad
// CHECK: llvm.mlir.addressof @conv
func.func @small(%x: !hir.tensor<[1, 9, 9, 4], f32>) -> !hir.tensor<[1, 9, 9, 32], f32> {
  %a = mir.conv %x, @wide strides [1, 1] dilations [1, 1]
      : (!hir.tensor<[1, 9, 9, 4], f32>) -> !hir.tensor<[1, 9, 9, 32], f32>
  %b = mir.conv %a, @each strides [1, 1] dilations [1, 1] low [1, 1] {groups = 32}
      : (!hir.tensor<[1, 9, 9, 32], f32>) -> !hir.tensor<[1, 9, 9, 32], f32>
  return %b : !hir.tensor<[1, 9, 9, 32], f32>
}
