#include "tune/graph/drawing.hpp"

#include <utility>

namespace graft::tune {
namespace {

using detail::join;

// Graphviz reads \N and &amp; in a label as more than text.
std::string label(const std::string &text) {
  std::string escaped;
  for (const char c : text)
    escaped += c == '"' || c == '\\' ? std::string{'\\', c} : c == '&' ? "&amp;" : std::string{c};
  return "label=" + in_quotes(escaped);
}

std::string node(const std::string &id, const std::string &text, PartKind kind) {
  const char *colour = kind == PartKind::gpu    ? "palegreen"
                       : kind == PartKind::host ? "gray90"
                                                : "lightblue";
  return join(id, " [", label(text), ", fillcolor=", colour, "];\n");
}

std::string opening(const std::string &name) {
  return join("digraph {\n", label(name),
              "; labelloc=t; compound=true;\nnode [shape=box, style=\"filled,rounded\"];\n");
}

// A nested part is a cluster, with an unseen point for its edges to end on.
// NOLINTNEXTLINE(misc-no-recursion): the number of parts limits the depth
std::string inside(const GraphDefinition &definition, int parent) {
  std::string text;
  for (int k = parent + 1; k < static_cast<int>(definition.parts.size()); ++k) {
    const GraphPart &part = definition.parts[k];
    if (part.parent != parent)
      continue;
    if (part.is_operation())
      text += node(join('n', k), part.name, part.kind);
    else
      text += join("subgraph cluster", k, " {\n",
                   label(part.kind == PartKind::choice ? part.name + ": one of" : part.name),
                   "; style=", part.kind == PartKind::choice ? "dashed" : "solid", ";\nn", k,
                   " [shape=point, style=invis];\n", inside(definition, k), "}\n");
  }
  return text;
}

} // namespace

std::string draw(const GraphDefinition &definition) {
  std::string text = opening(definition.parts[0].name) + inside(definition, 0);
  const auto clip = [&](const char *end, int part) {
    return definition.parts[part].is_operation() ? "" : join(end, "=cluster", part, ' ');
  };
  for (const auto &[first, second] : definition.orders)
    text += join('n', first, " -> n", second, " [", clip("ltail", first), clip("lhead", second),
                 "];\n");
  return text + "}\n";
}

std::string draw(const ScheduleSpace &space, const std::vector<Instruction> &instructions) {
  std::map<int, std::string> lanes, last; // by stream
  std::map<int, std::string> awaited;     // the edges to each lane's next node
  std::string edges;
  const auto add = [&](int stream, const std::string &id, const std::string &text, PartKind kind) {
    lanes[stream] += node(id, text, kind);
    if (!last[stream].empty())
      edges += join(last[stream], " -> ", id, " [weight=10];\n");
    std::istringstream sources(std::exchange(awaited[stream], ""));
    for (std::string source; sources >> source;)
      edges += join(source, " -> ", id, " [color=red, label=\" event\"];\n");
    last[stream] = id;
  };
  const auto id_of = [](int operation) { return join('n', operation + 1); };
  for (const auto &[action, index, stream] : instructions) {
    if (action == Instruction::wait) {
      awaited[stream] += id_of(index) + ' ';
    } else if (action == Instruction::record && index == none) {
      add(0, id_of(none), "the caller's work", PartKind::host);
    } else if (action == Instruction::run) {
      const Operation &operation = space.operations[index];
      if (stream != none) {
        add(none, 'q' + id_of(index), "queue " + operation.name, PartKind::host);
        edges += join('q', id_of(index), " -> ", id_of(index), " [style=dashed];\n");
      }
      add(stream, id_of(index), operation.name, operation.kind);
    }
  }
  add(none, "end", "end", PartKind::host);
  std::string text = opening(space.name);
  for (const auto &[stream, nodes] : lanes)
    text += join("subgraph cluster", stream + 1, " {\n",
                 label(stream == none ? "host" : join("stream ", stream)), ";\n", nodes, "}\n");
  return text + edges + "}\n";
}

} // namespace graft::tune
