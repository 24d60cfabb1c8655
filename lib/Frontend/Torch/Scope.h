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
  /// The results that a rule left out, and what to say if one is used.
  std::map<std::string, std::string> omitted;
};

/// Throws one message that names every operator without a rule, in bodies too.
void checkOperators(const Graph &graph);

} // namespace itc::frontend::torch
