//===- Arrays.h - Between NumPy's arrays and tensors ----------------------===//

#pragma once

#include "Interpreter.h"
#include "itc/Support/Tensor.h"

namespace itc::python {

/// A tensor over the elements of `object`, or over a copy if their layout or byte
/// order is not the host's. It must be destroyed with the GIL held.
Tensor toTensor(PyObject *object);

/// A NumPy array that shares the elements of `tensor`.
Object toArray(Tensor tensor);

} // namespace itc::python
