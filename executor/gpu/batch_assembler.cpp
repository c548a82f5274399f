#include "executor/gpu/batch_assembler.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <tuple>

#include "executor/gpu/delays.h"
#include "ptx/printer.h"

namespace tilefuzz::executor::gpu {
namespace {

using ptx::Function;
using ptx::Variable;

// Only shared variables are laid out for each kernel. Any other, like a directive or a function
// from outside, belongs to the whole module.
bool canShareModule(const ptx::Module& module) {
  return module.entries().size() == 1 && std::ranges::all_of(module.items, [&](const auto& item) {
           if (const auto* function = std::get_if<Function>(&item))
             return module.findDefinition(function->name) != nullptr;
           const auto* variable = std::get_if<Variable>(&item);
           return variable != nullptr && variable->space == ptx::Space::Shared;
         });
}

// Adds the suffix to each name that the module declares at its top, and to any that shadows one.
void addSuffix(ptx::Module& module, const std::string& suffix) {
  std::set<std::string> names;
  for (const ptx::Item& item : module.items)
    std::visit([&](const auto& each) { names.insert(each.name); }, item);
  const auto rename = [&](this const auto& self, auto& node) -> void {
    if constexpr (requires { node.name; })
      if (names.contains(node.name)) node.name += suffix;
    if constexpr (requires { node.elements; })
      for (ptx::Operand& element : node.elements) self(element);
    if constexpr (requires { node.operands; })
      for (ptx::Operand& operand : node.operands) self(operand);
  };
  for (ptx::Item& item : module.items) {
    std::visit(rename, item);
    auto* function = std::get_if<Function>(&item);
    if (function == nullptr) continue;
    std::ranges::for_each(function->results, rename);
    std::ranges::for_each(function->parameters, rename);
    if (function->body)
      for (ptx::Statement& statement : *function->body) std::visit(rename, statement);
  }
}

struct SharedModule {
  ptx::Module module;
  std::vector<Batch::Item> items;

  void add(size_t order, const ptx::Binding& binding, const launch::Launch& launch,
           int delayedRuns) {
    const std::string suffix = fmt::format("${}", order);
    ptx::Module own = *binding.module;
    addSuffix(own, suffix);
    std::optional<Function> twin =
        delayedRuns > 0 ? delayedTwin(own, *own.entries().front()) : std::nullopt;
    Job job = makeJob(binding, launch);
    job.launch.entry += suffix;
    job.variants = variantsWith(twin ? delayedRuns : 0);
    items.push_back({.order = order, .job = std::move(job)});
    std::ranges::move(own.items, std::back_inserter(module.items));
    if (twin) module.items.emplace_back(std::move(*twin));
  }
};

}  // namespace

Batch assembleBatch(const Assembler& assembler, std::span<const Order> orders, int delayedRuns) {
  Batch batch;
  const auto assemblerFor = [&](const Order& order) {
    return Assembler{assembler.ptxas, assembler.chip, order.level};
  };
  const auto add = [&](size_t order, Job job) {
    job.furtherInputs = orders[order].furtherInputs;
    batch.items.push_back({order, batch.cubins.size() - 1, std::move(job)});
  };
  const auto addAlone = [&](size_t order) {
    const Order& own = orders[order];
    Judged<Job> job = assemblerFor(own).prepare(own.code, own.launch, delayedRuns);
    if (!job) return;
    batch.cubins.push_back(std::exchange(job->cubin, {}));
    add(order, std::move(*job));
  };

  using Words = std::vector<std::string>;
  std::map<std::tuple<Words, std::string, Words, int>, std::pair<process::Command, SharedModule>>
      modules;
  for (size_t order = 0; order < orders.size(); ++order) {
    const Order& own = orders[order];
    const Judged<ptx::Binding> binding = ptx::bindLaunch(own.code, own.launch);
    if (!binding) continue;
    const ptx::Module& module = *binding->module;
    if (!canShareModule(module)) {
      addAlone(order);
      continue;
    }
    const process::Command command =
        assemblerFor(own).command(module, own.launch, /*withTwin=*/false);
    modules
        .try_emplace({command.arguments, module.version, module.targets, module.addressBits},
                     command, SharedModule{{module.version, module.targets, module.addressBits}})
        .first->second.second.add(order, *binding, own.launch, delayedRuns);
  }

  for (auto& [key, value] : modules) {
    auto& [command, shared] = value;
    if (auto cubin = assemble(command, {"batch", ptx::print(shared.module)})) {
      batch.cubins.push_back(std::move(cubin->output));
      for (Batch::Item& item : shared.items) add(item.order, std::move(item.job));
    } else {
      for (const Batch::Item& item : shared.items) addAlone(item.order);
    }
  }
  return batch;
}

}  // namespace tilefuzz::executor::gpu
