// RUN: %python %inputs/make_rows.py independent %t.npy
// RUN: itc-opt %s --mir-quantize=calibration=%t.npy | FileCheck %s
// RUN: not itc-opt %s --mir-quantize 2>&1 | FileCheck %s --check-prefix=NO-DATA
// RUN: sed 's/activation_bits = 8/activation_bits = 32/' %s | itc-opt --mir-quantize | FileCheck %s --check-prefix=PLAIN

// NO-DATA: layer 'product' is planned with 8-bit activations, which need calibration data

!rows = !hir.tensor<[n, 4], f32>
!line = !hir.tensor<[1, n, 4], f32>
!column = !hir.tensor<[n, 1], f32>

// The width becomes what the integers need.
// PLAIN: @product : !hir.tensor<[1, 4], i8> = dense<{{\[}}[2, -6, 0, 5]]> {{.*}} bits = 4
mir.weight @product : !hir.tensor<[1, 4], f32> = dense<[[1.1, -2.9, 0.2, 2.6]]> : tensor<1x4xf32>
    {bits = 8, step = 0.5, activation_bits = 8}
mir.weight @filter : !hir.tensor<[4, 1, 4], f32> = dense<1.0> : tensor<4x1x4xf32> {bits = 4, activation_bits = 8}
// CHECK: @half : !hir.tensor<[1, 4], f16>
mir.weight @half : !hir.tensor<[1, 4], f32> = dense<3.0> : tensor<1x4xf32> {bits = 16}
// CHECK: @unplanned : !hir.tensor<[1, 4], f32>
mir.weight @unplanned : !hir.tensor<[1, 4], f32> = dense<4.0> : tensor<1x4xf32>

func.func @main(%x: !rows) -> (!column, !line, !column, !column) {
  // CHECK: %[[ROWS:.*]], %[[SCALES:.*]] = mir.quantize_rows %arg0
  // CHECK: %[[SUMS:.*]] = mir.matmul %[[ROWS]], @product {parts = {bias = {{.*}}, centers = {{.*}}, gains = {{.*}}, scales = {{.*}}, zero_point = 128 : i64}
  // CHECK: mir.map [n, 1] (%[[SUMS]], {{.*}}%[[SCALES]])
  // PLAIN: mir.matmul %arg0, @product
  // PLAIN: arith.constant 5.000000e-01
  %a = mir.matmul %x, @product : (!rows) -> !column

  // The residual reads the convolution's bytes.
  // CHECK: %[[BYTES:.*]] = mir.quantize %
  // CHECK: %[[RESTORED:.*]] = mir.map [1, n, 4] (%[[BYTES]]
  // CHECK: mir.conv %[[BYTES]], @filter
  // CHECK: mir.map [1, n, 4] (%{{.*}}, %[[RESTORED]])
  %line = mir.view %x offset [0] strides [0, 4, 1] : (!rows) -> !line
  %c = mir.conv %line, @filter strides [1] dilations [1] : (!line) -> !line
  %b = mir.map [1, n, 4] (%c, %line) : (!line, !line) -> !line {
  ^bb0(%u: f32, %v: f32):
    %sum = arith.addf %u, %v : f32
    mir.yield %sum : f32
  }

  // CHECK: mir.matmul %arg0, @half
  %h = mir.matmul %x, @half : (!rows) -> !column
  %f = mir.matmul %x, @unplanned : (!rows) -> !column
  return %a, %b, %h, %f : !column, !line, !column, !column
}
