#include "api/dense/routing.hpp"
#include "api/routing.hpp"
#include "api/sparse/product_arguments.hpp"
#include "gsl/call.hpp"
#include "gsl/server.hpp"

using namespace graft;

namespace {

// A product reads its matrix once, so it never pays to send a host matrix to the GPU.
template <class T, class GslMatrix, class GslVector>
void multiply(Stored stored, bool is_transposed, T alpha, const GslMatrix *a, const GslVector *x,
              T beta, GslVector *y, Where where) {
  const MatrixView<const T> matrix = stored_view("a", a, stored);
  const VectorProduct<T> vectors =
      product_of(is_transposed, alpha, matrix.rows, matrix.columns, x, beta, y);
  require_apart("a", matrix, "y", vectors.y);
  const Device device = where.place == MemorySpace::device ? current_gpu() : choose_device(false);
  const bool is_threaded = device == cpu_device && stored != Stored::whole;
  const Lease engine(device, where.stream);
  engine->products().multiply(DenseProduct<T>{matrix, stored, vectors, where,
                                              is_threaded ? thread_share() : 1,
                                              launches_on<T>(device).symv});
}

template <class... Arguments>
graft_status gemv(int op, Arguments... arguments) {
  return guard([&] { multiply(Stored::whole, is_transposed("op", op), arguments...); });
}

template <class... Arguments>
graft_status symv(int triangle, Arguments... arguments) {
  return guard([&] { multiply(stored_triangle(triangle), false, arguments...); });
}

// Tiles take their memory anew in each call. That costs more than they hide of a product which fits
// in the buffers that an engine keeps. Returns false if it does not.
bool multiply_whole(const MatrixProduct &product, Device gpu) {
  const auto op = [](Operand m) { return m.transposed ? CblasTrans : CblasNoTrans; };
  const gsl::Call call{gsl::Routine::gsl_blas_dgemm,
                       {op(product.a), op(product.b)},
                       product.alpha,
                       product.a.view,
                       product.b.view,
                       product.beta,
                       product.c};
  try {
    const DenseLease engine(gpu, call.entries());
    return call.entries() * sizeof(double) <= engine.limits().kept_bytes / 2 &&
           engine.gsl().serve(call, engine.limits());
  } catch (const Error &error) {
    if (error.status() != GRAFT_NO_MEMORY)
      throw;
    Lease::free_idle_gpus();
    return false;
  }
}

void gemm(const MatrixProduct &product, const graft_product_options *options) {
  const Matrix c = product.c;
  require_apart("a", product.a.view, "c", c);
  require_apart("b", product.b.view, "c", c);
  const std::vector<int> gpus =
      choose_gpus(options, gpu_is_faster::to_multiply(c.rows, c.columns, product.depth()));
  Cpu cpu;
  if (product.alpha == 0)
    cpu.for_each(c.rows, c.columns, [&](size_t i, size_t j) {
      c(i, j) = product.beta != 0 ? product.beta * c(i, j) : 0;
    });
  else if (gpus.empty())
    graft::multiply(cpu, product.alpha, product.a, product.b, product.beta, c);
  else if (const graft_product_options &chosen = or_defaults(options);
           !chosen.gpus.empty() || chosen.memory_limit != 0 || !multiply_whole(product, gpus[0]))
    gpu_platform()->gemm(product, gpus, chosen.memory_limit, thread_share());
}

} // namespace

graft_status graft_dgemv(CBLAS_TRANSPOSE_t op, double alpha, const gsl_matrix *a,
                         const gsl_vector *x, double beta, gsl_vector *y) {
  return gemv(op, alpha, a, x, beta, y, Where{});
}

graft_status graft_sgemv(CBLAS_TRANSPOSE_t op, float alpha, const gsl_matrix_float *a,
                         const gsl_vector_float *x, float beta, gsl_vector_float *y) {
  return gemv(op, alpha, a, x, beta, y, Where{});
}

graft_status graft_dgemv_device(CBLAS_TRANSPOSE_t op, double alpha, const gsl_matrix *a,
                                const gsl_vector *x, double beta, gsl_vector *y, void *stream) {
  return gemv(op, alpha, a, x, beta, y, Where{MemorySpace::device, stream});
}

graft_status graft_sgemv_device(CBLAS_TRANSPOSE_t op, float alpha, const gsl_matrix_float *a,
                                const gsl_vector_float *x, float beta, gsl_vector_float *y,
                                void *stream) {
  return gemv(op, alpha, a, x, beta, y, Where{MemorySpace::device, stream});
}

graft_status graft_dsymv(CBLAS_UPLO_t triangle, double alpha, const gsl_matrix *a,
                         const gsl_vector *x, double beta, gsl_vector *y) {
  return symv(triangle, alpha, a, x, beta, y, Where{});
}

graft_status graft_ssymv(CBLAS_UPLO_t triangle, float alpha, const gsl_matrix_float *a,
                         const gsl_vector_float *x, float beta, gsl_vector_float *y) {
  return symv(triangle, alpha, a, x, beta, y, Where{});
}

graft_status graft_dsymv_device(CBLAS_UPLO_t triangle, double alpha, const gsl_matrix *a,
                                const gsl_vector *x, double beta, gsl_vector *y, void *stream) {
  return symv(triangle, alpha, a, x, beta, y, Where{MemorySpace::device, stream});
}

graft_status graft_ssymv_device(CBLAS_UPLO_t triangle, float alpha, const gsl_matrix_float *a,
                                const gsl_vector_float *x, float beta, gsl_vector_float *y,
                                void *stream) {
  return symv(triangle, alpha, a, x, beta, y, Where{MemorySpace::device, stream});
}

graft_status graft_dgemm(CBLAS_TRANSPOSE_t op_a, CBLAS_TRANSPOSE_t op_b, double alpha,
                         const gsl_matrix *a, const gsl_matrix *b, double beta, gsl_matrix *c,
                         const graft_product_options *options) {
  return guard([&] {
    const Operand left(view_of("a", a), is_transposed("op_a", op_a)),
        right(view_of("b", b), is_transposed("op_b", op_b));
    const auto shape_of = [](Operand m) {
      return m.transposed ? std::pair(m.view.columns, m.view.rows)
                          : std::pair(m.view.rows, m.view.columns);
    };
    const auto [rows, depth] = shape_of(left);
    const auto [right_rows, columns] = shape_of(right);
    if (right_rows != depth)
      throw Error(GRAFT_SHAPE_MISMATCH, "op_a(a) has ", depth, " columns, but op_b(b) has ",
                  right_rows, " rows");
    gemm({alpha, left, right, beta, view_of("c", c, rows, columns)}, options);
  });
}
