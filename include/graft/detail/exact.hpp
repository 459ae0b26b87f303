// Templates are compiled with their user's flags, which may trade IEEE arithmetic for speed.
#pragma once

// Between these, Clang and Intel's compilers neither reorder operations nor divide by reciprocals.
#if defined(__clang__) && __clang_major__ >= 11 && defined(__x86_64__) && !defined(__CUDACC__)
#define GRAFT_BEGIN_EXACT _Pragma("float_control(precise, on, push)")
#define GRAFT_END_EXACT _Pragma("float_control(pop)")
#else
#define GRAFT_BEGIN_EXACT
#define GRAFT_END_EXACT
#endif

// GCC has no such pragma for code that is inlined, and no compiler has one that brings NaN back.
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) ||             \
    defined(__RECIPROCAL_MATH__)
#define GRAFT_REQUIRE_EXACT                                                                        \
  static_assert(false, "this part of Graft would give wrong answers with -ffast-math, -Ofast and " \
                       "their like: add -fno-fast-math after them, for this file");
#else
#define GRAFT_REQUIRE_EXACT
#endif
