// With this, the program itself uses the OpenMP of flexiblas.cpp.
extern thread_local int openmp_threads;

extern "C" {
int omp_get_max_threads() { return openmp_threads; }
void omp_set_num_threads(int threads) { openmp_threads = threads; }
}
