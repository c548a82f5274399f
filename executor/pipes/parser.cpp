#include "executor/pipes/parser.h"

#include <algorithm>

#include "executor/pipes/expression_parser.h"
#include "executor/pipes/stop.h"

namespace tilefuzz::executor::pipes {
namespace {

using Kind = Stmt::Kind;

constexpr std::string_view kCubeSection = "#if defined(__DAV_CUBE__)";
constexpr std::string_view kVectorSection = "#if defined(__DAV_VEC__)";

// A function that is not a template, and has yet to be read.
struct Definition {
  std::string_view name;
  bool isKernel = false;
  size_t position = 0;  // Of its first bracket.
};

class Parser : ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  Program program(std::string_view entry) {
    while (peek().kind != Token::Kind::End) outline();
    const auto kernel = std::ranges::find_if(definitions_, [&](const Definition& each) {
      return entry.empty() ? each.isKernel : each.name == entry;
    });
    if (kernel == definitions_.end())
      throw Stop{Verdict::Undefined, "bad-input",
                 fmt::format("the code has no kernel{}{}", entry.empty() ? "" : " named ", entry)};
    called = {kernel->name};
    while (!called.empty()) {
      const auto callee = std::ranges::find(definitions_, called.back(), &Definition::name);
      called.pop_back();
      if (callee == definitions_.end()) continue;
      program_.functions.push_back(function(*callee));
      definitions_.erase(callee);
    }
    return std::move(program_);
  }

 private:
  // Passes over one declaration outside any function.
  void outline() {
    if (peek().kind == Token::Kind::Directive) refuseToken();
    const bool isTemplate = peek().text == "template";
    Definition found;
    while (peek().text != "{") {
      if (accept(";")) return;
      found.isKernel |= peek().text == "__global__";
      if (peek(1).text == "(") found = {peek().text, found.isKernel, position + 1};
      take();
    }
    if (!found.name.empty() && !isTemplate) definitions_.push_back(found);
    int open = 0;
    do {
      const std::string_view text = take().text;
      open += text == "{" ? 1 : text == "}" ? -1 : 0;
    } while (open > 0);
  }

  Function function(const Definition& definition) {
    position = definition.position;
    keepNames(0);
    slots_ = 0;
    Function result{definition.name};
    expect("(");
    while (!accept(")")) {
      if (!result.parameters.empty()) expect(",");
      result.parameters.push_back(declaration());
    }
    result.body = statement();
    result.slots = slots_;
    return result;
  }

  Stmt declaration() {
    Stmt result{.kind = Kind::Declare, .line = peek().line, .type = type()};
    const std::string_view name = takeName();
    result.operands.push_back({.kind = Expr::Kind::Variable, .slot = slots_++});
    if (accept("=")) result.operands.push_back(expression());
    declare({name, std::nullopt, result.operands.front().slot});
    return result;
  }

  // A declaration, an assignment or a call, without its semicolon.
  Stmt simple() {
    if (startsType()) return declaration();
    Stmt result{Kind::Evaluate, peek().line, {expression()}};
    const bool adds = accept("+=");
    if (!adds && !accept("=")) return result;
    result.kind = Kind::Assign;
    Expr value = expression();
    if (adds) value = {Expr::Kind::Binary, {result.operands.front(), std::move(value)}};
    result.operands.push_back(std::move(value));
    return result;
  }

  Stmt statementsUntil(std::string_view closer, Stmt whole) {
    while (!accept(closer)) whole.body.push_back(statement());
    return whole;
  }

  Stmt headed(Kind kind, int line) {
    expect("(");
    Stmt result{kind, line, {expression()}};
    expect(")");
    result.body.push_back(statement());
    return result;
  }

  Stmt loop(int line) {
    Stmt result{Kind::For, line};
    expect("(");
    result.body.push_back(simple());
    expect(";");
    result.operands.push_back(expression());
    expect(";");
    result.body.push_back(simple());
    expect(")");
    result.body.push_back(statement());
    return result;
  }

  Stmt statement() {
    const Deeper deeper(*this);
    const int line = peek().line;
    const auto endedBy = [&](std::string_view mark, Stmt result) {
      expect(mark);
      return result;
    };
    if (accept(";")) return {};
    if (peek().text == kCubeSection || peek().text == kVectorSection) {
      const Side side = take().text == kCubeSection ? Side::Cube : Side::Vector;
      (side == Side::Cube ? program_.hasCubeSection : program_.hasVectorSection) = true;
      return statementsUntil("#endif", {.kind = Kind::Section, .line = line, .side = side});
    }
    if (peek().text == "{" || peek().text == "for") {
      const size_t outer = nameCount();
      Stmt result = take().text == "for" ? loop(line) : statementsUntil("}", {Kind::Block, line});
      keepNames(outer);
      return result;
    }
    if (accept("if")) {
      Stmt result = headed(Kind::If, line);
      if (accept("else")) result.body.push_back(statement());
      return result;
    }
    if (accept("switch")) {
      Stmt result = headed(Kind::Switch, line);
      result.body = std::vector(std::move(result.body.front().body));
      return result;
    }
    if (accept("case")) return endedBy(":", {Kind::Case, line, {expression()}});
    if (accept("default")) return endedBy(":", {Kind::Case, line});
    if (accept("break")) return endedBy(";", {Kind::Break, line});
    if (accept("return")) return endedBy(";", {Kind::Return, line});
    if (accept("goto")) return endedBy(";", {Kind::Goto, line, {}, {}, {takeName()}});
    if (peek(1).text == ":") return endedBy(":", {Kind::Label, line, {}, {}, {takeName()}});
    // A constant of an enumeration may stand in a template, as a type does.
    if (accept("using") || (peek(1).text == "Layout" && accept("constexpr") && accept("Layout"))) {
      const std::string_view name = takeName();
      expect("=");
      declare({name, type()});
      return endedBy(";", {});
    }
    return endedBy(";", atLine(line, [&] { return simple(); }));
  }

  std::vector<Definition> definitions_;
  Program program_;
  int slots_ = 0;
};

}  // namespace

Program parse(std::string_view text, std::string_view entry) { return Parser(text).program(entry); }

}  // namespace tilefuzz::executor::pipes
