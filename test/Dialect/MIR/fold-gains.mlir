// RUN: itc-opt %s --mir-expand --cse --mir-fuse --mir-fold-gains | FileCheck %s

!row = !hir.tensor<[2], f32>
!channels = !hir.tensor<[1, 2], f32>
!rows = !hir.tensor<[n, 2], f32>
!bytes = !hir.tensor<[n, 2], ui8>
mir.weight @w : !hir.tensor<[2, 2], i8> = dense<1> : tensor<2x2xi8>

// One multiplication of the sums is left, and the ReLU is gone.
// CHECK-LABEL: func @folds
// CHECK: ^bb0(%[[SUM:.*]]: f32, %[[SCALE:.*]]: f32, %[[GAIN:.*]]: f32):
// CHECK-NOT: arith.select
// CHECK: %[[FACTOR:.*]] = arith.mulf %[[SCALE]], %[[GAIN]]
// CHECK-NEXT: %[[LEVEL:.*]] = math.fma %[[SUM]], %[[FACTOR]],
// CHECK-NEXT: arith.cmpf
// CHECK-NEXT: %[[CLAMPED:.*]] = arith.select %{{.*}}, %{{.*}}, %[[LEVEL]]
// CHECK-NEXT: mir.to_byte %[[CLAMPED]]
func.func @folds(%x: !bytes, %scales: !channels) -> !bytes {
  %sums = mir.matmul %x, @w : (!bytes) -> !rows
  %y = mir.map [n, 2] (%sums, %scales) : (!rows, !channels) -> !rows {
  ^bb0(%sum: f32, %scale: f32):
    %zero = arith.constant 0.0 : f32
    %scaled = arith.mulf %sum, %scale : f32
    %negative = arith.cmpf olt, %scaled, %zero : f32
    %relu = arith.select %negative, %zero, %scaled : f32
    mir.yield %relu : f32
  }
  %gain = mir.constant dense<[1.0, 2.0]> : tensor<2xf32> -> !row
  %q = mir.quantize %y gain %gain : (!rows, !row) -> !bytes
  return %q : !bytes
}

// A negative gain would turn a clamp around.
// CHECK-LABEL: func @keeps_a_negative_gain
// CHECK: ^bb0(%[[SUM:.*]]: f32, %[[SCALE:.*]]: f32, %[[GAIN:.*]]: f32):
// CHECK: %[[SCALED:.*]] = arith.mulf %[[SUM]], %[[SCALE]]
// CHECK: math.fma %[[SCALED]], %[[GAIN]]
func.func @keeps_a_negative_gain(%x: !bytes, %scales: !channels) -> !bytes {
  %sums = mir.matmul %x, @w : (!bytes) -> !rows
  %y = mir.map [n, 2] (%sums, %scales) : (!rows, !channels) -> !rows {
  ^bb0(%sum: f32, %scale: f32):
    %scaled = arith.mulf %sum, %scale : f32
    mir.yield %scaled : f32
  }
  %gain = mir.constant dense<[1.0, -2.0]> : tensor<2xf32> -> !row
  %q = mir.quantize %y gain %gain : (!rows, !row) -> !bytes
  return %q : !bytes
}
