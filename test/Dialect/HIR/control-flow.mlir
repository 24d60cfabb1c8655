// RUN: itc-opt %s | itc-opt | FileCheck %s
// RUN: itc-opt %s --hir-simplify | FileCheck %s --check-prefix=KEPT

!flag = !hir.tensor<[], i1>
!row = !hir.tensor<[1, 2], f32>
!rows = !hir.tensor<[n, 1, 2], f32>

// CHECK-LABEL: func @nested
// CHECK: hir.while conditional limit [n] carrying (%arg0, %arg1) over (%arg2)
// CHECK: hir.if
// CHECK: } else {
func.func @nested(%flag: !flag, %start: !row, %x: !rows) -> !rows {
  %0:3 = hir.while conditional limit [n] carrying (%flag, %start) over (%x)
      : (!flag, !row, !rows) -> (!flag, !row, !rows) {
  ^bb0(%continues: !flag, %before: !row, %row: !row):
    %chosen = hir.if %continues : (!flag) -> !row {
      hir.yield %before : !row
    } else {
      hir.yield %row : !row
    }
    hir.yield %continues, %row, %chosen : !flag, !row, !row
  }
  return %0#2 : !rows
}

// CHECK: hir.bind_size "k" to %arg1 limit [n]
// KEPT-LABEL: func @slice_stays_below_its_size
// KEPT-NEXT: hir.unary
// KEPT-NEXT: hir.bind_size
// KEPT-NEXT: hir.slice
func.func @slice_stays_below_its_size(%x: !rows, %count: !hir.tensor<[], i64>)
    -> !hir.tensor<[k, 1, 2], f32> {
  %0 = hir.unary exp %x : !rows
  hir.bind_size "k" to %count limit [n] : !hir.tensor<[], i64>
  %1 = hir.slice %0 starts [0, 0, 0] steps [1, 1, 1] : (!rows) -> !hir.tensor<[k, 1, 2], f32>
  return %1 : !hir.tensor<[k, 1, 2], f32>
}

// KEPT-LABEL: func @layer_stays_out_of_the_loop
// KEPT: hir.matmul
// KEPT-NEXT: hir.while
func.func @layer_stays_out_of_the_loop(%x: !row) -> !rows {
  %weight = hir.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %bias = hir.constant dense<[[1.0, 2.0]]> : tensor<1x2xf32>
  %product = hir.matmul %x, %weight : (!row, !hir.tensor<[2, 2], f32>) -> !row
  %0 = hir.while limit [n] carrying () : () -> !rows {
    %sum = hir.binary add %product, %bias : (!row, !row) -> !row
    hir.yield %sum : !row
  }
  return %0 : !rows
}
