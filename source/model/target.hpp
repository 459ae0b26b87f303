// An Inversion's parts as factors on an executor.
#pragma once

#include "model/inversion.hpp"
#include "model/model.hpp"

#include <functional>

namespace graft {

// A data set with model error. Call apply after changing part.anchor.
struct Anchor {
  size_t index; // of the part
  Part part;
  std::function<void(const Part &)> apply;
};

// A stage's density is marginals * background * tempered^beta.
struct Target {
  explicit Target(std::shared_ptr<Model> tempered = nullptr) : tempered(std::move(tempered)) {}

  std::shared_ptr<Model> tempered;
  std::shared_ptr<Model> settled, background; // which includes settled; either may be null
  std::vector<Anchor> anchors;
  std::vector<std::shared_ptr<Model>>
      user_terms; // among the tempered factors, if there are several
};

} // namespace graft
