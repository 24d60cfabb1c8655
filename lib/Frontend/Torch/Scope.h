//===- Scope.h - Walks one graph and applies the rules --------------------===//

#pragma once

#include "Program.h"
#include "Variable.h"

namespace itc::frontend::torch {

/// The variables of a program's graph, or of the body of a higher-order operator.
class Scope {
public:
  Scope(GraphBuilder &builder, const Graph &graph) : builder(builder), graph(graph) {}

  void bind(const std::string &name, const Variable &variable);
  /// The same for a weight, which users know as `path`.
  void bindWeight(const std::string &name, const Variable &variable, const std::string &path);
  /// A number gives a scalar. Throws for what is neither that nor a tensor.
  Variable lookUp(const Argument &argument) const;
  /// Translates all nodes, once the inputs are bound.
  void run();

  GraphBuilder &builder;
  const Graph &graph;

private:
  void translate(const Call &call);
  Variable asRecorded(const Variable &result, const std::string &name) const;

  std::map<std::string, Variable> variables;
  std::map<std::string, std::string> weightPaths;
  /// The results that a rule left out, and what to say if one is used.
  std::map<std::string, std::string> omitted;
};

/// Maps each operator that has no rule to its first node.
void collectUnsupported(const Graph &graph, std::map<std::string, std::string> &found);

/// Throws one message that names every operator without a rule, in bodies too.
void checkOperators(const Graph &graph);

} // namespace itc::frontend::torch
