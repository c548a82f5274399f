// Finds the forms of a program, from its text alone.
#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <vector>

#include "ir/forms.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "ir/uniformity.h"

namespace tilefuzz::ir {
namespace {

bool isPowerOfTwo(int64_t value) { return std::has_single_bit(static_cast<uint64_t>(value)); }
bool isLiteral(const Node& node) { return node.is(Op::Literal); }
bool isBlockId(const Node& node) { return node.info().rule == Rule::Id && !node.is(Op::Thread); }

bool touchesShared(const Node& node) {
  return contains(node, [](const Node& n) { return n.type().isShared(); });
}

bool hasTileIndex(const Node& place) {
  return place.is(Op::Index) &&
         std::ranges::any_of(place.operands().begin() + 1, place.operands().end(),
                             [](const Node& part) { return part.type().isTile(); });
}

bool hasRunTimeOffset(const Node& place) {
  return place.is(Op::Index) && std::ranges::any_of(place.operands(), [](const Node& part) {
           return part.is(Op::Slice) ? !isLiteral(part[0])
                                     : part.type().isScalar() && !isLiteral(part);
         });
}

class Census {
 public:
  Census(const Kernel& kernel, const std::function<void(Form, Location)>& callback)
      : kernel_(kernel),
        callback_(callback),
        uniformity_(kernel),
        byThread_(kernel, [](const Node& node) { return node.is(Op::Thread); }),
        byBlock_(kernel, isBlockId),
        byMemory_(kernel, [&](const Node& node) {
          return node.is(Op::Load) && !uniformity_.isUniform(node);
        }) {}

  void take() {
    launch();
    for (const Parameter& each : kernel_.parameters) parameter(each);
    for (const Node& function : kernel_.functions) walk(function);
    walk(kernel_.body);
  }

 private:
  void note(Form form, bool holds = true) {
    if (holds) callback_(form, location_);
  }

  void launch() {
    location_ = kernel_.launchLocation;
    note(Feature::Grid2D, kernel_.grid.y > 1);
    note(Feature::Grid3D, kernel_.grid.z > 1);
    note(Feature::Subblocks, kernel_.subblocks > 1);
    note(Feature::PartialWarp, kernel_.threads % 32 != 0);
    note(Feature::RaggedThreads, !isPowerOfTwo(kernel_.threads));
  }

  void parameter(const Parameter& parameter) {
    location_ = parameter.location;
    const Type& type = parameter.variable.type();
    note(type.element);
    note(Feature::ScalarParameter, !parameter.isBuffer());
    note(Feature::InOutBuffer, parameter.isBuffer() && type.access == launch::Access::InOut);
    note(Feature::RunTimeExtent, !parameter.extents.empty());
    note(Feature::Strides, !parameter.strides.empty());
    note(Feature::RunTimeStride, !std::ranges::all_of(parameter.strides, isLiteral));
    note(Feature::Padded, parameter.padding.has_value());
    note(Feature::Unordered, type.unordered);
  }

  void walk(const Node& node) {
    if (node.location().line != 0) location_ = node.location();
    note(node.op());
    for (const Hint& hint : node.attributes().hints) note(hint.kind);
    value(node.declares() ? node.variable().type() : node.type());
    if (node.declares()) declarations_.emplace(node.variable(), Declaration{node, loops_.size()});
    if (hasAny(node.info().effects, Effects::Update)) access(node);
    node.isStatement() ? statement(node) : expression(node);

    const bool loops = node.is(Op::For) || node.is(Op::While);
    if (loops) loops_.push_back(node);
    for (const Node& operand : node.operands()) walk(operand);
    if (loops) loops_.pop_back();
  }

  void value(const Type& type) {
    if (type.isValue() || type.isPlace()) note(type.element);
    if (type.isTile()) tile(type.shape);
  }

  void tile(const Shape& shape) {
    note(rankFeature(static_cast<int>(shape.size())));
    note(Feature::RaggedTile, !std::ranges::all_of(shape, isPowerOfTwo));
  }

  void expression(const Node& node) {
    if (isElementwise(node.op()))
      for (const Node& operand : node.operands())
        note(Feature::Broadcast, operand.type().isTile() && operand.shape() != node.shape());
    if (isAtomic(node.op())) {
      note(atomicFeature(node[0].type()));
      note(Feature::FloatAtomic, isFloat(node.element()));
    }
    switch (node.op()) {
      case Op::Literal: {
        const double* number = std::get_if<double>(&node.attributes().number);
        return note(Feature::Infinity, number != nullptr && std::isinf(*number));
      }
      case Op::Ref: return reference(node.variable());
      case Op::Div: return note(Feature::FloatDivision, isFloat(node.element()));
      case Op::Slice: return note(Feature::RunTimeSlice, !isLiteral(node[0]));
      case Op::Index: return tileIndex(node);
      case Op::Dot: return dot(node);
      case Op::Ternary:
        return note(Feature::GuardedLoad,
                    hasAny(node[1].effects() | node[2].effects(), Effects::Read));
      default: return;
    }
  }

  void reference(const Variable& variable) {
    const auto found = declarations_.find(variable);
    if (found == declarations_.end()) return;
    Declaration& declaration = found->second;
    note(Feature::ReusedAtomic, ++declaration.uses == 2 && declaration.statement.is(Op::Let) &&
                                    isAtomic(declaration.statement[0].op()));
  }

  void tileIndex(const Node& node) {
    if (!node.type().isValue()) return;
    note(Feature::TilePart,
         std::ranges::any_of(node.operands().begin() + 1, node.operands().end(),
                             [](const Node& n) { return !n.is(Op::All) && !n.is(Op::NewAxis); }));
    note(Feature::Gather, hasTileIndex(node));
  }

  void dot(const Node& node) {
    const bool aligned =
        node.shape()[0] % 16 == 0 && node.shape()[1] % 8 == 0 && node[0].shape()[1] % 16 == 0;
    note(aligned ? Feature::AlignedDot : Feature::RaggedDot);
  }

  void statement(const Node& node) {
    switch (node.op()) {
      case Op::Shared: return note(Feature::UnorderedShared, node.variable().type().unordered);
      case Op::View: return view(node);
      case Op::If: return branch(node);
      case Op::For:
        note(Feature::RunTimeBound, !isLiteral(node[0]) || !isLiteral(node[1]));
        note(Feature::RunTimeStep, !isLiteral(node[2]));
        note(Feature::NegativeStep, node[2].integer().value_or(1) < 0);
        [[fallthrough]];
      case Op::While:
        note(Feature::NestedLoop, !loops_.empty());
        return note(Feature::VaryingLoop, !uniformity_.hasUniformCondition(node));
      case Op::Update:
        note(node.attributes().combiner);
        return note(Feature::FloatDivision,
                    node.attributes().combiner == Op::Div && isFloat(node[0].element()));
      default: return;
    }
  }

  void view(const Node& node) {
    const Variable& base = baseOf(node[0]);
    if (base.role() != Role::View) return;
    note(Feature::NestedView,
         hasRunTimeOffset(node[0]) || hasRunTimeOffset(declarations_.at(base).statement[0]));
  }

  void branch(const Node& node) {
    const bool throughMemory = !byMemory_.isUniform(node[0]);
    note(Feature::MemoryBranch, throughMemory);
    note(Feature::ThreadBranch, !throughMemory && !byThread_.isUniform(node[0]));
    note(Feature::BlockBranch, uniformity_.isUniform(node[0]) && !byBlock_.isUniform(node[0]));
    note(Feature::SharedOnBothSides, touchesShared(node[1]) && touchesShared(node[2]));
  }

  // A load, an atomic, a store or an assignment.
  void access(const Node& node) {
    const Node& target = node[0];
    const Variable root = rootOf(baseOf(target));
    const auto declared = declarations_.find(root);
    const bool inInnerLoop =
        declared != declarations_.end() && declared->second.loopDepth < loops_.size();
    if (!target.type().isPlace()) {
      note(Feature::TilePartAssignment, target.is(Op::Index));
      note(Feature::Scatter, hasTileIndex(target));
      return note(Feature::CarriedVariable, inInnerLoop);
    }
    if (target.type().rank() > 0) tile(target.shape());
    if (node.info().effects == Effects::Read) return load(node, root, inInnerLoop);
    note(Feature::Scatter, hasTileIndex(target));
    note(Feature::Ticket, target.type().unordered && target.type().rank() == 0);
    note(Feature::PipelinedCopy, node.is(Op::Assign) && target.type().isShared() &&
                                     readsGlobal(node[1]) && !loops_.empty() &&
                                     loops_.back().hint(HintKind::Stages));
    written_[root].push_back(target);
  }

  void load(const Node& node, const Variable& root, bool inInnerLoop) {
    const Node& place = node[0];
    note(Feature::Gather, hasTileIndex(place));
    note(Feature::VaryingLoad, variesByItself(node));
    for (const Node& target : written_[root]) {
      note(Feature::CrossThreadShared, place.type().isShared() && target != place);
      note(Feature::ViewAlias, baseOf(target) != baseOf(place));
    }
    note(Feature::CarriedShared,
         place.type().isShared() && inInnerLoop && isRefilledLater(root, written_[root]));
  }

  // Whether the innermost loop writes the buffer, but has not done so yet.
  bool isRefilledLater(const Variable& root, const std::vector<Node>& written) const {
    bool later = false;
    bool earlier = false;
    visit(loops_.back(), [&](const Node& node) {
      if (!hasAny(node.info().effects, Effects::Write) || baseOf(node[0]) != root) return;
      const bool seen = std::ranges::count(written, node[0].identity(), &Node::identity) != 0;
      (seen ? earlier : later) = true;
    });
    return later && !earlier;
  }

  static bool readsGlobal(const Node& value) {
    return value.info().effects == Effects::Read && value[0].type().isGlobal();
  }

  [[nodiscard]] Variable rootOf(const Variable& name) const {
    return name.role() == Role::View ? rootOf(baseOf(declarations_.at(name).statement[0])) : name;
  }

  struct Declaration {
    Stmt statement;
    size_t loopDepth = 0;
    int uses = 0;
  };

  const Kernel& kernel_;
  const std::function<void(Form, Location)>& callback_;
  Uniformity uniformity_;
  // In each of these, only what depends on the named source is not uniform.
  Uniformity byThread_;
  Uniformity byBlock_;
  Uniformity byMemory_;

  Location location_;
  std::vector<Stmt> loops_;
  std::map<Variable, Declaration> declarations_;
  std::map<Variable, std::vector<Node>> written_;  // The places written so far, by their buffer.
};

}  // namespace

void visitForms(const Kernel& kernel, const std::function<void(Form, Location)>& callback) {
  Census(kernel, callback).take();
}

}  // namespace tilefuzz::ir
