// RUN: itc-opt %s --convert-hir-to-mir --mir-prepare --mir-generate-kernels -o %t.mlir
// RUN: FileCheck %s --implicit-check-not=llvm.func < %t.mlir
// RUN: itc-opt %t.mlir --lower-kernels-to-llvm | FileCheck %s --check-prefix=LOWERED \
// RUN:   --implicit-check-not=math. --implicit-check-not=scf. --implicit-check-not=llvm.intr.tanh

// Two layers of one shape share their packing and their kernel, which holds the epilogue.
// CHECK: llvm.func internal @pack
// CHECK: llvm.func internal @tile.float32.float32.x8
// CHECK: llvm.func internal @[[KERNEL:matmul.[0-9]+]]
// CHECK: llvm.call @tile.float32.float32.x8
// CHECK: math.tanh {{.*}} : vector<8xf32>
// CHECK: llvm.func internal @main
// CHECK-COUNT-2: llvm.mlir.addressof @[[KERNEL]]
// CHECK: llvm.func @dispatch

// LOWERED: llvm.func @dispatch

!rows = !hir.tensor<[n, 2], f32>
!matrix = !hir.tensor<[2, 2], f32>

func.func @main(%x: !rows) -> !rows {
  %first = hir.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %second = hir.constant dense<[[5.0, 6.0], [7.0, 8.0]]> : tensor<2x2xf32>
  %a = hir.matmul %x, %first : (!rows, !matrix) -> !rows
  %b = hir.unary tanh %a : !rows
  %c = hir.matmul %b, %second : (!rows, !matrix) -> !rows
  %d = hir.unary tanh %c : !rows
  return %d : !rows
}
