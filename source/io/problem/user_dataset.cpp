// Loads a user's model, and gives its set-up the accessors of <graft/plugin.h>.
#include "io/problem/datasets.hpp"

#include "core/floating_point.hpp"

#include <dlfcn.h>

#include <cmath>
#include <exception>
#include <filesystem>
#include <set>

namespace graft::io {
namespace {

// It stays loaded, since a CUDA plugin cannot be unloaded safely.
const graft_model_interface *load_plugin(const TomlTable &table, Problem &problem) {
  namespace fs = std::filesystem;
  const std::string name = table.text("library");
  const fs::path beside = fs::absolute(SourceReader(problem.inputs).path(table, "library"));
  const bool is_installed =
      !name.empty() && name.find('/') == std::string::npos && !fs::exists(beside);
  const InOtherDirectory loading(problem.model_directory);
  const DefaultFloatingPoint environment; // its constructors may change it
  void *library = dlopen(is_installed ? name.c_str() : beside.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw input_error(table.place("library"), "cannot load the plugin: ", dlerror());
  const auto entry = reinterpret_cast<decltype(&graft_plugin)>(dlsym(library, "graft_plugin"));
  const graft_model_interface *functions = entry != nullptr ? entry() : nullptr;
  if (functions == nullptr)
    throw input_error(table.place("library"), name,
                      " is not a plugin, expected graft_plugin() to give its interface");
  return functions;
}

class PluginSetup : public graft_setup {
public:
  PluginSetup(const TomlTable &table, const std::vector<ParameterBlock> &blocks, Problem &problem)
      : graft_setup{count_parameters(blocks),
                    0,
                    has_key,
                    get_number,
                    get_integer,
                    get_boolean,
                    get_text,
                    get_path,
                    get_matrix,
                    get_vector,
                    get_block,
                    refuse_key,
                    take_observed},
        table_(table), blocks_(blocks), problem_(problem), reader_(problem.inputs) {}

  // Throws the first cause that was noted, or at a key that nothing asked for.
  void finish(int status) const {
    if (failure_)
      std::rethrow_exception(failure_);
    if (status != 0)
      throw input_error(table_.place(), "the model's set-up returned ", status,
                        " and gave no cause");
    if (const size_t given = data_.observed.size();
        given != 0 && predictions != 0 && given != predictions)
      throw input_error(table_.place(), "the model's set-up gave ", given,
                        " observed data, expected ", predictions, ", one for each prediction");
    table_.allow({asked_.begin(), asked_.end()});
  }

  void give_data(graft_model *model) const {
    if (data_.observed.empty())
      return;
    const size_t size = data_.observed.size();
    const gsl_vector data = gsl_vector_const_view_array(data_.observed.data(), size).vector;
    const gsl_vector sd = gsl_vector_const_view_array(data_.noise_sd.data(), size).vector;
    check(graft_model_set_observed(model, 0, &data, data_.noise_sd.empty() ? nullptr : &sd));
  }

private:
  // No exception may pass through the model's C frames.
  template <class Action>
  static int attempt(graft_setup *setup, Action action) noexcept {
    auto &self = static_cast<PluginSetup &>(*setup);
    try {
      std::filesystem::path callers = self.callers_directory_;
      const InOtherDirectory reading(callers);
      with_default_floating_point([&] { action(self); });
      return 0;
    } catch (...) {
      self.failure_ = self.failure_ ? self.failure_ : std::current_exception();
      return 1;
    }
  }

  template <class Action>
  static int attempt(graft_setup *setup, const char *key, Action action) noexcept {
    return attempt(setup, [&](PluginSetup &self) {
      self.asked_.insert(key);
      action(self);
    });
  }

  template <class T>
  T &keep(T value) {
    const auto kept = std::make_shared<T>(std::move(value));
    problem_.lent.push_back(kept);
    return *kept;
  }

  static int has_key(graft_setup *setup, const char *key) {
    bool found = false;
    attempt(setup, key, [&](PluginSetup &self) { found = self.table_.has(key); });
    return static_cast<int>(found);
  }

  static int get_number(graft_setup *setup, const char *key, double *value) {
    return attempt(setup, key, [&](PluginSetup &self) { *value = self.table_.number(key); });
  }

  static int get_integer(graft_setup *setup, const char *key, long least, long most, long *value) {
    return attempt(setup, key,
                   [&](PluginSetup &self) { *value = self.table_.integer(key, least, most); });
  }

  static int get_boolean(graft_setup *setup, const char *key, int *value) {
    return attempt(setup, key,
                   [&](PluginSetup &self) { *value = self.table_.boolean(key) ? 1 : 0; });
  }

  static int get_text(graft_setup *setup, const char *key, const char **value) {
    return attempt(setup, key,
                   [&](PluginSetup &self) { *value = self.keep(self.table_.text(key)).c_str(); });
  }

  static int get_path(graft_setup *setup, const char *key, const char **value) {
    return attempt(setup, key, [&](PluginSetup &self) {
      *value = self.keep(self.start_.fixed(self.reader_.path(self.table_, key))).c_str();
    });
  }

  static int get_matrix(graft_setup *setup, const char *key, size_t rows, size_t columns,
                        const gsl_matrix **value) {
    return attempt(setup, key, [&](PluginSetup &self) {
      const ArraySource &source =
          self.keep(self.reader_.matrix(self.table_, key, rows, columns, ""));
      *value = &self.keep(source.matrix());
    });
  }

  static int get_vector(graft_setup *setup, const char *key, size_t size,
                        const gsl_vector **value) {
    return attempt(setup, key, [&](PluginSetup &self) {
      *value = &self.keep(self.keep(self.reader_.vector(self.table_, key, size, "")).vector());
    });
  }

  static int get_block(graft_setup *setup, const char *name, size_t *first, size_t *count) {
    return attempt(setup, [&](PluginSetup &self) {
      const ParameterBlock *block = find_named(self.blocks_, name);
      if (block == nullptr)
        throw input_error(self.table_.place("parameters"), "the model needs a block named \"", name,
                          "\", not ", list(names_of(self.blocks_)));
      *first = count_parameters({self.blocks_.data(), block});
      *count = block->count;
    });
  }

  static int refuse_key(graft_setup *setup, const char *key, const char *cause) {
    return attempt(setup, [&](PluginSetup &self) {
      throw input_error(self.table_.place(key != nullptr ? key : ""),
                        self.start_.as_given(cause != nullptr ? cause : ""));
    });
  }

  static int take_observed(graft_setup *setup, const gsl_vector *data, const gsl_vector *sd) {
    return attempt(setup, [&](PluginSetup &self) {
      const auto refusal = [&](const auto &...cause) {
        return input_error(self.table_.place(), "the model's set-up gave ", cause...);
      };
      const auto copy = [&](const gsl_vector *from, double above, const char *what,
                            const char *expected) {
        std::vector<double> values(from != nullptr ? from->size : 0);
        for (size_t i = 0; i < values.size(); ++i)
          if (values[i] = gsl_vector_get(from, i); !std::isfinite(values[i]) || values[i] <= above)
            throw refusal(what, values[i], " at entry ", i, " counting from 0, expected ",
                          expected);
        return values;
      };
      if (data == nullptr)
        throw refusal("NULL as its observed data");
      if (sd != nullptr && sd->size != data->size)
        throw refusal(sd->size, " sds, expected ", data->size, ", one for each observed datum");
      self.data_.observed = copy(data, -HUGE_VAL, "the datum ", "a finite number");
      self.data_.noise_sd = copy(sd, 0, "the sd ", "a finite number above 0");
    });
  }

  const TomlTable &table_;
  const std::vector<ParameterBlock> &blocks_;
  Problem &problem_;
  StatedData data_;
  SourceReader reader_;
  std::filesystem::path callers_directory_ = working_directory();
  StartingPoint start_;
  std::set<std::string> asked_{"type", "name", "parameters", "library"};
  std::exception_ptr failure_;
};

} // namespace

Handle<graft_model> read_user_dataset(const TomlTable &table,
                                      const std::vector<ParameterBlock> &blocks,
                                      const graft_model_interface *linked, Problem &problem,
                                      std::multiset<std::string> &with_prior) {
  const bool is_plugin = table.text("type") == "plugin";
  const graft_model_interface *functions = is_plugin ? load_plugin(table, problem) : linked;
  const FileLocation place = table.place(is_plugin ? "library" : "type");
  if (functions == nullptr)
    throw input_error(place, R"(no model is linked into this program, expected type = "plugin")");
  if (functions->version < 1 || functions->version > GRAFT_INTERFACE_VERSION)
    throw input_error(place, "the model's interface has version ", functions->version,
                      ", expected 1 to ", GRAFT_INTERFACE_VERSION,
                      "; compile it against this Graft");

  if (functions->draw_prior != nullptr)
    for (const ParameterBlock &block : blocks)
      with_prior.insert(block.name);

  PluginSetup setup(table, blocks, problem);
  void *self = nullptr;
  int status = 0;
  if (functions->setup != nullptr) {
    const InOtherDirectory setting_up(problem.model_directory);
    status = with_default_floating_point(functions->setup, &setup, &self);
  }
  std::unique_ptr<void, void (*)(void *)> owner(functions->release != nullptr ? self : nullptr,
                                                functions->release);
  setup.finish(status);
  graft_model *model = nullptr;
  if (graft_model_alloc(&model, functions, self, count_parameters(blocks), setup.predictions) !=
      GRAFT_SUCCESS)
    throw input_error(place, graft_last_error());
  static_cast<void>(owner.release());
  Handle<graft_model> made(model);
  setup.give_data(model);
  return made;
}

} // namespace graft::io
