// Sugiyama's steps: give each vertex a column, cut long edges with a slot in
// every column that they cross, order each column, then straighten the edges.

#include "gui/model/Layers.h"

#include <map>

namespace matlens::gui {
namespace {

/// A longer edge gets no slots, or their number would be quadratic.
constexpr int longestRoutedEdge = 24;
constexpr int sweeps = 4;

struct Link {
  int slot;
  /// The link is level if this slot's middle is that far below the other's.
  double drop;
};

struct Slot {
  QSizeF size;
  int column = 0;
  double middle = 0;
  std::vector<Link> left, right;
};

class Placer {
public:
  explicit Placer(const LayerGraph &graph) : m_graph(graph) {}

  Layers place() {
    for (const LayerGraph::Vertex &vertex : m_graph.vertices)
      m_slots.push_back({vertex.size});
    assignColumns();
    linkSlots();
    fillColumns();
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (size_t column = m_columns.size(); column-- > 0;)
        settle(m_columns[column], &Slot::right);
      for (std::vector<int> &column : m_columns)
        settle(column, &Slot::left);
    }
    return result();
  }

private:
  /// Each vertex stands as near to its users as it can.
  void assignColumns() {
    int count = m_slots.size();
    std::vector<std::vector<int>> users(count);
    for (const LayerGraph::Edge &edge : m_graph.edges)
      users[edge.from].push_back(edge.to);

    // Depth first; a user that is still open closes a cycle.
    constexpr int unseen = -2, open = -1;
    std::vector<int> depth(count, unseen);
    std::vector<size_t> next(count);
    int deepest = 0;
    for (int start = 0; start < count; ++start)
      for (std::vector<int> path{start}; !path.empty();) {
        int vertex = path.back();
        if (depth[vertex] == unseen)
          depth[vertex] = open;
        if (depth[vertex] != open) {
          path.pop_back();
        } else if (next[vertex] < users[vertex].size()) {
          if (int user = users[vertex][next[vertex]++]; depth[user] == unseen)
            path.push_back(user);
        } else {
          int own = m_graph.vertices[vertex].isExit ? 0 : 1;
          for (int user : users[vertex])
            own = std::max(own, depth[user] + 1);
          depth[vertex] = own;
          if (!m_graph.vertices[vertex].isEntry)
            deepest = std::max(deepest, own);
        }
      }
    m_columns.resize(deepest + 2);
    for (int vertex = 0; vertex < count; ++vertex)
      m_slots[vertex].column =
          m_graph.vertices[vertex].isEntry ? 0 : deepest + 1 - depth[vertex];
  }

  void linkSlots() {
    for (const LayerGraph::Edge &edge : m_graph.edges) {
      std::vector<int> &chain = m_chains.emplace_back();
      int first = m_slots[edge.from].column, last = m_slots[edge.to].column;
      if (first >= last)
        continue;
      chain.push_back(edge.from);
      if (last - first <= longestRoutedEdge)
        for (int column = first + 1; column < last; ++column) {
          chain.push_back(m_slots.size());
          m_slots.push_back({{0, 0}, column});
        }
      chain.push_back(edge.to);
      for (size_t at = 1; at < chain.size(); ++at) {
        double drop = (at == 1 ? edge.fromOffset : 0) -
                      (at + 1 == chain.size() ? edge.toOffset : 0);
        m_slots[chain[at]].left.push_back({chain[at - 1], drop});
        m_slots[chain[at - 1]].right.push_back({chain[at], -drop});
      }
    }
  }

  /// Depth first from the results, which draws a tree without a crossing.
  void fillColumns() {
    std::vector<bool> isPlaced(m_slots.size());
    for (size_t root = 0; root < m_graph.vertices.size(); ++root) {
      if (!m_slots[root].right.empty())
        continue;
      for (std::vector<int> pending{int(root)}; !pending.empty();) {
        int id = pending.back();
        pending.pop_back();
        if (isPlaced[id])
          continue;
        isPlaced[id] = true;
        m_columns[m_slots[id].column].push_back(id);
        const std::vector<Link> &operands = m_slots[id].left;
        for (size_t at = operands.size(); at-- > 0;)
          pending.push_back(operands[at].slot);
      }
    }
  }

  /// Moves a column's slots as near to level with their neighbours on one side
  /// as they get without overlap: slots that collide move on as one block.
  void settle(std::vector<int> &column, std::vector<Link> Slot::*side) {
    for (int id : column) {
      const std::vector<Link> &links = m_slots[id].*side;
      double sum = 0;
      for (const Link &link : links)
        sum += m_slots[link.slot].middle + link.drop;
      if (!links.empty())
        m_slots[id].middle = sum / links.size();
    }
    if (side == &Slot::right) {
      std::multimap<double, int> byMiddle;
      for (int id : column)
        byMiddle.emplace(m_slots[id].middle, id);
      for (int at = 0; auto [middle, id] : byMiddle)
        column[at++] = id;
    }

    struct Block {
      double sum;
      int count;
      double top() const { return sum / count; }
    };
    std::vector<Block> blocks;
    std::vector<double> offsets;
    double height = 0;
    for (int id : column) {
      double room = m_slots[id].size.height() + m_graph.gap.height();
      offsets.push_back(height + room / 2);
      height += room;
      Block block{m_slots[id].middle - offsets.back(), 1};
      for (; !blocks.empty() && blocks.back().top() > block.top();
           blocks.pop_back())
        block = {block.sum + blocks.back().sum,
                 block.count + blocks.back().count};
      blocks.push_back(block);
    }
    int at = 0;
    for (const Block &block : blocks)
      for (int end = at + block.count; at < end; ++at)
        m_slots[column[at]].middle = block.top() + offsets[at];
  }

  Layers result() const {
    double top = qInf(), bottom = -qInf();
    for (const Slot &slot : m_slots) {
      top = std::min(top, slot.middle - slot.size.height() / 2);
      bottom = std::max(bottom, slot.middle + slot.size.height() / 2);
    }
    std::vector<QRectF> boxes(m_slots.size());
    double left = 0;
    for (const std::vector<int> &column : m_columns) {
      double width = 0;
      for (int id : column)
        width = std::max(width, m_slots[id].size.width());
      for (int id : column) {
        const Slot &slot = m_slots[id];
        bool isVertex = size_t(id) < m_graph.vertices.size();
        double own = isVertex ? slot.size.width() : width;
        boxes[id] = {left + (width - own) / 2,
                     slot.middle - slot.size.height() / 2 - top, own,
                     slot.size.height()};
      }
      // The outer columns hold only entries and exits, and serve as margins.
      bool isMargin =
          &column == &m_columns.front() || &column + 1 == &m_columns.back();
      if (&column != &m_columns.back())
        left += width + m_graph.gap.width() / (isMargin ? 2 : 1);
    }

    Layers layers{{left, bottom - top}};
    for (size_t edge = 0; edge < m_chains.size(); ++edge) {
      QList<QPointF> &route = layers.routes.emplace_back();
      for (int id : m_chains[edge])
        route << QPointF(boxes[id].left(), boxes[id].center().y())
              << QPointF(boxes[id].right(), boxes[id].center().y());
      if (route.isEmpty())
        continue;
      route = route.mid(1, route.size() - 2);
      route.front().ry() += m_graph.edges[edge].fromOffset;
      route.back().ry() += m_graph.edges[edge].toOffset;
    }
    boxes.resize(m_graph.vertices.size());
    layers.boxes = std::move(boxes);
    return layers;
  }

  const LayerGraph &m_graph;
  /// The vertices, then the places where edges cross columns.
  std::vector<Slot> m_slots;
  std::vector<std::vector<int>> m_columns;
  /// By edge: its slots.
  std::vector<std::vector<int>> m_chains;
};

} // namespace

Layers placeInLayers(const LayerGraph &graph) {
  return graph.vertices.empty() ? Layers{{0, 0}} : Placer(graph).place();
}

} // namespace matlens::gui
