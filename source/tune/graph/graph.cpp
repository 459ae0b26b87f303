#include "tune/graph/definition.hpp"
#include "tune/graph/drawing.hpp"

#include <algorithm>

namespace graft::tune {
namespace {

std::string checked(const std::string &name) {
  constexpr size_t longest = 200;
  if (name.empty() || name.size() > longest)
    throw Error(GRAFT_INVALID_ARGUMENT, "a name has ", name.size(), " bytes, expected 1 to ",
                longest);
  if (const auto control = std::find_if(name.begin(), name.end(),
                                        [](unsigned char c) { return c < ' ' || c == 127; });
      control != name.end())
    throw Error(GRAFT_INVALID_ARGUMENT, "a name has a control character after ",
                in_quotes({name.begin(), control}));
  return name;
}

void require_room(const GraphDefinition &definition, size_t operations) {
  constexpr size_t most_parts = 4 * most_operations;
  const std::vector<GraphPart> &parts = definition.parts;
  operations += std::count_if(parts.begin(), parts.end(), std::mem_fn(&GraphPart::is_operation));
  if (operations > most_operations || parts.size() > most_parts)
    throw Error(GRAFT_INVALID_ARGUMENT, "a graph holds at most ", most_operations,
                " operations, and ", most_parts, " nodes in all");
}

std::string prefix_in(const GraphDefinition &definition, int parent) {
  for (; parent > 0; parent = definition.parts[parent].parent)
    if (definition.parts[parent].kind == PartKind::graph)
      return definition.parts[parent].name + '/';
  return "";
}

int add(GraphDefinition &definition, GraphPart part) {
  require_room(definition, part.is_operation() ? 1 : 0);
  if (part.kind != PartKind::variant)
    part.name.insert(0, prefix_in(definition, part.parent));
  definition.parts.push_back(std::move(part));
  return static_cast<int>(definition.parts.size() - 1);
}

template <class Work>
void require_work(const std::string &name, const Work &work) {
  if (!work)
    throw Error(GRAFT_INVALID_ARGUMENT, in_quotes(name), " has no function");
}

std::vector<Communicator::Message> converted(const std::vector<Message> &messages) {
  std::vector<Communicator::Message> all;
  for (const auto &[rank, data, bytes] : messages)
    if (bytes != 0)
      all.push_back({rank, data, bytes});
  return all;
}

} // namespace

Graph::Graph(const std::string &name, const Ranks &ranks)
    : Node(std::make_shared<GraphDefinition>(
               GraphDefinition{ranks, {{PartKind::graph, checked(name), -1}}}),
           0) {}

Node Graph::host(const std::string &name, std::function<void()> work) {
  require_work(name, work);
  return {definition_,
          add(*definition_, {PartKind::host, checked(name), index_,
                             [work = std::move(work)](void * /*stream*/) { work(); }})};
}

Node Graph::gpu(const std::string &name, std::function<void(void *)> work) {
  require_work(name, work);
  return {definition_, add(*definition_, {PartKind::gpu, checked(name), index_, std::move(work)})};
}

// A rank that waits has made both posts. So has any neighbour that is no further behind in the
// schedule, which all ranks share. The rank that is furthest behind can therefore always go on.
Exchange Graph::exchange(const std::string &name, const std::vector<Message> &sends,
                         const std::vector<Message> &receives) {
  checked(name);
  require_room(*definition_, 4);
  const auto number = static_cast<int>(definition_->exchanges.size());
  definition_->exchanges.push_back(
      {prefix_in(*definition_, index_) + name, converted(sends), converted(receives)});
  const auto operation = [&](PartKind kind, const char *verb, const char *side) {
    return Node(definition_, add(*definition_, {kind, verb + name + side, index_, {}, number}));
  };
  const Exchange made{operation(PartKind::post_sends, "post ", " sends"),
                      operation(PartKind::post_receives, "post ", " receives"),
                      operation(PartKind::wait_sends, "wait for ", " sends"),
                      operation(PartKind::wait_receives, "wait for ", " receives")};
  for (const Node &post : {made.post_sends, made.post_receives})
    for (const Node &wait : {made.wait_sends, made.wait_receives})
      order({post, wait});
  return made;
}

Graph Graph::nest(const std::string &name) {
  return {definition_, add(*definition_, {PartKind::graph, checked(name), index_})};
}

Choice Graph::choice(const std::string &name) {
  return {definition_, add(*definition_, {PartKind::choice, checked(name), index_})};
}

Graph Choice::variant(const std::string &name) {
  for (const GraphPart &part : definition_->parts)
    if (part.parent == index_ && part.name == name)
      throw Error(GRAFT_INVALID_ARGUMENT, in_quotes(definition_->parts[index_].name),
                  " has the variant ", in_quotes(name), " already");
  return {definition_, add(*definition_, {PartKind::variant, checked(name), index_})};
}

void Graph::order(const std::vector<Node> &nodes) {
  for (const Node &node : nodes)
    if (node.definition_ != definition_)
      throw Error(GRAFT_INVALID_ARGUMENT, in_quotes(node.definition_->parts[node.index_].name),
                  " belongs to another graph than ", in_quotes(definition_->parts[0].name));
  for (size_t k = 1; k < nodes.size(); ++k)
    definition_->orders.emplace_back(nodes[k - 1].index_, nodes[k].index_);
}

std::string Graph::dot() const { return draw(*definition_); }

} // namespace graft::tune
