// RUN: itc-opt %s --hir-fold-affine | FileCheck %s

!rows = !hir.tensor<[n, 2], f32>
!row = !hir.tensor<[1, 2], f32>
!matrix = !hir.tensor<[2, 2], f32>

// CHECK-LABEL: func @matmul
// CHECK-DAG: %[[W:.*]] = hir.constant dense<{{.}}[2.000000e+00, 6.000000e+00], [6.000000e+00, 1.200000e+01]]>
// CHECK-DAG: %[[B:.*]] = hir.constant dense<[-4.000000e+00, -9.000000e+00]>
// CHECK: hir.matmul %arg0, %[[W]] bias %[[B]] {layer = "dense"}
// CHECK-NEXT: return
func.func @matmul(%x: !rows) -> !rows {
  %w = hir.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %c = hir.constant dense<[[2.0, 3.0]]> : tensor<1x2xf32>
  %0 = hir.matmul %x, %w {layer = "dense"} : (!rows, !matrix) -> !rows
  %1 = hir.binary sub %0, %c : (!rows, !row) -> !rows
  %2 = hir.binary mul %c, %1 : (!row, !rows) -> !rows
  return %2 : !rows
}

!signal = !hir.tensor<[n, 2, 2], f32>
!filter = !hir.tensor<[2, 1, 1], f32>

// The last constant varies along the signal, so it stays.
// CHECK-LABEL: func @conv
// CHECK: %[[W:.*]] = hir.constant dense<{{.+}}4.000000e+00{{.+}}2.000000e+00{{.+}}> : tensor<2x1x1xf32>
// CHECK: %[[Y:.*]] = hir.conv %arg0, %[[W]] strides
// CHECK-NEXT: hir.binary add %[[Y]]
func.func @conv(%x: !signal) -> !signal {
  %w = hir.constant dense<8.0> : tensor<2x1x1xf32>
  %channels = hir.constant dense<[[[2.0], [4.0]]]> : tensor<1x2x1xf32>
  %positions = hir.constant dense<[[[2.0, 4.0]]]> : tensor<1x1x2xf32>
  %0 = hir.conv %x, %w strides [1] dilations [1] low [0] groups 2 : (!signal, !filter) -> !signal
  %1 = hir.binary div %0, %channels : (!signal, !hir.tensor<[1, 2, 1], f32>) -> !signal
  %2 = hir.binary add %1, %positions : (!signal, !hir.tensor<[1, 1, 2], f32>) -> !signal
  return %2 : !signal
}

// CHECK-LABEL: func @shared_weight
// CHECK: hir.binary mul
func.func @shared_weight(%x: !rows) -> !rows {
  %w = hir.constant dense<3.0> : tensor<2x2xf32>
  %c = hir.constant dense<2.0> : tensor<1x2xf32>
  %0 = hir.matmul %x, %w : (!rows, !matrix) -> !rows
  %1 = hir.matmul %0, %w : (!rows, !matrix) -> !rows
  %2 = hir.binary mul %1, %c : (!rows, !row) -> !rows
  return %2 : !rows
}

// CHECK-LABEL: func @shared_result
// CHECK: hir.binary add
func.func @shared_result(%x: !rows) -> (!rows, !rows) {
  %w = hir.constant dense<3.0> : tensor<2x2xf32>
  %c = hir.constant dense<2.0> : tensor<1x2xf32>
  %0 = hir.matmul %x, %w : (!rows, !matrix) -> !rows
  %1 = hir.binary add %0, %c : (!rows, !row) -> !rows
  return %0, %1 : !rows, !rows
}

// CHECK-LABEL: func @division_by_zero
// CHECK: hir.binary div
func.func @division_by_zero(%x: !rows) -> !rows {
  %w = hir.constant dense<3.0> : tensor<2x2xf32>
  %c = hir.constant dense<[[1.0, 0.0]]> : tensor<1x2xf32>
  %0 = hir.matmul %x, %w : (!rows, !matrix) -> !rows
  %1 = hir.binary div %0, %c : (!rows, !row) -> !rows
  return %1 : !rows
}
