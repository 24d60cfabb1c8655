// RUN: %python %inputs/make_rows.py independent %t.independent.npy
// RUN: %python %inputs/make_rows.py alike %t.alike.npy

// RUN: itc-opt %s --mir-redundancy=calibration=%t.independent.npy | FileCheck %s --check-prefix=INDEPENDENT
// INDEPENDENT: redundancy = {{-?0\.0}}

// Only one input of the four is news.
// RUN: itc-opt %s --mir-redundancy=calibration=%t.alike.npy | FileCheck %s --check-prefix=ALIKE
// ALIKE: redundancy = {{2\.[7-9]|3\.[0-3]}}

// RUN: itc-opt %s --mir-redundancy | FileCheck %s --check-prefix=NONE
// NONE: redundancy = 0.000000e+00

!rows = !hir.tensor<[n, 4], f32>
mir.weight @w : !hir.tensor<[4, 4], f32> = dense<2.0> : tensor<4x4xf32>

func.func @main(%x: !rows) -> !rows {
  %y = mir.matmul %x, @w : (!rows) -> !rows
  return %y : !rows
}
