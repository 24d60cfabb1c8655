// RUN: itc-opt %s --split-input-file --convert-hir-to-mir --mir-expand --mir-fuse \
// RUN:   | FileCheck %s --implicit-check-not=mir.map

!rows = !hir.tensor<[n, 2], f32>

// A value that is also returned becomes a second result.
// CHECK: %[[BOTH:.*]]:2 = mir.map [n, 2] (%arg0)
// CHECK: math.exp
// CHECK-NEXT: math.tanh
// CHECK: return %[[BOTH]]#0, %[[BOTH]]#1
func.func @main(%x: !rows) -> (!rows, !rows) {
  %a = hir.unary exp %x : !rows
  %b = hir.unary tanh %a : !rows
  return %a, %b : !rows, !rows
}

// -----

!rows = !hir.tensor<[n, 2], f32>

// An epilogue stays apart from the norm after it, which takes in what follows.
// CHECK: %[[SUMS:.*]] = mir.matmul
// CHECK: %[[EPILOGUE:.*]] = mir.map [n, 2] (%[[SUMS]], %arg0)
// CHECK: mir.map [n, 2] axis 1 (%[[EPILOGUE]])
// CHECK: mir.reduce
// CHECK: math.tanh
func.func @main(%x: !rows) -> !rows {
  %w = hir.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %p = hir.matmul %x, %w : (!rows, !hir.tensor<[2, 2], f32>) -> !rows
  %r = hir.binary add %p, %x : (!rows, !rows) -> !rows
  %s = hir.softmax %r axis 1 : !rows
  %t = hir.unary tanh %s : !rows
  return %t : !rows
}

// -----

!rows = !hir.tensor<[n, 2], f32>

// The scan needs the first map and feeds the second, so they cannot meet.
// CHECK: mir.map
// CHECK: mir.scan
// CHECK: mir.map
func.func @main(%x: !rows) -> !rows {
  %a = hir.unary exp %x : !rows
  %s = hir.scan sum %a axis 0 : !rows
  %b = hir.binary add %a, %s : (!rows, !rows) -> !rows
  return %b : !rows
}

// -----

!rows = !hir.tensor<[n, 2], f32>

// Two products of one shape run in one kernel, so their epilogues become one.
// CHECK: %[[FIRST:.*]] = mir.matmul
// CHECK: %[[SECOND:.*]] = mir.matmul
// CHECK: mir.map [n, 2] (%[[FIRST]], %[[SECOND]])
func.func @main(%x: !rows, %y: !rows) -> !rows {
  %w = hir.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %p = hir.matmul %x, %w : (!rows, !hir.tensor<[2, 2], f32>) -> !rows
  %gate = hir.unary tanh %p : !rows
  %q = hir.matmul %y, %w : (!rows, !hir.tensor<[2, 2], f32>) -> !rows
  %r = hir.binary mul %gate, %q : (!rows, !rows) -> !rows
  return %r : !rows
}

// -----

!bytes = !hir.tensor<[n, 2], ui8>
!rows = !hir.tensor<[n, 2], f32>

mir.weight @w : !hir.tensor<[2, 2], i8> = dense<1> : tensor<2x2xi8>

// A residual is read from the bytes, and no floats are stored for it.
// CHECK: %[[BYTES:.*]] = mir.map [n, 2] (%{{.*}}) : {{.*}} -> !hir.tensor<[n, 2], ui8> {
// CHECK: %[[SUMS:.*]] = mir.matmul %[[BYTES]]
// CHECK: mir.map [n, 2] (%[[BYTES]], %[[SUMS]])
// CHECK: arith.uitofp
func.func @main(%x: !rows) -> !rows {
  %q = mir.map [n, 2] (%x) : (!rows) -> !bytes {
  ^bb0(%v: f32):
    %b = mir.to_byte %v
    mir.yield %b : i8
  }
  %p = mir.matmul %q, @w : (!bytes) -> !rows
  %restored = mir.map [n, 2] (%q) : (!bytes) -> !rows {
  ^bb0(%b: i8):
    %v = arith.uitofp %b : i8 to f32
    mir.yield %v : f32
  }
  %r = mir.map [n, 2] (%p, %restored) : (!rows, !rows) -> !rows {
  ^bb0(%u: f32, %v: f32):
    %s = arith.addf %u, %v : f32
    mir.yield %s : f32
  }
  return %r : !rows
}
