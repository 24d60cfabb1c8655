// RUN: %python %inputs/make_rows.py independent %t.npy
// RUN: itc-opt %s --mir-sensitivity=calibration=%t.npy | FileCheck %s
// RUN: itc-opt %s --mir-sensitivity | FileCheck %s --check-prefix=GENERATED --implicit-check-not=activation_error
// RUN: itc-opt %s --mir-sensitivity="calibration=%t.npy metric=y=none" | FileCheck %s --check-prefix=UNJUDGED

!rows = !hir.tensor<[n, 4], f32>
!wide = !hir.tensor<[n, 64], f32>

// Noise as strong as the weights is as strong as the output: a sensitivity near 1.
// CHECK: mir.weight @w
// CHECK-SAME: activation_error = {{[0-9.]+}}E-{{[45]}}
// CHECK-SAME: sensitivity = {{0\.[6-9]|1\.[0-5]}}
// CHECK-SAME: work = 2.560000e+02
// GENERATED: mir.weight @w {{.*}} sensitivity = {{0\.[6-9]|1\.[0-5]}}
// UNJUDGED: mir.weight @w {{.*}} sensitivity = 0.000000e+00
mir.weight @w : !hir.tensor<[64, 4], f32> = dense<2.0> : tensor<64x4xf32>

func.func @main(%x: !rows) -> (!wide {hir.name = "y"}, !rows {hir.name = "same"}) {
  %y = mir.matmul %x, @w : (!rows) -> !wide
  return %y, %x : !wide, !rows
}
