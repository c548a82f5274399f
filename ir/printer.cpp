#include "ir/printer.h"

#include <algorithm>
#include <cctype>

#include "ir/build.h"
#include "ir/expression_printer.h"

namespace tilefuzz::ir {
namespace {

constexpr size_t kLineWidth = 100;

template <class Range, class Print>
std::string joined(const Range& items, Print print, std::string_view separator = ", ") {
  std::string text;
  bool first = true;
  for (const auto& item : items) {
    if (!std::exchange(first, false)) text += separator;
    text += print(item);
  }
  return text;
}

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) result += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return result + '"';
}

// Bare where the lexer reads it back as it is: words with dots between, or a small integer.
std::string optionText(const std::string& text) {
  const auto isDigit = [](unsigned char c) { return std::isdigit(c) != 0; };
  bool words = !text.empty();
  for (size_t i = 0; i < text.size(); ++i) {
    const bool starts = i == 0 || text[i - 1] == '.';
    const auto c = static_cast<unsigned char>(text[i]);
    words = words && (std::isalpha(c) != 0 || c == '_' || (!starts && (isDigit(c) || c == '.')));
  }
  const bool integer = !text.empty() && text.size() < 19 && std::ranges::all_of(text, isDigit);
  return words || integer ? text : quoted(text);
}

std::string initializerText(const Initializer& initializer) {
  const std::string numbers =
      joined(initializer.numbers, [](const Number& number) { return toString(number); });
  switch (initializer.kind) {
    case Initializer::Kind::Poison: return "";
    case Initializer::Kind::Zeros: return " = zeros";
    case Initializer::Kind::Iota: return " = iota";
    case Initializer::Kind::Fill: return " = fill(" + numbers + ")";
    case Initializer::Kind::Random: return " = random(" + numbers + ")";
    case Initializer::Kind::List: return " = [" + numbers + "]";
    case Initializer::Kind::File: return " = file(" + quoted(initializer.path) + ")";
  }
  std::unreachable();
}

std::string launchText(const Kernel& kernel) {
  const auto [x, y, z] = kernel.grid;
  std::string text = z > 1   ? fmt::format("grid({}, {}, {})", x, y, z)
                     : y > 1 ? fmt::format("grid({}, {})", x, y)
                             : fmt::format("grid({})", x);
  text += fmt::format(" threads({})", kernel.threads);
  if (kernel.subblocks != 1) text += fmt::format(" subblocks({})", kernel.subblocks);
  if (kernel.options.empty()) return text;
  return text + " options(" +
         joined(kernel.options,
                [](const auto& option) {
                  return optionText(option.first) + " = " + optionText(option.second);
                }) +
         ")";
}

std::string declaredType(const Node& declaration) {
  const Type& type = declaration.variable().type();
  return ": " + toString(type) + (type.unordered ? " unordered" : "") + printLayout(type.layout) +
         printHints(declaration);
}

class Printer {
 public:
  // Only a whole kernel can tell which names clash.
  explicit Printer(bool renames) : renames_(renames) {}

  std::string take() { return std::move(text_); }

  void kernel(const Kernel& kernel) {
    for (const std::shared_ptr<const Record>& record : kernel.records) {
      const std::string fields = joined(record->fields, [](const Record::Field& field) {
        return fmt::format("{}: {}", field.name, nameOf(field.element));
      });
      text_ += fmt::format("record {} {{ {} }}\n\n", record->name, fields);
    }
    for (const Node& function : kernel.functions) {
      statement(function);
      text_ += "\n\n";
    }
    for (const Parameter& parameter : kernel.parameters) declare(parameter.variable);
    signature(kernel);
    braced(kernel.body);
    text_ += '\n';
  }

  void statement(const Stmt& node) {
    switch (node.op()) {
      case Op::Block: return braced(node);
      case Op::If: return branch(node);
      case Op::For: return forLoop(node);
      case Op::Function: return function(node);
      case Op::While:
        text_ += "while " + expressions_.print(node[0]) + printHints(node);
        return braced(node[1]);
      default: text_ += simpleStatement(node) + ";";
    }
  }

 private:
  std::string declare(const Variable& variable) {
    return renames_ ? expressions_.declare(variable) : variable.name();
  }

  void newLine() { text_ += '\n' + std::string(2 * depth_, ' '); }

  void braced(const Stmt& body, const Node* result = nullptr) {
    const size_t scope = expressions_.scope();
    text_ += " {";
    ++depth_;
    for (const Stmt& inner : body.operands()) {
      newLine();
      statement(inner);
    }
    if (result != nullptr) {
      newLine();
      text_ += "return " + expressions_.print(*result, result->element()) + ";";
    }
    --depth_;
    newLine();
    text_ += '}';
    expressions_.endScope(scope);
  }

  std::string parameter(const Parameter& parameter) {
    const Type& type = parameter.variable.type();
    std::string text = expressions_.nameOf(parameter.variable) + ": ";
    if (!parameter.isBuffer()) {
      const Node value(Op::Literal, {},
                       {.number = parameter.initializer.numbers.at(0), .element = type.element});
      return text + toString(type) + " = " + expressions_.print(value, type.element);
    }
    const auto sizes = [&](const std::vector<Node>& nodes) {
      return joined(nodes, [&](const Node& node) { return expressions_.print(node); });
    };
    text += type.access == launch::Access::In    ? "in "
            : type.access == launch::Access::Out ? "out "
                                                 : "inout ";
    text += parameter.extents.empty()
                ? toString(type)
                : fmt::format("{}[{}]", nameOf(type.element), sizes(parameter.extents));
    if (!parameter.strides.empty()) text += " strides(" + sizes(parameter.strides) + ")";
    if (parameter.padding)
      text += " padded(" + expressions_.print(*parameter.padding, type.element) + ")";
    if (type.unordered) text += " unordered";
    return text + initializerText(parameter.initializer);
  }

  void signature(const Kernel& kernel) {
    const std::string start = "kernel " + kernel.name + "(";
    const auto head = [&](std::string_view separator) {
      return start +
             joined(
                 kernel.parameters, [&](const Parameter& p) { return parameter(p); }, separator) +
             ")";
    };
    const std::string launch = launchText(kernel);
    const std::string line = head(", ");
    if (line.size() + launch.size() + 3 <= kLineWidth) {
      text_ += line + " " + launch;
      return;
    }
    text_ += line.size() <= kLineWidth ? line : head(",\n" + std::string(start.size(), ' '));
    text_ += "\n    " + launch;
  }

  void function(const Node& node) {
    const Variable& signature = node.variable();
    const std::string name = declare(signature);
    const size_t scope = expressions_.scope();
    const std::string arguments = joined(signature.arguments(), [&](const Variable& argument) {
      return declare(argument) + ": " + toString(argument.type());
    });
    text_ += fmt::format("fn {}({}) -> {}", name, arguments, toString(signature.type()));
    braced(node[0], &node[1]);
    expressions_.endScope(scope);
  }

  void branch(const Stmt& node) {
    text_ += "if " + expressions_.print(node[0]) + printHints(node);
    braced(node[1]);
    if (node[2].size() == 0) return;
    text_ += " else";
    if (node[2].size() > 1 || !node[2][0].is(Op::If)) return braced(node[2]);
    text_ += ' ';
    branch(node[2][0]);
  }

  void forLoop(const Stmt& node) {
    const size_t scope = expressions_.scope();
    const bool showsStep = node[2].integer() != 1;
    const auto context =
        ExpressionPrinter::contextAmong(std::span(node.operands()).first(showsStep ? 3 : 2), {});
    text_ +=
        fmt::format("for {} in {}..{}", declare(node.variable()),
                    expressions_.print(node[0], context), expressions_.print(node[1], context));
    if (showsStep) text_ += " step " + expressions_.print(node[2], context);
    text_ += printHints(node);
    braced(node[3]);
    expressions_.endScope(scope);
  }

  std::string simpleStatement(const Stmt& node) {
    const std::string spelling(node.info().spelling);
    if (node.declares()) {
      std::string text = spelling + " " + declare(node.variable());
      const bool typed = node.is(Op::Var) || node.is(Op::Shared) ||
                         (node.is(Op::Let) && node.variable().type().layout != Layout());
      if (typed) text += declaredType(node);
      if (node.size() == 0) return text;
      return text + " = " +
             expressions_.print(node[0], typed ? node[0].element() : ExpressionPrinter::Context());
    }
    if (node.info().rule == Rule::Assign)
      return fmt::format("{} {}= {}{}", expressions_.print(node[0]),
                         node.is(Op::Update) ? infoOf(node.attributes().combiner).spelling : "",
                         expressions_.print(node[1], node[0].element()), printHints(node));
    if (node.is(Op::Eval)) return expressions_.print(node[0]);
    return node.size() == 0 && node.ints().empty() ? spelling : expressions_.print(node);
  }

  bool renames_;
  ExpressionPrinter expressions_;
  std::string text_;
  int depth_ = 0;
};

}  // namespace

std::string print(const Kernel& kernel) {
  Printer printer(/*renames=*/true);
  printer.kernel(kernel);
  return printer.take();
}

std::string print(const Node& node) {
  if (!node.isStatement()) return ExpressionPrinter().print(node);
  Printer printer(/*renames=*/false);
  printer.statement(node);
  return printer.take();
}

std::string toString(const Number& number) {
  if (const Integer* value = std::get_if<Integer>(&number)) return fmt::format("{}", *value);
  std::string text = fmt::format("{}", std::get<double>(number));
  if (text.find_first_of(".n") == std::string::npos)
    text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

}  // namespace tilefuzz::ir
