// RUN: itc-opt %s --mir-expand | FileCheck %s

!row = !hir.tensor<[2], f32>
!line = !hir.tensor<[1, 8, 2], f32>
!half = !hir.tensor<[1, 4, 2], f32>
mir.weight @k : !hir.tensor<[2, 3, 2], i8> = dense<1> : tensor<2x3x2xi8>
mir.weight @table : !hir.tensor<[3, 2], i8> = dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi8>

// CHECK-LABEL: func @pads_with_the_zero_point
// CHECK: %[[PADDED:.*]] = mir.pad %arg0 low [0, 1, 0] value 7.000000e+00 {{.*}} -> !hir.tensor<[1, 10, 2], ui8>
// CHECK: %[[SUMS:.*]] = mir.conv %[[PADDED]], @k strides [1] dilations [1] {zero_point = 7 : i64}
// CHECK: mir.map [1, 8, 2] (%[[SUMS]], %{{.*}})
// CHECK: arith.addf
func.func @pads_with_the_zero_point(%x: !hir.tensor<[1, 8, 2], ui8>, %bias: !row) -> !line {
  %y = mir.conv %x, @k bias %bias strides [1] dilations [1] low [1] {zero_point = 7} : (!hir.tensor<[1, 8, 2], ui8>, !row) -> !line
  return %y : !line
}

// CHECK-LABEL: func @pools_bytes
// CHECK: %[[BYTES:.*]] = mir.map [1, 8, 2] (%arg0, {{.*}} -> !hir.tensor<[1, 8, 2], ui8>
// CHECK: %[[PADDED:.*]] = mir.pad %[[BYTES]] low [0, 1, 0] value 0.000000e+00
// CHECK: mir.pool <maximumf> %[[PADDED]]
func.func @pools_bytes(%x: !line) -> !hir.tensor<[1, 4, 2], ui8> {
  %m = mir.pool <maximumf> %x window [3] strides [2] dilations [1] low [1] : (!line) -> !half
  %gain = mir.constant dense<[1.0, 2.0]> : tensor<2xf32> -> !row
  %q = mir.quantize %m gain %gain : (!half, !row) -> !hir.tensor<[1, 4, 2], ui8>
  return %q : !hir.tensor<[1, 4, 2], ui8>
}

// CHECK-LABEL: func @looks_up
// CHECK: %[[TABLE:.*]] = mir.constant {{.*}} -> !hir.tensor<[3, 2], i8>
// CHECK: mir.element %[[TABLE]]
// CHECK-NEXT: arith.sitofp
func.func @looks_up(%ids: !hir.tensor<[n], i64>) -> !hir.tensor<[n, 2], f32> {
  %e = mir.embedding %ids, @table : (!hir.tensor<[n], i64>) -> !hir.tensor<[n, 2], f32>
  return %e : !hir.tensor<[n, 2], f32>
}

// CHECK-LABEL: func @scales_each_row
// CHECK: mir.map [1, 4, 2] axis 2
// CHECK: %[[LARGEST:.*]] = mir.reduce <maxui>
// CHECK: %[[SCALE:.*]] = arith.bitcast %[[LARGEST]]
// CHECK: mir.yield %{{.*}}, %[[SCALE]] : i8, f32
func.func @scales_each_row(%x: !half, %c: !row) {
  %q, %s = mir.quantize_rows %x center %c gain %c
      : (!half, !row, !row) -> (!hir.tensor<[1, 4, 2], ui8>, !hir.tensor<[1, 4, 1], f32>)
  return
}

// 7 * 256 - 32768
// CHECK-LABEL: func @signs_words
// CHECK: %[[WORDS:.*]] = mir.map [1, 8, 2] (%arg0)
// CHECK: arith.xori
// CHECK: mir.matmul %[[WORDS]], @table {zero_point = -30976 : i64} : (!hir.tensor<[1, 8, 2], i16>)
// CHECK: arith.constant 3.906250e-03
func.func @signs_words(%x: !hir.tensor<[1, 8, 2], ui16>) -> !hir.tensor<[1, 8, 3], f32> {
  %y = mir.matmul %x, @table {zero_point = 7} : (!hir.tensor<[1, 8, 2], ui16>) -> !hir.tensor<[1, 8, 3], f32>
  return %y : !hir.tensor<[1, 8, 3], f32>
}

mir.weight @heavy : !hir.tensor<[3, 300], i8> = dense<127> : tensor<3x300xi8>

// These sums could pass 32 bits. The zero point belongs to the high bytes.
// CHECK-LABEL: func @splits_words
// CHECK: %[[BYTES:.*]]:2 = mir.map [8, 300] (%arg0)
// CHECK-DAG: mir.matmul %[[BYTES]]#1, @heavy :
// CHECK-DAG: mir.matmul %[[BYTES]]#0, @heavy {zero_point = 7 : i64}
// CHECK: math.fma
func.func @splits_words(%x: !hir.tensor<[8, 300], ui16>) -> !hir.tensor<[8, 3], f32> {
  %y = mir.matmul %x, @heavy {zero_point = 7} : (!hir.tensor<[8, 300], ui16>) -> !hir.tensor<[8, 3], f32>
  return %y : !hir.tensor<[8, 3], f32>
}
