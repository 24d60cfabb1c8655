// RUN: itc-opt %s --split-input-file --verify-diagnostics

func.func @f(%c: !hir.tensor<[], i1>) {
  // expected-error @+1 {{(C2) expected each region to yield the results' types}}
  hir.if %c : (!hir.tensor<[], i1>) -> () {
    hir.yield
  } else {
    hir.yield %c : !hir.tensor<[], i1>
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{(C1) expected one limit, or else a condition and no rows}}
  hir.while carrying () : () -> () {
    hir.yield
  }
  return
}

// -----

func.func @f(%x: !hir.tensor<[m], i1>) {
  // expected-error @+1 {{(C2) expected the first carried value to be a scalar of i1}}
  %0 = hir.while conditional carrying (%x) : (!hir.tensor<[m], i1>) -> !hir.tensor<[m], i1> {
  ^bb0(%carried: !hir.tensor<[m], i1>):
    hir.yield %carried : !hir.tensor<[m], i1>
  }
  return
}

// -----

func.func @f(%x: !hir.tensor<[m], f32>) {
  // expected-error @+1 {{(C3) expected n rows, but found [m]}}
  hir.while limit [n] carrying () over (%x) : (!hir.tensor<[m], f32>) -> () {
  ^bb0(%row: !hir.tensor<[], f32>):
    hir.yield
  }
  return
}

// -----

func.func @f(%x: !hir.tensor<[m], f32>) {
  // expected-error @+1 {{(C4) expected the region to yield the carried values and a row of each stack}}
  %0 = hir.while limit [n] carrying () : () -> !hir.tensor<[n, 2], f32> {
    hir.yield %x : !hir.tensor<[m], f32>
  }
  return
}

// -----

func.func @f(%count: !hir.tensor<[], i64>) {
  // expected-error @+1 {{(C5) expected results without a size that a region binds}}
  %0 = hir.while limit [n] carrying () : () -> !hir.tensor<[n, k], i64> {
    hir.bind_size "k" to %count limit [8] : !hir.tensor<[], i64>
    %row = hir.iota axis 0 : !hir.tensor<[k], i64>
    hir.yield %row : !hir.tensor<[k], i64>
  }
  return
}

// -----

func.func @f(%counts: !hir.tensor<[2], i64>) {
  // expected-error @+1 {{(C1) expected the value to have the shape [], but found [2]}}
  hir.bind_size "k" to %counts limit [8] : !hir.tensor<[2], i64>
  return
}

// -----

!state = !hir.tensor<[1, 1], f32>
!steps = !hir.tensor<[t, 1, 1], f32>
func.func @f(%x: !steps, %h: !state) {
  // expected-error @+1 {{(C2) expected the input to have the shape [t, 1, 3], but found [t, 1, 1]}}
  %0:2 = hir.recurrent gru %x, %h from (%h)
      {activations = [#hir.activation<sigmoid>, #hir.activation<tanh>]}
      : (!steps, !state, !state) -> (!steps, !state)
  return
}
