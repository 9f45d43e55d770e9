#include "analyzer/report/gate/Summary.h"

#include "analyzer/report/Trees.h"
#include "analyzer/report/gate/StoredTrees.h"

namespace matlens::report {
namespace {

/// By node: the first expression that needs it.
std::vector<std::optional<unsigned>> expressionsOfNodes(const Lowering &L) {
  std::vector<std::optional<unsigned>> OfNode(L.Nodes.size());
  for (unsigned Id = 0; Id < L.Expressions.size() && !L.Nodes.empty(); ++Id) {
    std::vector<unsigned> Pending{L.Expressions[Id].Root};
    while (!Pending.empty()) {
      unsigned Next = Pending.back();
      Pending.pop_back();
      if (OfNode[Next])
        continue;
      OfNode[Next] = Id;
      std::ranges::copy(L.Nodes[Next].Operands, std::back_inserter(Pending));
    }
  }
  return OfNode;
}

void describeFromGraph(const Lowering &L, std::vector<ExpressionSummary> &All) {
  std::vector<unsigned> Roots(L.Expressions.size());
  std::ranges::transform(L.Expressions, Roots.begin(), &Expression::Root);
  std::vector<std::string> Trees = spellTrees(L.Nodes, Roots, TreeStyle::Brief);
  for (size_t Id = 0; Id < Roots.size(); ++Id) {
    const Node &Root = L.Nodes[Roots[Id]];
    All[Id].Tree = std::move(Trees[Id]);
    All[Id].Destination = Root.At ? "%" + Root.At->Name : Root.Op;
  }
  std::vector<std::optional<unsigned>> Owners = expressionsOfNodes(L);
  for (size_t Id = 0; Id < Owners.size(); ++Id)
    if (Owners[Id] && L.Nodes[Id].isProduct())
      ++All[*Owners[Id]].Products;
}

void describeFromText(ExpressionSummary &E) {
  E.Tree = briefTree(E.Text);
  E.Products = productsInTree(E.Text);
  E.Destination = destinationOfTree(E.Text);
}

Summary summarize(const Function &F, const Lowering &L) {
  Summary S{keyOf(F, L), F.Name, L.isDeclined(), figuresOf(L)};
  S.Line = F.Line;
  S.WhyDeclined = S.Declined ? L.whyDeclined() : "";
  S.Assumed = L.Assumed;
  if (L.AllWork) {
    S.Hash = L.AllWork->Hash;
    S.OverlapTests = L.AllWork->OverlapTests;
    S.Frames = framesOf(F, *L.AllWork);
  }
  for (const Expression &E : L.Expressions) {
    S.Expressions.push_back({.Cost = E.Own, .Where = E.Where, .Text = E.Text});
    S.Expressions.back().Cost += E.Shared;
  }
  if (L.Nodes.empty())
    std::ranges::for_each(S.Expressions, describeFromText);
  else
    describeFromGraph(L, S.Expressions);
  std::vector<std::optional<unsigned>> Owners = expressionsOfDecisions(L);
  for (size_t Id = 0; Id < Owners.size(); ++Id)
    (Owners[Id] ? S.Expressions[*Owners[Id]].Decisions : S.Decisions)
        .push_back(L.Decisions[Id]);
  return S;
}

} // namespace

uint64_t Summary::operations() const {
  std::string Of = hasWhole() ? "whole." : "";
  return (figure(Of + "loads") + figure(Of + "stores") + figure(Of + "compute"))
      .Value;
}

void sortByKey(std::vector<Summary> &All) {
  std::ranges::sort(All, {}, &Summary::key);
}

std::vector<Summary> summarize(const Report &R) {
  std::vector<Summary> All;
  for (const Function &F : R.Functions)
    for (const Lowering &L : F.Lowerings)
      All.push_back(summarize(F, L));
  sortByKey(All);
  return All;
}

std::vector<std::optional<unsigned>> expressionsOfDecisions(const Lowering &L) {
  std::vector<std::optional<unsigned>> OfNode = expressionsOfNodes(L);
  std::map<unsigned, unsigned> EndingAtLine;
  for (unsigned Id = 0; Id < L.Expressions.size(); ++Id)
    EndingAtLine.try_emplace(L.Expressions[Id].Where.Line, Id);

  std::vector<std::optional<unsigned>> Owners;
  for (const Decision &D : L.Decisions) {
    std::optional<unsigned> &Owner = Owners.emplace_back();
    // Remarks have no nodes, only places.
    auto Next = EndingAtLine.lower_bound(D.Where.Line);
    if (D.Node && *D.Node < OfNode.size())
      Owner = OfNode[*D.Node];
    else if (L.Nodes.empty() && !EndingAtLine.empty())
      Owner = (Next == EndingAtLine.end() ? std::prev(Next) : Next)->second;
  }
  return Owners;
}

} // namespace matlens::report
