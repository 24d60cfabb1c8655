// RUN: %python %inputs/make_rows.py independent %t.npy
// RUN: itc-opt %s --itc-pipeline="calibration=%t.npy max-error=0.05" -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// CHECK: mir.error = [{blends = 0 : i64, data = "calibration", limit = 5.000000e-02 : f64, metric = "relative", output = "y", samples = 100 : i64, strict = true, value = 0.0{{[0-4]}}
// CHECK: mir.weight @head : !hir.tensor<[2, 4], i8>
// CHECK-SAME: idm =

// RUN: itc-translate --emit-artifact %t.mlir -o %t.itc
// RUN: itc inspect %t.itc | FileCheck %s --check-prefix=REPORT
// REPORT: name op weights entropy sensitivity redundancy idm class bits
// REPORT-NEXT: head matmul 8
// REPORT: artifact {{.*}} for avx512-vnni, avx-vnni, avx2
// REPORT: error y: relative 0.0{{.*}} on held-out samples

// RUN: not itc-opt %s --itc-pipeline=max-size=100 2>&1 | FileCheck %s --check-prefix=UNMET
// UNMET: the size cannot be met: the smallest artifact takes {{[0-9]+}} bytes

!rows = !hir.tensor<[n, 4], f32>
!pairs = !hir.tensor<[n, 2], f32>

func.func @main(%x: !rows) -> (!pairs {hir.name = "y"}) {
  %w = hir.constant dense<[[0.31, -1.2], [0.77, 0.05], [-0.46, 0.93], [1.4, -0.62]]> : tensor<4x2xf32>
  %y = hir.matmul %x, %w {layer = "head"} : (!rows, !hir.tensor<[4, 2], f32>) -> !pairs
  return %y : !pairs
}
