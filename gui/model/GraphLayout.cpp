// Each region is laid out alone, with a port on its border for every value that
// crosses it. The regions and the loose nodes are then the vertices of a second
// layout. An edge between regions is three routes end to end:
//
//   | node --- exit |------ outer edge ------| entry --- node |

#include "gui/model/GraphLayout.h"

#include "gui/model/Layers.h"

#include <map>

namespace matlens::gui {
namespace {

constexpr QSizeF innerGap(22, 9), outerGap(26, 12);
constexpr double padding = 8;

struct Group {
  std::optional<unsigned> region;
  LayerGraph graph{.gap = innerGap};
  Layers layers;
  /// By node: the vertex where its value enters, or the edge it leaves by.
  std::map<unsigned, int> entries, exits;
  /// Where the layers begin within the group's box.
  QPointF inset;

  int add(LayerGraph::Vertex vertex) {
    graph.vertices.push_back(vertex);
    return graph.vertices.size() - 1;
  }
  int connect(int from, int to, double toOffset = 0) {
    graph.edges.push_back({from, to, 0, toOffset});
    return graph.edges.size() - 1;
  }
};

struct Use {
  unsigned from, to;
  double offset;
  /// Edges in the source's group, the outer graph and the user's group.
  int leaving = -1, between = -1, arriving = -1;
};

class Layouter {
public:
  Layouter(const report::Lowering &lowering, const std::vector<QSizeF> &sizes)
      : m_nodes(lowering.Nodes) {
    std::map<unsigned, std::vector<unsigned>> members;
    for (const report::Node &node : m_nodes)
      if (node.Region)
        members[*node.Region].push_back(node.Id);
    for (const report::Node &node : m_nodes) {
      bool isFused = node.Region && members[*node.Region].size() > 1;
      unsigned leader = isFused ? members[*node.Region][0] : node.Id;
      m_groupOf.push_back(leader == node.Id ? m_groups.size()
                                            : m_groupOf[leader]);
      if (leader == node.Id)
        m_groups.push_back({isFused ? node.Region : std::nullopt});
      m_vertexOf.push_back(groupOf(node.Id).add({sizes[node.Id]}));
    }
    for (const report::Node &node : m_nodes) {
      double count = node.Operands.size();
      double step = sizes[node.Id].height() / (count + 1);
      for (int at = 0; unsigned operand : node.Operands)
        addUse({operand, node.Id, step * (at++ - (count - 1) / 2)});
    }
  }

  GraphLayout run(const std::vector<QSizeF> &captions) {
    LayerGraph outer{.gap = outerGap};
    for (Group &group : m_groups)
      outer.vertices.push_back({placeInside(group, captions)});
    for (Use &use : m_uses)
      if (m_groupOf[use.from] != m_groupOf[use.to]) {
        auto offset = [&](int group, double y) {
          return y + m_groups[group].inset.y() -
                 outer.vertices[group].size.height() / 2;
        };
        int from = m_groupOf[use.from], to = m_groupOf[use.to];
        use.between = outer.edges.size();
        outer.edges.push_back(
            {from, to,
             use.leaving < 0
                 ? 0
                 : offset(from,
                          m_groups[from].layers.routes[use.leaving].back().y()),
             use.arriving < 0
                 ? use.offset
                 : offset(to,
                          m_groups[to].layers.routes[use.arriving][0].y())});
      }
    m_outer = placeInLayers(outer);

    GraphLayout layout;
    for (const report::Node &node : m_nodes)
      layout.nodes.push_back(
          groupOf(node.Id).layers.boxes[m_vertexOf[node.Id]].translated(
              originOf(node.Id)));
    for (size_t group = 0; group < m_groups.size(); ++group)
      if (m_groups[group].region)
        layout.outlines.push_back(
            {*m_groups[group].region, m_outer.boxes[group]});
    for (const Use &use : m_uses)
      layout.edges.push_back(route(use, layout.nodes));
    return layout;
  }

private:
  Group &groupOf(unsigned node) { return m_groups[m_groupOf[node]]; }

  QPointF originOf(unsigned node) {
    return m_outer.boxes[m_groupOf[node]].topLeft() + groupOf(node).inset;
  }

  void addUse(Use use) {
    Group &source = groupOf(use.from), &user = groupOf(use.to);
    int from = m_vertexOf[use.from];
    if (&source != &user && source.region) {
      auto [exit, isNew] = source.exits.try_emplace(use.from);
      if (isNew)
        exit->second =
            source.connect(from, source.add({.size = {0, 0}, .isExit = true}));
      use.leaving = exit->second;
    }
    if (&source != &user && user.region) {
      auto [entry, isNew] = user.entries.try_emplace(use.from);
      if (isNew)
        entry->second = user.add({.size = {0, 0}, .isEntry = true});
      from = entry->second;
    }
    if (&source == &user || user.region)
      use.arriving = user.connect(from, m_vertexOf[use.to], use.offset);
    m_uses.push_back(use);
  }

  /// Gives the size of the group's box.
  static QSizeF placeInside(Group &group, const std::vector<QSizeF> &captions) {
    group.layers = placeInLayers(group.graph);
    if (!group.region) {
      group.inset = -group.layers.boxes[0].topLeft();
      return group.layers.boxes[0].size();
    }
    QSizeF caption = captions[*group.region], inner = group.layers.size;
    double width = std::max(inner.width(), caption.width() + 2 * padding);
    group.inset = {(width - inner.width()) / 2, caption.height() + padding};
    return {width, group.inset.y() + inner.height() + padding};
  }

  GraphLayout::Edge route(const Use &use, const std::vector<QRectF> &boxes) {
    GraphLayout::Edge edge{use.from, use.to};
    auto append = [&](const Layers &layers, int part, QPointF origin) {
      if (part < 0)
        return;
      edge.runsBack |= layers.routes[part].isEmpty();
      for (QPointF point : layers.routes[part])
        edge.route << point + origin;
    };
    append(groupOf(use.from).layers, use.leaving, originOf(use.from));
    append(m_outer, use.between, {});
    append(groupOf(use.to).layers, use.arriving, originOf(use.to));
    if (edge.runsBack) {
      const QRectF &from = boxes[use.from], &to = boxes[use.to];
      edge.route = {{from.center().x(), from.bottom()},
                    {to.center().x(), to.bottom()}};
    }
    return edge;
  }

  const std::vector<report::Node> &m_nodes;
  std::vector<Group> m_groups;
  /// By node: its group, and its vertex there.
  std::vector<int> m_groupOf, m_vertexOf;
  std::vector<Use> m_uses;
  Layers m_outer;
};

} // namespace

GraphLayout layOut(const report::Lowering &lowering,
                   const std::vector<QSizeF> &nodes,
                   const std::vector<QSizeF> &captions) {
  return Layouter(lowering, nodes).run(captions);
}

} // namespace matlens::gui
