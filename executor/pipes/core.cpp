#include "executor/pipes/core.h"

#include <algorithm>

namespace tilefuzz::executor::pipes {
namespace {

constexpr int kMostCalls = 16;
constexpr int64_t kStepsOfStatement = 10;

enum class Flow : uint8_t { Next, Break, Return, Jump };

// As an initialisation or a cast converts it.
Value convertTo(const Type& type, const Value& value) {
  const auto* pointer = std::get_if<Pointer>(&value);
  if (type.isPointer) {
    if (pointer == nullptr) refuse("a pointer that is made from a number");
    return Pointer{pointer->memory, pointer->address, type.scalar.value_or(ElementType::U8)};
  }
  if (!type.scalar) return value;
  if (pointer == nullptr) return convert(as<Number>(value), *type.scalar);
  if (pointer->memory->isGlobal()) refuse("a global address as a number");
  return Number::ofInteger(*type.scalar, pointer->address);
}

Value applyOperator(Operator op, const Value& left, const Number& right) {
  const auto* pointer = std::get_if<Pointer>(&left);
  if (pointer == nullptr) return combine(op, as<Number>(left), right);
  if (op != Operator::Add && op != Operator::Sub) refuse("this operator on a pointer");
  const Integer bytes = Integer{decisive(right)} * byteSize(pointer->element);
  return Pointer{pointer->memory,
                 static_cast<int64_t>(pointer->address + (op == Operator::Add ? bytes : -bytes)),
                 pointer->element};
}

bool isSame(const Value& a, const Value& b) {
  if (const auto* symbol = std::get_if<Symbol>(&a)) return symbol->name == as<Symbol>(b).name;
  return decisive(as<Number>(a)) == decisive(as<Number>(b));
}

// One call of a function.
class Frame {
 public:
  Frame(const Program& program, Builtins& builtins, int depth)
      : program_(program), builtins_(builtins), depth_(depth) {}

  void run(const Function& function, std::span<const Value> arguments) {
    if (depth_ > kMostCalls) refuse("calls over {} deep", kMostCalls);
    if (arguments.size() > function.parameters.size()) refuse("this call of {}", function.name);
    slots_.resize(function.slots);
    for (size_t at = 0; at < function.parameters.size(); ++at) {
      const Stmt& parameter = function.parameters[at];
      if (at < arguments.size())
        slots_[parameter.operands[0].slot] = convertTo(parameter.type, arguments[at]);
      else
        execute(parameter);
    }
    if (execute(function.body) == Flow::Jump) refuse("a jump into a block, to {}", label_);
  }

 private:
  Flow execute(const Stmt& statement) {
    return atLine(statement.line, [&] {
      builtins_.spend(kStepsOfStatement);
      line_ = statement.line;
      return dispatch(statement);
    });
  }

  Flow dispatch(const Stmt& statement) {
    using enum Stmt::Kind;
    const std::vector<Expr>& operands = statement.operands;
    const std::vector<Stmt>& body = statement.body;
    switch (statement.kind) {
      case Block: return sequence(body, 0);
      case Section: return statement.side == builtins_.side() ? sequence(body, 0) : Flow::Next;
      case Declare: slots_[operands[0].slot] = initialValue(statement); break;
      case Assign: assign(operands[0], evaluate(operands[1])); break;
      case Evaluate: evaluate(operands[0]); break;
      case If:
        if (holds(operands[0])) return execute(body[0]);
        return body.size() > 1 ? execute(body[1]) : Flow::Next;
      case For:
        for (execute(body[0]); holds(operands[0]); execute(body[1]))
          if (const Flow flow = execute(body[2]); flow != Flow::Next) return caught(flow);
        break;
      case Switch: return caught(sequence(body, caseFor(evaluate(operands[0]), body)));
      case Break: return Flow::Break;
      case Return: return Flow::Return;
      case Goto: label_ = statement.type.name; return Flow::Jump;
      case Case:
      case Label: break;
    }
    return Flow::Next;
  }

  static Flow caught(Flow flow) { return flow == Flow::Break ? Flow::Next : flow; }

  Flow sequence(const std::vector<Stmt>& body, size_t next) {
    while (next < body.size()) {
      const Flow flow = execute(body[next++]);
      if (flow == Flow::Next) continue;
      const auto target = std::ranges::find_if(body, [&](const Stmt& each) {
        return each.kind == Stmt::Kind::Label && each.type.name == label_;
      });
      if (flow != Flow::Jump || target == body.end()) return flow;
      next = target - body.begin();
    }
    return Flow::Next;
  }

  size_t caseFor(const Value& value, const std::vector<Stmt>& body) {
    size_t otherwise = body.size();
    for (size_t at = 0; at < body.size(); ++at) {
      if (body[at].kind != Stmt::Kind::Case) continue;
      if (body[at].operands.empty())
        otherwise = at;
      else if (isSame(value, evaluate(body[at].operands[0])))
        return at;
    }
    return otherwise;
  }

  Value initialValue(const Stmt& declaration) {
    const Type& type = declaration.type;
    if (declaration.operands.size() > 1) return convertTo(type, evaluate(declaration.operands[1]));
    if (type.scalar && !type.isPointer) return Number{*type.scalar, 0, line_};
    const auto isOpen = [](const Type& argument) { return argument.number < 0; };
    if (type.name != "Tile" || std::ranges::any_of(type.arguments, isOpen)) return {};
    return construct(type, {});
  }

  void assign(const Expr& target, const Value& value) {
    if (target.kind == Expr::Kind::Subscript)
      return builtins_.store(as<Pointer>(evaluate(target.operands[0])),
                             decisive(number(target.operands[1])), as<Number>(value), line_);
    Value& slot = variable(target);
    const auto* old = std::get_if<Number>(&slot);
    slot = old != nullptr ? convert(as<Number>(value), old->type) : value;
  }

  Value& variable(const Expr& expr) {
    if (expr.kind != Expr::Kind::Variable) refuse("this in place of a variable");
    return slots_[expr.slot];
  }

  Number number(const Expr& expr) { return as<Number>(evaluate(expr)); }
  Number truth(const Expr& expr) { return convert(number(expr), ElementType::Bool); }
  bool holds(const Expr& expr) { return decisive(truth(expr)) != 0; }

  std::vector<Value> evaluateAll(std::span<const Expr> exprs) {
    std::vector<Value> values;
    for (const Expr& expr : exprs) values.push_back(evaluate(expr));
    return values;
  }

  // The type of an arm that is not taken still shapes the result. Nothing if it is no scalar.
  std::optional<ElementType> typeOf(const Expr& expr) {
    using enum Expr::Kind;
    const auto operand = [&](size_t at) { return typeOf(expr.operands[at]); };
    const auto common = [](auto a, auto b) {
      return a && b ? std::optional(commonType(*a, *b)) : std::nullopt;
    };
    switch (expr.kind) {
      case Literal: return expr.number.type;
      case Variable: {
        const auto* held = std::get_if<Number>(&slots_[expr.slot]);
        return held == nullptr ? std::nullopt : std::optional(held->type);
      }
      case Cast: return expr.type.isPointer ? std::nullopt : expr.type.scalar;
      case Negate:
      case Complement: return common(operand(0), operand(0));
      case Not:
      case AndThen:
      case OrElse: return ElementType::Bool;
      case Ternary: return operand(1) == operand(2) ? operand(1) : common(operand(1), operand(2));
      case Binary: {
        const auto a = operand(0);
        const auto b = operand(1);
        // Unwritten operands give the type and compute nothing.
        return a && b ? std::optional(combine(expr.op, {*a, 0, 1}, {*b, 0, 1}).type) : std::nullopt;
      }
      default: return std::nullopt;
    }
  }

  Value choose(const Expr& ternary) {
    const Number condition = truth(ternary.operands[0]);
    const std::optional<ElementType> type = typeOf(ternary);
    if (type && condition.unwritten != 0) return convert(condition, *type);
    const Value arm = evaluate(ternary.operands[decisive(condition) != 0 ? 1 : 2]);
    if (!type && std::holds_alternative<Number>(arm)) refuse("a call or a load in a ternary");
    return type ? convert(as<Number>(arm), *type) : arm;
  }

  Value call(const Expr& expr) {
    const std::vector<Value> arguments = evaluateAll(expr.operands);
    const auto own = std::ranges::find(program_.functions, expr.type.name, &Function::name);
    if (own != program_.functions.end()) {
      Frame(program_, builtins_, depth_ + 1).run(*own, arguments);
      return {};
    }
    const bool named = !arguments.empty() && expr.operands[0].kind == Expr::Kind::Variable;
    return builtins_.call(expr.type, arguments, named ? &variable(expr.operands[0]) : nullptr,
                          line_);
  }

  Value evaluate(const Expr& expr) {
    using enum Expr::Kind;
    const std::vector<Expr>& operands = expr.operands;
    switch (expr.kind) {
      case Literal: return expr.number;
      case Variable: return slots_[expr.slot];
      case Symbol: return pipes::Symbol{expr.type.name};
      case Negate: return negate(number(operands[0]));
      case Not: return combine(Operator::Eq, truth(operands[0]), {});
      case Complement: return combine(Operator::Xor, number(operands[0]), negate({.bits = 1}));
      case Binary: {
        const Value left = evaluate(operands[0]);
        return applyOperator(expr.op, left, number(operands[1]));
      }
      case AndThen:
      case OrElse: {
        const Number left = truth(operands[0]);
        const bool decides = left.unwritten != 0 || left.isZero() == (expr.kind == AndThen);
        return decides ? left : truth(operands[1]);
      }
      case Ternary: return choose(expr);
      case Cast: return convertTo(expr.type, evaluate(operands[0]));
      case Construct: return construct(expr.type, evaluateAll(operands));
      case Call: return call(expr);
      case Method: {
        auto* tile = std::get_if<Tile>(&variable(operands[0]));
        if (tile == nullptr) refuse("the method {}", expr.type.name);
        return builtins_.callMethod(*tile, expr.type.name,
                                    evaluateAll(std::span(operands).subspan(1)), line_);
      }
      case Subscript:
        return builtins_.load(as<Pointer>(evaluate(operands[0])), decisive(number(operands[1])),
                              line_);
    }
    std::unreachable();
  }

  const Program& program_;
  Builtins& builtins_;
  int depth_;
  std::vector<Value> slots_;
  std::string_view label_;  // Where the jump at hand goes.
  int line_ = 0;
};

}  // namespace

void runCore(const Program& program, std::span<const Value> arguments, Builtins& builtins) {
  Frame(program, builtins, 0).run(program.functions.front(), arguments);
}

}  // namespace tilefuzz::executor::pipes
