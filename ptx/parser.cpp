#include "ptx/parser.h"

#include <algorithm>
#include <bit>
#include <climits>

#include "ptx/lexer.h"
#include "ptx/operand_parser.h"

namespace tilefuzz::ptx {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : lexer_(text) {}

  Module module() {
    Module result;
    if (!lexer_.accept(".version")) lexer_.failExpecting("'.version', which starts a PTX module");
    result.version = lexer_.expect(Token::Kind::Number, "a version").text;
    lexer_.expect(".target");
    result.targets = names("a target");
    if (lexer_.accept(".address_size")) {
      if (!lexer_.at("32") && !lexer_.at("64")) lexer_.failExpecting("32 or 64");
      result.addressBits = static_cast<int>(parseCount(lexer_, 64));
    }
    while (!lexer_.at(Token::Kind::End)) item(result.items);
    return result;
  }

  // Stops at the end of the text, or before a brace that it did not open.
  std::vector<Statement> statements() {
    std::vector<Statement> body;
    int depth = 0;
    while (depth > 0 || !(lexer_.at("}") || lexer_.at(Token::Kind::End))) {
      if (lexer_.accept("{")) {
        ++depth;
        body.emplace_back(ScopeBegin{});
      } else if (lexer_.accept("}")) {
        --depth;
        body.emplace_back(ScopeEnd{});
      } else if (!lexer_.accept(";")) {
        statement(body);
      }
    }
    return body;
  }

  void expectEnd() { lexer_.expect(Token::Kind::End, "a statement"); }

 private:
  // The next token without its dot, or nothing if it has none.
  [[nodiscard]] std::string_view dotName() const {
    return lexer_.at(Token::Kind::DotName) ? lexer_.peek().text.substr(1) : std::string_view();
  }

  std::string takeDotName() { return std::string(lexer_.take().text.substr(1)); }

  std::vector<std::string> names(std::string_view what) {
    std::vector<std::string> result;
    do {
      result.emplace_back(lexer_.expect(Token::Kind::Name, what).text);
    } while (lexer_.accept(","));
    return result;
  }

  std::string linkage() {
    const std::string_view name = dotName();
    const bool links = name == "visible" || name == "extern" || name == "weak" || name == "common";
    return links ? takeDotName() : std::string();
  }

  void item(std::vector<Item>& items) {
    if (std::optional<Directive> found = directive()) {
      items.emplace_back(*std::move(found));
      return;
    }
    std::string link = linkage();
    if (lexer_.at(".entry") || lexer_.at(".func"))
      items.emplace_back(function(std::move(link)));
    else if (parseSpace(dotName()))
      declaration(std::move(link), items);
    else
      lexer_.failExpecting("a kernel, a function or a variable");
  }

  std::optional<Directive> directive() {
    const std::string_view name = dotName();
    const bool endsWithLine = name == "loc" || name == "file";
    const bool endsWithSemicolon =
        name == "pragma" || name == "alias" || name == "callprototype" || name == "calltargets";
    if (!endsWithLine && !endsWithSemicolon && name != "section") return std::nullopt;
    const Token first = lexer_.take();
    if (endsWithLine) {
      while (!lexer_.at(Token::Kind::End) && lexer_.peek().location.line == first.location.line)
        lexer_.take();
    } else {
      const std::string_view last = endsWithSemicolon ? ";" : "}";
      while (!lexer_.at(Token::Kind::End) && !lexer_.at(last)) lexer_.take();
      lexer_.expect(last);
    }
    return Directive{std::string(name),
                     std::string(first.text.end(), lexer_.previous().text.end())};
  }

  Function function(std::string link) {
    Function result{.linkage = std::move(link), .isEntry = lexer_.take().text == ".entry"};
    if (!result.isEntry) result.results = parameters();
    const Token name = lexer_.expect(Token::Kind::Name, "a name");
    result.name = name.text;
    result.location = name.location;
    result.parameters = parameters();
    while (atAttribute()) {
      if (lexer_.at(".pragma"))
        result.pragmas.push_back(*directive());
      else
        result.attributes.push_back(attribute());
    }
    if (lexer_.accept("{")) {
      result.body = statements();
      lexer_.expect("}");
    } else if (!lexer_.accept(";")) {
      lexer_.failExpecting("'{' or ';'");
    }
    return result;
  }

  [[nodiscard]] bool atAttribute() const { return !dotName().empty() && !parseSpace(dotName()); }

  Attribute attribute() {
    Attribute result{.name = takeDotName()};
    if (!lexer_.at(Token::Kind::Number)) return result;
    do {
      result.values.push_back(parseCount(lexer_, INT_MAX));
    } while (lexer_.accept(","));
    return result;
  }

  std::vector<Variable> parameters() {
    std::vector<Variable> result;
    if (!lexer_.accept("(") || lexer_.accept(")")) return result;
    do {
      if (!lexer_.at(".param") && !lexer_.at(".reg")) lexer_.failExpecting("a parameter");
      result.push_back(declarator(specifiers()));
    } while (lexer_.accept(","));
    lexer_.expect(")");
    return result;
  }

  template <class Node>
  void declaration(std::string link, std::vector<Node>& into) {
    Variable common = specifiers();
    common.linkage = std::move(link);
    do {
      into.emplace_back(declarator(common));
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  // From the state space up to the name.
  Variable specifiers() {
    Variable result{.space = *parseSpace(takeDotName())};
    std::optional<Type> type;
    for (;;) {
      if (lexer_.accept(".align")) {
        (result.pointee ? result.pointee->alignment : result.alignment) = alignment();
      } else if (lexer_.at(".v2") || lexer_.at(".v4") || lexer_.at(".v8")) {
        result.vectorWidth = lexer_.take().text.back() - '0';
      } else if (lexer_.accept(".attribute")) {
        for (const std::string_view text : {"(", ".managed", ")"}) lexer_.expect(text);
        result.managed = true;
      } else if (lexer_.accept(".ptr")) {
        result.pointee = Pointee{.space = parseSpace(dotName())};
        if (result.pointee->space) lexer_.take();
      } else if (!type && parseType(dotName())) {
        type = parseType(takeDotName());
      } else {
        break;
      }
    }
    if (!type) lexer_.failExpecting("a type");
    result.type = *type;
    return result;
  }

  int64_t alignment() {
    const int64_t bytes = parseCount(lexer_, 1 << 20);
    if (!std::has_single_bit(static_cast<uint64_t>(bytes)))
      throw SyntaxError{lexer_.previous().location, "an alignment must be a power of two"};
    return bytes;
  }

  Variable declarator(Variable variable) {
    const Token name = lexer_.expect(Token::Kind::Name, "a name");
    variable.name = name.text;
    variable.location = name.location;
    if (lexer_.accept("<")) {
      variable.registerCount = parseCount(lexer_, INT_MAX);
      lexer_.expect(">");
    }
    int64_t bytes = variable.byteSize();
    while (lexer_.accept("[")) {
      const int64_t extent = lexer_.at("]") ? 0 : parseCount(lexer_, kMaxVariableBytes / bytes);
      variable.extents.push_back(extent);
      bytes *= std::max<int64_t>(extent, 1);
      lexer_.expect("]");
    }
    if (lexer_.accept("=")) variable.initializer = parseOperand(lexer_);
    return variable;
  }

  void statement(std::vector<Statement>& body) {
    if (lexer_.at(Token::Kind::DotName)) {
      directiveOrDeclaration(body);
      return;
    }
    Instruction result{.location = lexer_.peek().location};
    if (lexer_.accept("@")) {
      const bool negated = lexer_.accept("!");
      const Token predicate = lexer_.expect(Token::Kind::Name, "a predicate");
      result.guard = Operand{.negated = negated, .name = std::string(predicate.text)};
    }
    result.opcode = lexer_.expect(Token::Kind::Name, "an instruction").text;
    if (!result.guard && lexer_.accept(":")) {
      body.push_back(labelled(std::move(result.opcode), result.location));
      return;
    }
    while (lexer_.at(Token::Kind::DotName)) result.modifiers.push_back(takeDotName());
    if (!lexer_.at(";")) {
      result.operands.reserve(4);
      do {
        result.operands.push_back(parseOperand(lexer_, result.opcode == "call"));
      } while (lexer_.accept(","));
    }
    lexer_.expect(";");
    body.emplace_back(std::move(result));
  }

  void directiveOrDeclaration(std::vector<Statement>& body) {
    if (std::optional<Directive> found = directive()) {
      body.emplace_back(*std::move(found));
      return;
    }
    std::string link = linkage();
    if (!parseSpace(dotName())) lexer_.failExpecting("an instruction or a declaration");
    declaration(std::move(link), body);
  }

  Statement labelled(std::string name, Location location) {
    if (!lexer_.accept(".branchtargets")) return Label{std::move(name), location};
    BranchTargets targets{std::move(name), names("a label"), location};
    lexer_.expect(";");
    return targets;
  }

  Lexer lexer_;
};

}  // namespace

Result<Module> parse(const Source& source) {
  try {
    return Parser(source.text).module();
  } catch (const SyntaxError& error) {
    return std::unexpected(source.errorAt(error.location, error.message));
  }
}

Result<std::vector<Statement>> parseStatements(const Source& source) {
  try {
    Parser parser(source.text);
    std::vector<Statement> body = parser.statements();
    parser.expectEnd();
    return body;
  } catch (const SyntaxError& error) {
    return std::unexpected(source.errorAt(error.location, error.message));
  }
}

}  // namespace tilefuzz::ptx
