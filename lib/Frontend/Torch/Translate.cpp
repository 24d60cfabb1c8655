//===- Translate.cpp - From an archive to a module ------------------------===//

#include "Inputs.h"
#include "itc/Frontend/Operations.h"
#include "itc/Frontend/Torch.h"
#include "itc/Support/Error.h"

namespace itc::frontend::torch {

static void checkNames(const char *subject, const std::vector<Program::Port> &ports) {
  std::set<std::string> names;
  for (const Program::Port &port : ports)
    if (!names.insert(port.name).second)
      fail("expected each ", subject, " to have a name of its own, but found '", port.name,
           "' twice");
}

static Variable loadWeight(GraphBuilder &graph, const Archive &archive, const Weight &weight) {
  Shape shape;
  for (const RecordedSize &size : weight.record.sizes)
    shape.emplace_back(size.example);
  return {broadcastTo(graph.constant(readWeight(archive, weight)), shape),
          refusalToChange(weight.name)};
}

static void addOutput(const Program::Port &output, const Scope &scope) {
  Expr value = scope.lookUp(output.argument).read();
  const auto *reference = output.argument.as<Argument::Reference>();
  bool isTensor = reference && scope.graph.tensors.contains(reference->name);
  scope.builder.addOutput(output.name, value,
                          isTensor ? scope.graph.recordOf(reference->name).type() : value.type());
}

mlir::OwningOpRef<mlir::ModuleOp> translate(mlir::MLIRContext &context, sys::Mapping file,
                                            const Specialization &specialization) {
  Archive archive(std::move(file));
  Program program = readProgram(archive, archive.selectProgram(specialization.entry));
  if (program.outputs.empty())
    fail("expected a program with outputs");
  checkNames("input", program.inputs);
  checkNames("output", program.outputs);
  checkOperators(program.graph);

  GraphBuilder graph(context);
  Scope scope(graph, program.graph);
  addInputs(program, specialization, scope);
  for (const auto &[input, weight] : program.weights)
    inContext(cat("weight '", weight.name, "'"),
              [&] { scope.bindWeight(input, loadWeight(graph, archive, weight), weight.name); });
  scope.run();
  for (const Program::Port &output : program.outputs)
    inContext(cat("output '", output.name, "'"), [&] { addOutput(output, scope); });
  return graph.finish();
}

Survey survey(sys::Mapping file, const std::string &entry) {
  Archive archive(std::move(file));
  Program program = readProgram(archive, archive.selectProgram(entry));
  Survey found;
  collectUnsupported(program.graph, found.unsupported);
  for (const Program::Port &input : program.inputs)
    found.inputs.push_back(input.name);
  for (const Program::Port &output : program.outputs)
    found.outputs.push_back(output.name);
  for (const Weight &weight : llvm::make_second_range(program.weights))
    found.parameters += elementCount(llvm::map_to_vector(
        weight.record.sizes, [](const RecordedSize &size) { return size.example; }));
  return found;
}

} // namespace itc::frontend::torch
