// Each *_executor_test.cpp is compiled twice: by the C++ compiler for Cpu, and by nvcc for Gpu.
#pragma once

#ifdef __CUDACC__
#include <graft/gpu.hpp>
using Exec = graft::Gpu;
#else
#include <graft/cpu.hpp>
using Exec = graft::Cpu;
#endif

#include "core/arrays.hpp"
#include "support/matrices.hpp"

#include "support/harness.hpp"

constexpr test::Devices on_this_executor = Exec::is_host ? test::on_cpu : test::on_gpu;
