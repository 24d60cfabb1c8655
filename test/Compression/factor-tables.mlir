// RUN: itc-opt %s --mir-factor-tables | FileCheck %s

// CHECK: mir.weight @shifted {{.*}} = dense<0.000000e+00>
mir.weight @shifted : !hir.tensor<[256, 1], f32> = dense<3.0> : tensor<256x1xf32>
// CHECK: mir.weight @tied {{.*}} = dense<5.000000e+00>
mir.weight @tied : !hir.tensor<[256, 1], f32> = dense<5.0> : tensor<256x1xf32>

!ids = !hir.tensor<[n], i64>
!rows = !hir.tensor<[n, 1], f32>

// CHECK: %[[MEAN:.*]] = mir.constant dense<3.000000e+00>
// CHECK: mir.embedding %{{.*}}, @shifted bias %[[MEAN]]
// CHECK: mir.embedding %{{.*}}, @tied :
func.func @main(%ids: !ids) -> (!rows, !hir.tensor<[n, 256], f32>) {
  %a = mir.embedding %ids, @shifted : (!ids) -> !rows
  %b = mir.embedding %ids, @tied : (!ids) -> !rows
  %logits = mir.matmul %b, @tied : (!rows) -> !hir.tensor<[n, 256], f32>
  return %a, %logits : !rows, !hir.tensor<[n, 256], f32>
}
