// RUN: itc-opt %s --load-pass-plugin=%plugin --pass-pipeline='builtin.module(least-bits{bits=6})' \
// RUN:   | FileCheck %s

!rows = !hir.tensor<[n, 4], f32>
!matrix = !hir.tensor<[4, 4], f32>

// CHECK: @narrow {{.*}} {bits = 6 : i64, reason = "raised by least-bits"}
mir.weight @narrow : !matrix = dense<1.0> : tensor<4x4xf32> {bits = 3}
// CHECK: @wide {{.*}} {bits = 8 : i64}
mir.weight @wide : !matrix = dense<2.0> : tensor<4x4xf32> {bits = 8}

func.func @main(%x: !rows) -> !rows {
  %h = mir.matmul %x, @narrow : (!rows) -> !rows
  %y = mir.matmul %h, @wide : (!rows) -> !rows
  return %y : !rows
}
