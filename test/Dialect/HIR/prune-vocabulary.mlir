// RUN: echo "3, 1" > %t.txt
// RUN: itc-opt %s --hir-prune-vocabulary="keep-tokens=%t.txt unknown-token=2" | FileCheck %s
// RUN: not itc-opt %s --hir-prune-vocabulary="keep-tokens=%t.txt unknown-token=5" 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: expected token ids from 0 to 4, but found 5

!ids = !hir.tensor<[n], i64>
!rows = !hir.tensor<[n, 1], f32>

// CHECK: module attributes {hir.pruned_weights = 2 : i64}
// CHECK: @main(%[[IDS:.*]]: {{.*}} {hir.tokens})
// CHECK: %[[MAP:.*]] = hir.constant dense<[0, 1, 0, 2, 0]>
// CHECK: hir.gather %[[MAP]][%[[IDS]]]
// CHECK: %[[TABLE:.*]] = hir.constant dense<{{\[\[}}1.200000e+01], [1.100000e+01], [1.300000e+01]]>
// CHECK: %[[ROWS:.*]] = hir.embedding %[[TABLE]]
// CHECK: return %[[ROWS]], %[[IDS]]
func.func @main(%ids: !ids) -> (!rows, !ids) {
  %table = hir.constant dense<[[10.], [11.], [12.], [13.], [14.]]> : tensor<5x1xf32>
  %rows = hir.embedding %table[%ids] : (!hir.tensor<[5, 1], f32>, !ids) -> !rows
  return %rows, %ids : !rows, !ids
}
