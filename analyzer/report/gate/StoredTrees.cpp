#include "analyzer/report/gate/StoredTrees.h"

#include <algorithm>

namespace matlens::report {

std::string briefTree(std::string_view Full) {
  std::string Line;
  auto Skip = [&](size_t Count) {
    Full.remove_prefix(std::min(Count, Full.size()));
  };
  while (!Full.empty()) {
    if (Full.starts_with("shared with remark")) {
      Line += "shared";
      Skip(Full.find_first_of("()"));
    } else if (Full.starts_with("addr %")) {
      Skip(Full.find('%'));
    } else if (Full[0] == '\n') {
      Line += Line.ends_with(',') ? " " : "";
      Skip(Full.find_first_not_of("\n "));
    } else {
      Line += Full[0];
      Skip(1);
    }
  }
  return Line;
}

bool isSameTree(std::string_view Stored, std::string_view Brief) {
  constexpr std::string_view Gap = " ...";
  size_t At = Stored.find(Gap);
  return Stored == Brief ||
         (At != Stored.npos && Brief.starts_with(Stored.substr(0, At)) &&
          Brief.ends_with(Stored.substr(At + Gap.size())));
}

/// A tree spells each product once, in the first expression that needs it.
unsigned productsInTree(std::string_view Full) {
  unsigned Count = 0;
  for (size_t At = 0; (At = Full.find("multiply.", At)) != std::string::npos;
       ++At)
    Count += At == 0 || Full[At - 1] == ' ' || Full[At - 1] == '(';
  return Count;
}

std::string destinationOfTree(std::string_view Tree) {
  std::string_view Head = Tree.substr(0, Tree.find('('));
  size_t Sign = Tree.rfind('%');
  bool Writes = Head.find("store") != Head.npos || Head.starts_with("mem");
  if (!Writes || Sign == Tree.npos)
    return std::string(Head.substr(0, Head.find('.')));
  Tree.remove_prefix(Sign);
  return std::string(Tree.substr(0, Tree.find_first_of(",)")));
}

} // namespace matlens::report
