// RUN: itc-opt %s --canonicalize | FileCheck %s

!rows = !hir.tensor<[n, 8], f32>
!row = !hir.tensor<[1, 8], f32>
!unit = !hir.tensor<[1, 1], f32>

// CHECK-LABEL: func @identities
// CHECK-NEXT: return %arg0
func.func @identities(%x: !rows) -> !rows {
  %zero = hir.constant dense<0.0> : tensor<1x8xf32>
  %one = hir.constant dense<1.0> : tensor<1x1xf32>
  %0 = hir.binary add %zero, %x : (!row, !rows) -> !rows
  %1 = hir.binary mul %0, %one : (!rows, !unit) -> !rows
  %2 = hir.cast %1 : (!rows) -> !rows
  %3 = hir.slice %2 starts [0, 0] steps [1, 1] : (!rows) -> !rows
  %4 = hir.pad %3 low [0, 0] value 0.0 : (!rows) -> !rows
  %5 = hir.concat %4 axis 0 : (!rows) -> !rows
  %6 = hir.reshape %5 : (!rows) -> !hir.tensor<[8 * n], f32>
  %7 = hir.reshape %6 : (!hir.tensor<[8 * n], f32>) -> !rows
  return %7 : !rows
}

// CHECK-LABEL: func @not_identities
// CHECK: hir.binary sub
// CHECK: hir.slice
func.func @not_identities(%x: !rows) -> !rows {
  %zero = hir.constant dense<0.0> : tensor<1x1xf32>
  %0 = hir.binary sub %zero, %x : (!unit, !rows) -> !rows
  %1 = hir.slice %0 starts [0, 7] steps [1, -1] : (!rows) -> !rows
  return %1 : !rows
}

// CHECK-LABEL: func @transposes
// CHECK-NEXT: hir.transpose %arg0 [1, 2, 0]
// CHECK-NEXT: return
func.func @transposes(%x: !hir.tensor<[a, b, c], f32>) -> !hir.tensor<[b, c, a], f32> {
  %0 = hir.transpose %x [1, 0, 2] : (!hir.tensor<[a, b, c], f32>) -> !hir.tensor<[b, a, c], f32>
  %1 = hir.transpose %0 [0, 2, 1] : (!hir.tensor<[b, a, c], f32>) -> !hir.tensor<[b, c, a], f32>
  return %1 : !hir.tensor<[b, c, a], f32>
}

// CHECK-LABEL: func @broadcasts_sink
// CHECK-NEXT: hir.unary exp %arg0 : !hir.tensor<[1, 8], f32>
// CHECK-NEXT: hir.reshape %0 : {{.*}} -> !hir.tensor<[1, 1, 8], f32>
// CHECK-NEXT: hir.broadcast %1
// CHECK-NEXT: return
func.func @broadcasts_sink(%x: !row) -> !hir.tensor<[n, 1, 8], f32> {
  %0 = hir.broadcast %x : (!row) -> !rows
  %1 = hir.unary exp %0 : !rows
  %2 = hir.reshape %1 : (!rows) -> !hir.tensor<[n, 1, 8], f32>
  return %2 : !hir.tensor<[n, 1, 8], f32>
}

// CHECK-LABEL: func @broadcast_stays_above_a_merge
// CHECK-NEXT: hir.broadcast
// CHECK-NEXT: hir.reshape
func.func @broadcast_stays_above_a_merge(%x: !row) -> !hir.tensor<[8 * n], f32> {
  %0 = hir.broadcast %x : (!row) -> !rows
  %1 = hir.reshape %0 : (!rows) -> !hir.tensor<[8 * n], f32>
  return %1 : !hir.tensor<[8 * n], f32>
}

!heads = !hir.tensor<[n, 2, 8, 8], f32>
!keys = !hir.tensor<[n, 1, 1, 8], f32>

// CHECK-LABEL: func @attention_mask
// CHECK-NEXT: hir.attention %arg0, %arg0, %arg0 mask %arg1
func.func @attention_mask(%x: !heads, %mask: !keys) -> !heads {
  %0 = hir.broadcast %mask : (!keys) -> !heads
  %1 = hir.attention %x, %x, %x mask %0 scale 1.0 : (!heads, !heads, !heads, !heads) -> !heads
  return %1 : !heads
}

// CHECK-LABEL: func @requires
// CHECK-NEXT: hir.require [n, 512], "open"
// CHECK-NEXT: return
func.func @requires() {
  hir.require [min(n, 512), n], "proven"
  hir.require [n, 512], "open"
  return
}

!line = !hir.tensor<[n], i64>
!column = !hir.tensor<[n, 1], i64>
!number = !hir.tensor<[1, 1], i64>
!flags = !hir.tensor<[n, 1], i1>

// CHECK-LABEL: func @iotas
// CHECK: %[[IOTA:.*]] = hir.iota axis 0 : !hir.tensor<[n, 1], i64>
// CHECK-NEXT: return %[[IOTA]], %arg0
func.func @iotas(%x: !flags) -> (!column, !flags) {
  %zero = hir.constant dense<0> : tensor<1x1xi64>
  %0 = hir.iota axis 0 : !line
  %1 = hir.reshape %0 : (!line) -> !column
  %2 = hir.compare ge %1, %zero : (!column, !number) -> !flags
  %3 = hir.binary and %2, %x : (!flags, !flags) -> !flags
  return %1, %3 : !column, !flags
}

!flat = !hir.tensor<[8 * n], f32>
!across = !hir.tensor<[1, 8], i64>
!grid = !hir.tensor<[n, 8], i64>

// CHECK-LABEL: func @gather_in_order
// CHECK: hir.reshape %arg0
// CHECK: hir.gather %arg0
// CHECK-NEXT: return
func.func @gather_in_order(%x: !flat) -> (!rows, !rows) {
  %eight = hir.constant dense<8> : tensor<1x1xi64>
  %row = hir.iota axis 0 : !column
  %column = hir.iota axis 1 : !across
  %start = hir.binary mul %row, %eight : (!column, !number) -> !column
  %ordered = hir.binary add %start, %column : (!column, !across) -> !grid
  %0 = hir.gather %x[%ordered] : (!flat, !grid) -> !rows
  %sheared = hir.binary add %row, %column : (!column, !across) -> !grid
  %1 = hir.gather %x[%sheared] : (!flat, !grid) -> !rows
  return %0, %1 : !rows, !rows
}

!table = !hir.tensor<[4], i64>
!some = !hir.tensor<[min(n, 4)], i64>

// The second gather stays, since it is what checks the indices.
// CHECK-LABEL: func @gather_uniform_data
// CHECK: hir.broadcast {{.*}} -> !hir.tensor<[min(n, 4)], i64>
// CHECK-NEXT: hir.gather %{{.*}}[%arg0]
func.func @gather_uniform_data(%unknown: !line) -> (!some, !line) {
  %data = hir.constant dense<7> : tensor<4xi64>
  %known = hir.iota axis 0 : !some
  %0 = hir.gather %data[%known] : (!table, !some) -> !some
  %1 = hir.gather %data[%unknown] : (!table, !line) -> !line
  return %0, %1 : !some, !line
}

// CHECK-LABEL: func @embedding_of_one_row
// CHECK-NEXT: hir.constant dense<{{.}}[3.000000e+00, 4.000000e+00]]>
// CHECK-NEXT: hir.broadcast
func.func @embedding_of_one_row() -> !hir.tensor<[n, 2], f32> {
  %table = hir.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %row = hir.constant dense<1> : tensor<1xi64>
  %rows = hir.broadcast %row : (!hir.tensor<[1], i64>) -> !line
  %0 = hir.embedding %table[%rows] : (!hir.tensor<[2, 2], f32>, !line) -> !hir.tensor<[n, 2], f32>
  return %0 : !hir.tensor<[n, 2], f32>
}
