/*===- pipe.c - Running a model through the C API -------------------------===*\
|*
|* usage: itc-pipe MODEL.itc EXTENT... < input > output
|*
|* For a model of one input and one output. Both are raw, row-major elements, and the
|* arguments give the input's shape.
|*
\*===----------------------------------------------------------------------===*/

#include <itc/runtime.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int mostAxes = 8;

static void require(bool holds, const char *message) {
  if (!holds) {
    fprintf(stderr, "itc-pipe: %s\n", message);
    exit(2);
  }
}

static void check(itc_status status) { require(status == ITC_OK, itc_last_error()); }

static size_t bytesOf(const itc_tensor *tensor) {
  static const size_t widths[] = {[ITC_BOOL] = 1,    [ITC_INT8] = 1,    [ITC_UINT8] = 1,
                                  [ITC_INT16] = 2,   [ITC_UINT16] = 2,  [ITC_INT32] = 4,
                                  [ITC_UINT32] = 4,  [ITC_INT64] = 8,   [ITC_UINT64] = 8,
                                  [ITC_FLOAT16] = 2, [ITC_FLOAT32] = 4, [ITC_FLOAT64] = 8};
  size_t bytes = widths[tensor->type];
  for (size_t axis = 0; axis < tensor->rank; ++axis)
    require(!ckd_mul(&bytes, bytes, tensor->shape[axis]), "the shape is too large");
  return bytes;
}

int main(int argc, char **argv) {
  require(argc >= 2 && argc - 2 <= mostAxes, "expected an artifact and the input's extents");
  itc_model *model = nullptr;
  itc_context *context = nullptr;
  const itc_spec *specs = nullptr;
  size_t count = 0;
  check(itc_model_load(argv[1], 0, &model));
  check(itc_context_create(model, &context));
  check(itc_model_inputs(model, &specs, &count));
  require(count == 1, "expected a model of one input");

  int64_t shape[mostAxes];
  itc_tensor input = {specs[0].type, (size_t)argc - 2, shape, nullptr}, output;
  for (size_t axis = 0; axis < input.rank; ++axis)
    shape[axis] = strtoll(argv[axis + 2], nullptr, 10);
  size_t bytes = bytesOf(&input);
  void *elements = malloc(bytes);
  require(elements && fread(elements, 1, bytes, stdin) == bytes, "cannot read the whole input");
  input.data = elements;

  check(itc_run(context, &input, 1, &output, 1));
  bytes = bytesOf(&output);
  require(fwrite(output.data, 1, bytes, stdout) == bytes && fflush(stdout) == 0,
          "cannot write the output");

  free(elements);
  itc_context_free(context);
  itc_model_free(model);
  return 0;
}
