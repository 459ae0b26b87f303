#include "api/sparse/product_arguments.hpp"

using namespace graft;

graft_status graft_product_options_alloc(graft_product_options **options) {
  return guard([&] { hand_over("options", options, [] { return graft_product_options{}; }); });
}

void graft_product_options_free(graft_product_options *options) { delete options; }

graft_status graft_product_options_set_gpus(graft_product_options *options, size_t count,
                                            const int *gpus) {
  return guard([&] {
    constexpr size_t most = 64;
    require("options", options);
    if (count > most)
      throw Error(GRAFT_INVALID_ARGUMENT, "the list has ", count, " GPUs, and the limit is ", most);
    if (count > 0 && *std::min_element(&require("gpus", gpus), gpus + count) < 0)
      throw Error(GRAFT_INVALID_ARGUMENT, "a GPU's number is negative");
    options->gpus.assign(gpus, gpus + count);
  });
}

graft_status graft_product_options_set_memory_limit(graft_product_options *options, size_t bytes) {
  return guard([&] {
    if (bytes != 0 && bytes < least_gemm_memory)
      throw Error(GRAFT_INVALID_ARGUMENT, "the memory limit is ", bytes,
                  " bytes, expected 0 or at least ", least_gemm_memory);
    require("options", options).memory_limit = bytes;
  });
}

graft_status graft_product_options_set_block_size(graft_product_options *options, size_t size) {
  return guard(
      [&] { require("options", options).block_size = size == 0 ? 0 : checked_block_size(size); });
}
