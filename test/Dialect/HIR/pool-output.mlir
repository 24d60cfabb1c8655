// RUN: itc-opt %s --hir-pool-output=normalize | FileCheck %s --check-prefixes=CHECK,MEAN
// RUN: itc-opt %s --hir-pool-output=mode=first | FileCheck %s --check-prefixes=CHECK,FIRST
// RUN: itc-opt %s --hir-pool-output=mode=last | FileCheck %s --check-prefixes=CHECK,LAST

!states = !hir.tensor<[b, s, 8], f32>
!mask = !hir.tensor<[b, s], i64>

// CHECK: -> (!hir.tensor<[b, 8], f32> {hir.name = "sentence_embedding"})
// MEAN: hir.reduce sum {{.*}} axes [1]
// MEAN: sqrt
// FIRST: hir.require [1, s]
// FIRST: hir.slice
// LAST: hir.reduce max {{.*}} axes [1]
// LAST: hir.gather
func.func @main(%x: !states, %mask: !mask {hir.name = "attention_mask"}) -> (!mask, !states) {
  return %mask, %x : !mask, !states
}
