# Graft's control of BLAS's threads on a mock library, without and with OpenMP in the program.

bin/test-flexiblas bin/test-flexiblas-openmp: $(call objects,tests/core/threads/flexiblas.cpp \
  $(addprefix source/core/,blas_threads.cpp control_group.cpp cores.cpp))
	$(link) -pthread
bin/test-flexiblas-openmp: $(call objects,tests/core/threads/openmp.cpp)

bin/graft-tests: | bin/test-flexiblas bin/test-flexiblas-openmp
