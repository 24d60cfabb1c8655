/*===- runtime.h - The C API of ITC's runtime -----------------------------===*\
|*
|* Loads and runs .itc artifacts. Link with `-litc_runtime`.
|*
|* Every function that can fail returns a status, and writes its results only if
|* that is `ITC_OK`. None prints, exits or throws. An artifact holds native code:
|* trust it as you would a program.
|*
\*===----------------------------------------------------------------------===*/

#ifndef ITC_RUNTIME_H
#define ITC_RUNTIME_H

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C. */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum itc_status {
  ITC_OK,
  /** A bad argument, artifact or input, or a processor that cannot run the model. */
  ITC_INVALID,
  ITC_OUT_OF_MEMORY,
  /** Any other failure. */
  ITC_INTERNAL
} itc_status;

/** The types of elements. A boolean is a byte that holds 0 or 1. */
typedef enum itc_type {
  ITC_BOOL,
  ITC_INT8,
  ITC_UINT8,
  ITC_INT16,
  ITC_UINT16,
  ITC_INT32,
  ITC_UINT32,
  ITC_INT64,
  ITC_UINT64,
  ITC_FLOAT16,
  ITC_FLOAT32,
  ITC_FLOAT64
} itc_type;

/** A loaded model. It never changes, so any number of threads may use it at once. */
typedef struct itc_model itc_model;

/** The memory of a model's calls. One thread at a time may use it. */
typedef struct itc_context itc_context;

/** What a model takes or gives. */
typedef struct itc_spec {
  const char *name;
  itc_type type;
  size_t rank;
  /** For each axis: its extent, or -1 where that is free. */
  const int64_t *shape;
  /** For each axis: its extent as text, such as "3", "batch" or "2 * batch". */
  const char *const *dimensions;
} itc_spec;

/** A row-major array, aligned for its type. It owns nothing. */
typedef struct itc_tensor {
  itc_type type;
  size_t rank;
  const int64_t *shape;
  const void *data;
} itc_tensor;

/** The caller's memory for one output. */
typedef struct itc_buffer {
  void *data;
  size_t bytes;
} itc_buffer;

/** A file that was attached to the artifact. */
typedef struct itc_attachment {
  const char *name;
  /** Followed by a zero byte, which `bytes` does not count. */
  const void *data;
  size_t bytes;
} itc_attachment;

/** The message of this thread's last failure, or "". It is valid until the next. */
const char *itc_last_error(void);

/**
 * Loads an artifact; the file is not needed afterwards. `threads` is the most that
 * one call uses, and 0 means one for each core. The caller owns `*model`.
 * Thread-safe.
 */
itc_status itc_model_load(const char *path, int threads, itc_model **model);

/** The same from memory, which the caller may free as soon as this returns. */
itc_status itc_model_load_memory(const void *data, size_t bytes, int threads, itc_model **model);

/**
 * Loads an artifact, and maps its decoded weights from a file in the folder `cache`, which the
 * first load makes. Later loads are quicker, and processes share the memory.
 */
itc_status itc_model_load_cached(const char *path, const char *cache, int threads,
                                 itc_model **model);

/** Frees a model that no other thread is using. Its contexts stay usable. Null is allowed. */
void itc_model_free(itc_model *model);

/** Gives the inputs, in order. The model owns the array and all that it refers to. Thread-safe. */
itc_status itc_model_inputs(const itc_model *model, const itc_spec **specs, size_t *count);

/** The same for the outputs. */
itc_status itc_model_outputs(const itc_model *model, const itc_spec **specs, size_t *count);

/** The same for the attached files, which the first call decompresses. */
itc_status itc_model_attachments(const itc_model *model, const itc_attachment **attachments,
                                 size_t *count);

/** Makes a context, which the caller owns. Thread-safe. */
itc_status itc_context_create(const itc_model *model, itc_context **context);

/** Makes calls fail with `ITC_INVALID` if they need more than `bytes` of scratch memory. */
itc_status itc_context_limit_scratch(itc_context *context, size_t bytes);

/** Frees a context that is not running, and the outputs that it owns. Null is allowed. */
void itc_context_free(itc_context *context);

/**
 * Runs the model on `inputs`, which are in the model's order and are only read,
 * and fills in `outputs`. The context owns the outputs' shapes and elements. They
 * last until its next successful call returns, so they may be that call's inputs.
 */
itc_status itc_run(itc_context *context, const itc_tensor *inputs, size_t input_count,
                   itc_tensor *outputs, size_t output_count);

/**
 * The same, with the elements of output `i` in `buffers[i]` unless its `data` is
 * null. No buffer may overlap an input or another buffer. One that is too small is
 * an error, and after any error the buffers' contents are unspecified. A buffer
 * that is aligned to 64 bytes and has 64 to spare is filled without a copy.
 */
itc_status itc_run_into(itc_context *context, const itc_tensor *inputs, size_t input_count,
                        const itc_buffer *buffers, itc_tensor *outputs, size_t output_count);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming) */

#endif /* ITC_RUNTIME_H */
