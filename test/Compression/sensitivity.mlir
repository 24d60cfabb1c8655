// RUN: %python %inputs/make_rows.py independent %t.npy
// RUN: itc-opt %s --mir-sensitivity=calibration=%t.npy | FileCheck %s
// RUN: itc-opt %s --mir-sensitivity | FileCheck %s --check-prefix=GENERATED --implicit-check-not=activation_error
// RUN: itc-opt %s --mir-sensitivity="calibration=%t.npy metric=y=none" | FileCheck %s --check-prefix=UNJUDGED

!rows = !hir.tensor<[n, 4], f32>
!wide = !hir.tensor<[n, 16], f32>

// The columns are orthogonal, so for any input, noise as strong as the weights is as strong as
// the output: a sensitivity near 1.
// CHECK: mir.weight @w
// CHECK-SAME: activation_error = {{[0-9.]+}}E-{{[56]}}
// CHECK-SAME: sensitivity = {{0\.[7-9]|1\.[0-2]}}
// CHECK-SAME: work = 6.400000e+01
// GENERATED: mir.weight @w {{.*}}sensitivity = {{0\.[7-9]|1\.[0-2]}}
// UNJUDGED: mir.weight @w {{.*}}sensitivity = 0.000000e+00
mir.weight @w : !hir.tensor<[16, 4], f32> = dense<[
    [2., 2., 2., 2.], [2., -2., 2., -2.], [2., 2., -2., -2.], [2., -2., -2., 2.],
    [2., 2., 2., 2.], [2., -2., 2., -2.], [2., 2., -2., -2.], [2., -2., -2., 2.],
    [2., 2., 2., 2.], [2., -2., 2., -2.], [2., 2., -2., -2.], [2., -2., -2., 2.],
    [2., 2., 2., 2.], [2., -2., 2., -2.], [2., 2., -2., -2.], [2., -2., -2., 2.]]> : tensor<16x4xf32>

func.func @main(%x: !rows) -> (!wide {hir.name = "y"}, !rows {hir.name = "same"}) {
  %y = mir.matmul %x, @w : (!rows) -> !wide
  return %y, %x : !wide, !rows
}
