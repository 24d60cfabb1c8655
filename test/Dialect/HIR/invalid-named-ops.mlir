// RUN: itc-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: !hir.tensor<[n, 8], f32>, %w: !hir.tensor<[8], f32>) {
  // expected-error @+1 {{(C1) expected matrices, or batches of one rank, but found [n, 8] and [8]}}
  %0 = hir.matmul %x, %w
      : (!hir.tensor<[n, 8], f32>, !hir.tensor<[8], f32>) -> !hir.tensor<[n], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C2) expected rhs to have the shape [8, 8], but found [n, 8]}}
  %0 = hir.matmul %x, %x
      : (!hir.tensor<[n, 8], f32>, !hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 4, 8], f32>, %y: !hir.tensor<[m, 8, 2], f32>) {
  // expected-error @+1 {{(C3) expected a shape that broadcasts to [n], but found [m]}}
  %0 = hir.matmul %x, %y
      : (!hir.tensor<[n, 4, 8], f32>, !hir.tensor<[m, 8, 2], f32>) -> !hir.tensor<[n, 4, 2], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[2, 2], f32>, %b: !hir.tensor<[2], f32>) {
  // expected-error @+1 {{(C4) expected a constant matrix beside a bias}}
  %0 = hir.matmul %x, %x bias %b
      : (!hir.tensor<[2, 2], f32>, !hir.tensor<[2, 2], f32>, !hir.tensor<[2], f32>) -> !hir.tensor<[2, 2], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(W1) expected an input of rank 3 to 5, but found 2}}
  %0 = hir.pool max %x window [] strides [] dilations [] low []
      : (!hir.tensor<[n, 8], f32>) -> !hir.tensor<[n, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 4, 8], f32>, %w: !hir.tensor<[6, 4, 1], f32>) {
  // expected-error @+1 {{(W2) expected strides to hold positive constants, but found [0]}}
  %0 = hir.conv %x, %w strides [0] dilations [1] low [0] groups 1
      : (!hir.tensor<[n, 4, 8], f32>, !hir.tensor<[6, 4, 1], f32>) -> !hir.tensor<[n, 6, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 4, 8], f32>, %w: !hir.tensor<[6, 4, 1], f32>) {
  // expected-error @+1 {{(C1) expected a filter for 4 channels in 2 groups, but found [6, 4, 1]}}
  %0 = hir.conv %x, %w strides [1] dilations [1] low [0] groups 2
      : (!hir.tensor<[n, 4, 8], f32>, !hir.tensor<[6, 4, 1], f32>) -> !hir.tensor<[n, 6, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 4, 8], f32>, %w: !hir.tensor<[6, 4, 1], f32>) {
  // expected-error @+1 {{(C2) expected the result to have the shape [n, 6, 8], but found [n, 4, 8]}}
  %0 = hir.conv %x, %w strides [1] dilations [1] low [0] groups 1
      : (!hir.tensor<[n, 4, 8], f32>, !hir.tensor<[6, 4, 1], f32>) -> !hir.tensor<[n, 4, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 4, 8], f32>, %w: !hir.tensor<[6, 4, 1], f32>) {
  // expected-error @+1 {{(C3) expected the bias to have the shape [6], but found [6, 4, 1]}}
  %0 = hir.conv %x, %w bias %w strides [1] dilations [1] low [0] groups 1
      : (!hir.tensor<[n, 4, 8], f32>, !hir.tensor<[6, 4, 1], f32>, !hir.tensor<[6, 4, 1], f32>) -> !hir.tensor<[n, 6, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 4, 8], f32>) {
  // expected-error @+1 {{(C1) expected sum or max, but found prod}}
  %0 = hir.pool prod %x window [1] strides [1] dilations [1] low [0]
      : (!hir.tensor<[n, 4, 8], f32>) -> !hir.tensor<[n, 4, 8], f32>
  return
}

// -----

func.func @f(%q: !hir.tensor<[n, 2, s, 4], f32>, %k: !hir.tensor<[n, 1, s, 4], f32>) {
  // expected-error @+1 {{(C1) expected the key to have the shape [n, 2, s, 4], but found [n, 1, s, 4]}}
  %0 = hir.attention %q, %k, %k scale 1.0
      : (!hir.tensor<[n, 2, s, 4], f32>, !hir.tensor<[n, 1, s, 4], f32>, !hir.tensor<[n, 1, s, 4], f32>) -> !hir.tensor<[n, 2, s, 4], f32>
  return
}

// -----

func.func @f(%q: !hir.tensor<[n, 2, s, 4], f32>) {
  // expected-error @+1 {{(C3) expected a shape that broadcasts to [n, 2, s, s], but found [n, 2, s, 4]}}
  %0 = hir.attention %q, %q, %q mask %q scale 1.0
      : (!hir.tensor<[n, 2, s, 4], f32>, !hir.tensor<[n, 2, s, 4], f32>, !hir.tensor<[n, 2, s, 4], f32>, !hir.tensor<[n, 2, s, 4], f32>) -> !hir.tensor<[n, 2, s, 4], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>) {
  // expected-error @+1 {{(C1) expected an axis below the rank 2, but found 2}}
  %0 = hir.softmax %x axis 2 : !hir.tensor<[n, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[], f32>) {
  // expected-error @+1 {{(C1) expected an input with an axis}}
  %0 = hir.norm %x epsilon 0.5 centered true : !hir.tensor<[], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[n, 8], f32>, %i: !hir.tensor<[3], i64>) {
  // expected-error @+1 {{(C1) expected the table to be a constant matrix}}
  %0 = hir.embedding %x[%i]
      : (!hir.tensor<[n, 8], f32>, !hir.tensor<[3], i64>) -> !hir.tensor<[3, 8], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[1, 3, 8], f32>, %w: !hir.tensor<[4, 3, 2], f32>) {
  // expected-error @+1 {{(C1) expected a filter for 3 channels in 1 groups, but found [4, 3, 2]}}
  %0 = hir.conv_transpose %x, %w strides [2] dilations [1] low [0] groups 1
      : (!hir.tensor<[1, 3, 8], f32>, !hir.tensor<[4, 3, 2], f32>) -> !hir.tensor<[1, 3, 16], f32>
  return
}

// -----

func.func @f(%x: !hir.tensor<[8], f32>, %i: !hir.tensor<[16, 2], i64>) {
  // expected-error @+1 {{(C2) expected the weights to have the shape [16, 2], but found [8]}}
  %0 = hir.resize %x[%i] weights %x axis 0
      : (!hir.tensor<[8], f32>, !hir.tensor<[16, 2], i64>, !hir.tensor<[8], f32>) -> !hir.tensor<[16], f32>
  return
}
