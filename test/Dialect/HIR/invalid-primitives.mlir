// RUN: itc-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{(C1) expected an axis below the rank 1, but found 1}}
  %0 = hir.iota axis 1 : !hir.tensor<[n], i64>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{(C1) expected the condition to have 2 entries, but found 1}}
  hir.require [n], ""
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>, %y: !hir.tensor<[m, 8], f32>) {
  // expected-error @+1 {{(E1) expected a shape that broadcasts to [n, 8], but found [m, 8]}}
  %0 = hir.binary add %x, %y
      : (!hir.tensor<[n, 8], f32>, !hir.tensor<[m, 8], f32>) -> !hir.tensor<[n, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n], i32>) {
  // expected-error @+1 {{(C1) expected elements that it is defined for, but found int32}}
  %0 = hir.unary exp %x : !hir.tensor<[n], i32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C1) expected one element type, but found float32 and int32}}
  %0 = hir.binary add %x, %x
      : (!hir.tensor<[n, 8], f32>, !hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 8], i32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C2) expected elements that it is defined for, but found float32}}
  %0 = hir.binary xor %x, %x
      : (!hir.tensor<[n, 8], f32>, !hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n], i1>) {
  // expected-error @+1 {{(C2) expected elements that it is defined for, but found bool}}
  %0 = hir.compare lt %x, %x : (!hir.tensor<[n], i1>, !hir.tensor<[n], i1>) -> !hir.tensor<[n], i1>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n], i1>, %y: !hir.tensor<[n], i8>) {
  // expected-error @+1 {{(C1) expected one element type, but found bool and int8}}
  %0 = hir.select %x, %x, %y
      : (!hir.tensor<[n], i1>, !hir.tensor<[n], i1>, !hir.tensor<[n], i8>) -> !hir.tensor<[n], i1>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C2) expected a shape with as many elements as [n, 8], but found [8 * n + 1]}}
  %0 = hir.reshape %x : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[8 * n + 1], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C1) expected a permutation of 2 axes, but found [0, 0]}}
  %0 = hir.transpose %x [0, 0] : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, n], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C2) expected the result to have the shape [8, n], but found [n, 8]}}
  %0 = hir.transpose %x [1, 0] : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C2) expected a shape that broadcasts to [n, 16], but found [n, 8]}}
  %0 = hir.broadcast %x : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 16], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C2) expected starts to have 2 entries, but found 1}}
  %0 = hir.slice %x starts [0] steps [1, 1] : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C3) expected steps other than 0}}
  %0 = hir.slice %x starts [0, 0] steps [1, 0]
      : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C4) expected indices within the extent 8, but found 8}}
  %0 = hir.slice %x starts [0, 2] steps [1, 2]
      : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 4], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C3) expected padding of 0 or more, but found -1}}
  %0 = hir.pad %x low [0, 2] value 0.0 : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 9], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C2) expected an input to have the shape [n, 9], but found [n, 8]}}
  %0 = hir.concat %x, %x axis 0
      : (!hir.tensor<[n, 8], f32>, !hir.tensor<[n, 8], f32>) -> !hir.tensor<[2 * n, 9], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C3) expected the result to have the shape [2 * n, 8], but found [n, 8]}}
  %0 = hir.concat %x, %x axis 0
      : (!hir.tensor<[n, 8], f32>, !hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>, %i: !hir.tensor<[3], i64>) {
  // expected-error @+1 {{(C2) expected indices to have 2 entries, but found 1}}
  %0 = hir.gather %x[%i]
      : (!hir.tensor<[n, 8], f32>, !hir.tensor<[3], i64>) -> !hir.tensor<[3], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>, %i: !hir.tensor<[3], i64>) {
  // expected-error @+1 {{(C3) expected a shape that broadcasts to [4], but found [3]}}
  %0 = hir.gather %x[%i, %i]
      : (!hir.tensor<[n, 8], f32>, !hir.tensor<[3], i64>, !hir.tensor<[3], i64>) -> !hir.tensor<[4], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C1) expected rising axes, but found [1, 0]}}
  %0 = hir.reduce sum %x axes [1, 0] : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[1, 1], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C2) expected the result to have the shape [n, 1], but found [n]}}
  %0 = hir.reduce sum %x axes [1] : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C1) expected an axis below the rank 2, but found -1}}
  %0 = hir.scan sum %x axis -1 : !hir.tensor<[n, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[5], f32>, %i: !hir.tensor<[n], i64>) {
  // expected-error @+1 {{(C3) expected a shape that broadcasts to [5], but found [n]}}
  %0 = hir.scatter %x into %x[%i] by sum
      : (!hir.tensor<[5], f32>, !hir.tensor<[5], f32>, !hir.tensor<[n], i64>) -> !hir.tensor<[5], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[5], f32>) {
  // expected-error @+1 {{(C2) expected at most 5 indices, but found 6}}
  %0 = hir.sort %x axis 0 descending false : (!hir.tensor<[5], f32>) -> !hir.tensor<[6], i64>
  return
}
