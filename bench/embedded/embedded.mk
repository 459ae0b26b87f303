# The benchmarks of Dual, its views and the diffusion example.

ifneq ($(wildcard $(TRILINOS_INCLUDE)/Sacado.hpp),)
obj/bench/embedded/sacado.cpp.%: public_flags += -DWITH_SACADO -isystem $(TRILINOS_INCLUDE) \
  -Wno-use-after-free
endif

for_each_executor := $(call objects,bench/embedded/assembly.cpp bench/embedded/samples.cpp)
bin/bench-embedded: $(call objects,bench/embedded/*.cpp bench/bench.cpp bench/table.cpp) \
  $(call if_cuda,$(for_each_executor:.o=.gpu.o) $(call objects,bench/embedded/*.cu bench/products/card.cu)) \
  $(diffusion_geometry) lib/libgraft.a
	$(link) $(static_libs)

.PHONY: bench-embedded
benchmarks: bin/bench-embedded bin/diffusion
bench: bench-embedded
bench-embedded: benchmarks
	bin/bench-embedded
	bin/diffusion costs --cells 8 --degree 4
