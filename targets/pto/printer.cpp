#include "targets/pto/printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "ir/build.h"
#include "ir/rewrite.h"
#include "targets/pto/expressions.h"
#include "targets/pto/scalars.h"

namespace tilefuzz::targets::pto {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::Variable;

// Each cell of a column takes a whole row.
constexpr int64_t kLongestColumn = 512;

class Printer {
 public:
  Printer(const ir::Kernel& kernel, const Style& style)
      : kernel_(kernel),
        w_(style),
        signature_(kernel.grid.count() * kernel.subblocks),
        evaluator_(w_, kernel, signature_, bindings_) {}

  Printed print() {
    declareParameters();
    const auto body = [&] {
      if (w_.style().tightMemory) crowdMemory();
      statement(kernel_.body);
    };
    if (w_.style().inSection)
      w_.region("pto.section.vector", body);
    else
      body();
    // The program's own name may be a word of C++.
    return {w_.module(fmt::format("@{}_kernel({})", kernel_.name, signature_.text())),
            signature_.bindings()};
  }

 private:
  void declareParameters() {
    std::vector<std::string> names;
    for (const ir::Parameter& parameter : kernel_.parameters) {
      const ElementType element = parameter.variable.type().element;
      names.push_back(signature_.add(
          "%arg_" + parameter.variable.name(),
          parameter.isBuffer() ? pointerType(element) : std::string(scalarType(element)),
          launch::ArgumentAt{names.size()}));
      if (!parameter.isBuffer()) bindings_.scalars[parameter.variable] = {names.back(), element};
    }
    for (size_t at = 0; at < names.size(); ++at) {
      const ir::Parameter& parameter = kernel_.parameters[at];
      if (!parameter.isBuffer()) continue;
      const ir::Type& type = parameter.variable.type();
      std::vector<Index> extents;
      extents.reserve(type.rank());
      for (int axis = 0; axis < type.rank(); ++axis)
        extents.push_back(evaluator_.index(parameter.extent(axis)));
      Partition whole = describeBuffer(w_, names[at], type.element, extents);
      whole.isInput = type.access == launch::Access::In;
      std::vector<int> axes(type.rank());
      std::iota(axes.begin(), axes.end(), std::ssize(whole.sizes) - type.rank());
      bind(parameter.variable, {whole, axes});
    }
  }

  // ptoas shares storage between tiles only if they do not all fit, as after this one they do not.
  void crowdMemory() {
    constexpr int64_t kWidth = 1024;
    const Tile all =
        w_.allocate({"", ElementType::I32, 1, 1, kVectorMemoryBytes / 4 / kWidth, kWidth});
    fill(w_, all, evaluator_.scalar(ir::i32(0)));
    w_.line("pto.barrier <PIPE_ALL>");
  }

  void bind(const Variable& variable, Place place) {
    bindings_.places.insert_or_assign(variable, std::move(place));
  }

  [[nodiscard]] bool isIndexed(const Variable& variable) const {
    return ir::contains(kernel_.body, [&](const Expr& node) {
      return node.is(Op::Index) && node[0].is(Op::Ref) && node[0].variable() == variable;
    });
  }

  Window allocateFor(const Variable& variable) {
    auto [rows, columns] = extentsOf(variable.type().shape);
    // Any slice of a column is aligned, and can be a subview.
    if (variable.role() == ir::Role::Shared && variable.type().rank() == 1 &&
        columns <= kLongestColumn && isIndexed(variable))
      std::swap(rows, columns);
    const Window window = w_.allocate(variable.type().element, rows, columns);
    bind(variable, placeOf(window, variable.type().shape));
    return window;
  }

  void declare(const Stmt& declaration) {
    const Variable& variable = declaration.variable();
    if (variable.type().isTile())
      return evaluator_.evaluateInto(allocateFor(variable), variable.type().shape, declaration[0]);
    bindings_.scalars[variable] = evaluator_.scalar(declaration[0]);
    if (declaration.is(Op::Let))
      bindings_.multiples[variable] = evaluator_.multipleOf(declaration[0]);
  }

  void view(const Stmt& declaration) {
    Place place = evaluator_.place(declaration[0]);
    if (auto* window = std::get_if<Window>(&place.storage)) tryToView(w_, *window);
    bind(declaration.variable(), std::move(place));
  }

  [[nodiscard]] bool reads(const Expr& value, const Window& window) const {
    return ir::contains(value, [&](const Expr& node) {
      const auto bound =
          node.is(Op::Ref) ? bindings_.places.find(node.variable()) : bindings_.places.end();
      if (bound == bindings_.places.end()) return false;
      const auto* other = std::get_if<Window>(&bound->second.storage);
      return other != nullptr && other->root.name == window.root.name;
    });
  }

  // Whether each cell of the target is read, if at all, only by the op that then writes it.
  [[nodiscard]] bool mayWriteInPlace(const Expr& target, const Window& to,
                                     const Expr& value) const {
    if (!reads(value, to)) return true;
    return ir::isElementwise(value.op()) && !value.is(Op::Ternary) && !value.is(Op::Select) &&
           std::ranges::all_of(value.operands(), [&](const Expr& operand) {
             return operand == ir::read(target) || !reads(operand, to);
           });
  }

  void assign(const Expr& target, const Expr& value) {
    if (target.is(Op::Ref) && target.type().isScalar()) {
      bindings_.scalars[target.variable()] = evaluator_.scalar(value);
      return;
    }
    const Place place = evaluator_.place(target);
    if (const auto* partition = std::get_if<Partition>(&place.storage))
      return evaluator_.evaluateInto(*partition, target.shape(), value);
    const auto& to = std::get<Window>(place.storage);
    if (mayWriteInPlace(target, to, value))
      return evaluator_.evaluateInto(to, target.shape(), value);
    const Tile result = w_.allocate(to.element(), to.rows, to.columns);
    evaluator_.evaluateInto(result, target.shape(), value);
    copy(w_, to, result);
  }

  // The scalar variables that a branch or loop assigns, which become its results.
  struct Carried {
    std::vector<Variable> variables;
    std::string types;
  };

  [[nodiscard]] Carried carriedBy(const Stmt& compound) const {
    Carried carried;
    ir::visit(compound, [&](const Stmt& node) {
      if (node.info().rule != ir::Rule::Assign || !node[0].is(Op::Ref)) return;
      const Variable& variable = node[0].variable();
      if (!bindings_.scalars.contains(variable) ||
          std::ranges::count(carried.variables, variable) > 0)
        return;
      carried.variables.push_back(variable);
      carried.types +=
          fmt::format("{}{}", carried.types.empty() ? "" : ", ", scalarType(node[0].element()));
    });
    return carried;
  }

  void body(const Stmt& block, const Carried& carried) {
    const std::map<Variable, Scalar> outer = bindings_.scalars;
    statement(block);
    std::vector<std::string> names;
    names.reserve(carried.variables.size());
    for (const Variable& each : carried.variables) names.push_back(bindings_.scalars.at(each).name);
    if (!names.empty()) w_.line("scf.yield {} : {}", fmt::join(names, ", "), carried.types);
    bindings_.scalars = outer;
  }

  // `write` is given the op's head with its results.
  void compound(const std::string& head, const Carried& carried,
                const std::function<void(const std::string&)>& write) {
    if (carried.variables.empty()) return write(head);
    const std::string results = w_.fresh();
    write(
        fmt::format("{}:{} = {} -> ({})", results, carried.variables.size(), head, carried.types));
    for (size_t at = 0; at < carried.variables.size(); ++at)
      bindings_.scalars.at(carried.variables[at]).name = fmt::format("{}#{}", results, at);
  }

  void branch(const Stmt& stmt) {
    const Carried carried = carriedBy(stmt);
    compound("scf.if " + evaluator_.scalar(stmt[0]).name, carried, [&](const std::string& head) {
      w_.region(head, [&] { body(stmt[1], carried); });
      if (stmt[2].size() > 0 || !carried.variables.empty())
        w_.otherwise([&] { body(stmt[2], carried); });
    });
  }

  void loop(const Stmt& stmt) {
    const Carried carried = carriedBy(stmt);
    const Index counter{w_.fresh("i"), 1};
    std::string head = "scf.for " + counter.name;
    size_t operand = 0;
    for (const std::string_view word : {"=", "to", "step"})
      head += fmt::format(" {} {}", word, w_.nameOf(evaluator_.index(stmt[operand++])));
    std::vector<std::string> starts;
    for (const Variable& each : carried.variables) {
      std::string& name = bindings_.scalars.at(each).name;
      const std::string outer = std::exchange(name, w_.fresh());
      starts.push_back(fmt::format("{} = {}", name, outer));
    }
    if (!starts.empty()) head += fmt::format(" iter_args({})", fmt::join(starts, ", "));
    compound(head, carried, [&](const std::string& whole) {
      w_.region(whole, [&] {
        const Variable& variable = stmt.variable();
        bindings_.scalars[variable] = fromIndex(w_, counter, variable.type().element);
        bindings_.multiples[variable] =
            std::gcd(evaluator_.multipleOf(stmt[0]), evaluator_.multipleOf(stmt[2]));
        body(stmt[3], carried);
      });
    });
  }

  void statement(const Stmt& stmt) {
    switch (stmt.op()) {
      case Op::Block:
        for (const Stmt& each : stmt.operands()) statement(each);
        return;
      case Op::Let:
      case Op::Var: return declare(stmt);
      case Op::Shared: allocateFor(stmt.variable()); return;
      case Op::View: return view(stmt);
      case Op::Assign: return assign(stmt[0], stmt[1]);
      case Op::Update:
        return assign(stmt[0], {stmt.attributes().combiner, {ir::read(stmt[0]), stmt[1]}});
      case Op::If: return branch(stmt);
      case Op::For: return loop(stmt);
      case Op::Barrier:
        if (w_.style().keepsBarriers) w_.line("pto.barrier <PIPE_ALL>");
        return;
      default: throw Unprintable{fmt::format("the statement {}", stmt.info().name)};
    }
  }

  const ir::Kernel& kernel_;
  Writer w_;
  Signature signature_;
  Bindings bindings_;
  Evaluator evaluator_;
};

}  // namespace

Judged<Printed> print(const ir::Kernel& kernel, const Style& style) {
  try {
    if (!ir::contains(kernel.body, [](const Expr& e) { return e.is(Op::Dot); }))
      return Printer(kernel, style).print();
    // Left alone, a newer ptoas gives the products to the cube core, which has no sub-blocks, and
    // orders nothing between that and the vector cores. A section keeps all on one core.
    Style own = style;
    own.inSection = false;
    Printed bare = Printer(kernel, own).print();
    if (kernel.subblocks == 1 && !bare.text.contains("loc=vec")) return bare;
    own.inSection = true;
    return Printer(kernel, own).print();
  } catch (const Unprintable& failure) {
    return std::unexpected(Judgement{Verdict::Unsupported, "beyond-target",
                                     "this target cannot express " + failure.what});
  }
}

}  // namespace tilefuzz::targets::pto
