#include "tune/graph/schedule_space.hpp"

#include "core/digest.hpp"

#include <algorithm>
#include <set>

namespace graft::tune {
namespace {

// Each part has two moments, its start and its end, which enclose those of the parts inside it.
class PartEndpoints {
public:
  PartEndpoints(const GraphDefinition &definition, std::vector<int> operation_of_part)
      : parts_(definition.parts), operation_of_(std::move(operation_of_part)),
        earlier_(2 * parts_.size()), ended_(2 * parts_.size()) {
    for (int part = 0; part < static_cast<int>(parts_.size()); ++part) {
      earlier_[end(part)].push_back(start(part));
      if (const int parent = parts_[part].parent; parent >= 0) {
        earlier_[start(part)].push_back(start(parent));
        earlier_[end(parent)].push_back(end(part));
      }
    }
    for (const auto &[first, second] : definition.orders)
      earlier_[start(second)].push_back(end(first));
    ended_by(end(0));
  }

  const Operations &before(int part) { return ended_by(start(part)); }

private:
  static int start(int part) { return 2 * part; }
  static int end(int part) { return 2 * part + 1; }

  // NOLINTNEXTLINE(misc-no-recursion): the number of parts limits the depth
  const Operations &ended_by(int moment) {
    if (const std::optional<Operations> &known = ended_[moment])
      return *known;
    if (const auto again = std::find(path_.begin(), path_.end(), moment); again != path_.end())
      refuse_cycle({again, path_.end()});
    path_.push_back(moment);
    Operations ended;
    for (const int earlier : earlier_[moment])
      ended |= ended_by(earlier);
    if (const int part = moment / 2; moment == end(part) && operation_of_[part] != none)
      ended.set(operation_of_[part]);
    path_.pop_back();
    return ended_[moment].emplace(ended);
  }

  // The moments go back in time.
  [[noreturn]] void refuse_cycle(const std::vector<int> &moments) const {
    std::vector<int> parts;
    for (auto moment = moments.rbegin(); moment != moments.rend(); ++moment)
      if (parts.empty() || parts.back() != *moment / 2)
        parts.push_back(*moment / 2);
    if (parts.size() > 1 && parts.back() == parts.front())
      parts.pop_back();
    std::rotate(parts.begin(), std::min_element(parts.begin(), parts.end()), parts.end());
    std::string names;
    for (const int part : parts)
      names += in_quotes(parts_[part].name) + " -> ";
    throw Error(GRAFT_INVALID_ARGUMENT, "the graph ", in_quotes(parts_[0].name),
                " has a cycle: ", names, in_quotes(parts_[parts[0]].name));
  }

  const std::vector<GraphPart> &parts_;
  std::vector<int> operation_of_, path_;
  std::vector<std::vector<int>> earlier_;
  std::vector<std::optional<Operations>> ended_;
};

bool exclude_each_other(const std::vector<Alternatives> &choices, Condition a, Condition b) {
  for (; a.choice != none; a = choices[a.choice].condition)
    for (Condition other = b; other.choice != none; other = choices[other.choice].condition)
      if (other.choice == a.choice && other.variant != a.variant)
        return true;
  return false;
}

template <class Named>
void require_distinct(const std::vector<Named> &all, const ScheduleSpace &space, const char *what) {
  for (size_t a = 0; a < all.size(); ++a)
    for (size_t b = 0; b < a; ++b)
      if (all[a].name == all[b].name &&
          !exclude_each_other(space.choices, all[a].condition, all[b].condition))
        throw Error(GRAFT_INVALID_ARGUMENT, "the graph ", in_quotes(space.name), " has two ", what,
                    " named ", in_quotes(all[a].name));
}

} // namespace

ScheduleSpace::ScheduleSpace(const GraphDefinition &definition) : name(definition.parts[0].name) {
  const std::vector<GraphPart> &parts = definition.parts;
  std::vector<int> operation_of(parts.size(), none), choice_of(parts.size(), none);
  std::vector<Condition> inside(parts.size());
  for (size_t k = 1; k < parts.size(); ++k) {
    const GraphPart &part = parts[k];
    inside[k] = inside[part.parent];
    if (part.is_operation()) {
      operation_of[k] = static_cast<int>(operations.size());
      operations.push_back({part.kind, part.name, part.work, part.exchange, inside[k]});
    } else if (part.kind == PartKind::choice) {
      choice_of[k] = static_cast<int>(choices.size());
      choices.push_back({part.name, inside[k]});
    } else if (part.kind == PartKind::variant) {
      std::vector<std::string> &variants = choices[choice_of[part.parent]].variants;
      inside[k] = {choice_of[part.parent], static_cast<int>(variants.size())};
      variants.push_back(part.name);
    }
  }
  for (const Alternatives &choice : choices)
    if (choice.variants.empty())
      throw Error(GRAFT_INVALID_ARGUMENT, "the choice ", in_quotes(choice.name),
                  " has no variants");
  require_distinct(operations, *this, "operations");
  require_distinct(choices, *this, "choices");
  PartEndpoints moments(definition, operation_of);
  for (size_t k = 0; k < parts.size(); ++k)
    if (operation_of[k] != none)
      operations[operation_of[k]].earlier = moments.before(static_cast<int>(k));
}

Operations ScheduleSpace::running(const std::vector<int> &variants) const {
  Operations all;
  for (size_t k = 0; k < operations.size(); ++k)
    all[k] = operations[k].condition.holds(variants);
  return all;
}

bool ScheduleSpace::has_gpu_work() const {
  return std::any_of(operations.begin(), operations.end(),
                     [](const Operation &operation) { return operation.kind == PartKind::gpu; });
}

// By names, so that the order in which the graph was built does not count.
std::int64_t ScheduleSpace::signature(const Operations &running) const {
  std::set<std::string> facts;
  for (size_t b = 0; b < operations.size(); ++b)
    if (const Operation &operation = operations[b]; running[b]) {
      facts.insert(detail::join(operation.name, '\n', static_cast<int>(operation.kind)));
      for (size_t a = 0; a < operations.size(); ++a)
        if (running[a] && operation.earlier[a])
          facts.insert(operation.name + '\t' + operations[a].name);
    }
  Digest digest;
  for (const std::string &fact : facts)
    digest.add_bytes(fact.c_str(), fact.size() + 1);
  return digest.value();
}

} // namespace graft::tune
