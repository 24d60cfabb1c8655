/*===- FromC.c - A client of the C API, in strict C99 ---------------------===*/

#include "itc/runtime.h"

/** Runs the model at `path` on a vector of one float. */
itc_status runFromC(const char *path, float x, float *y) {
  const int64_t shape[] = {1};
  const itc_tensor input = {ITC_FLOAT32, 1, shape, &x};
  const itc_buffer buffer = {y, sizeof *y};
  itc_tensor output;
  itc_model *model = NULL;
  itc_context *context = NULL;

  itc_status status = itc_model_load(path, 0, &model);
  if (status == ITC_OK)
    status = itc_context_create(model, &context);
  if (status == ITC_OK)
    status = itc_run_into(context, &input, 1, &buffer, &output, 1);
  itc_context_free(context);
  itc_model_free(model);
  return status;
}
