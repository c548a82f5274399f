#include "ir/parser.h"

#include <algorithm>

#include "ir/build.h"
#include "ir/literals.h"
#include "ir/printer.h"
#include "ir/statement_parser.h"
#include "ir/verifier.h"

namespace tilefuzz::ir {
namespace {

// A tree takes up to 200 times the memory of its text.
constexpr size_t kMaxMebibytes = 8;
constexpr size_t kMaxMembers = 1024;
// A level of a tree prints as two levels of nesting at most, so this depth is far from their limit.
constexpr int kShallow = 50;

// Reads all that stands outside bodies: records, signatures, inputs and the launch.
class KernelParser {
 public:
  explicit KernelParser(std::string_view text) : tokens_(text) {}

  Kernel parse() {
    while (!tokens_.accept("kernel")) {
      if (tokens_.accept("record"))
        record();
      else if (tokens_.at("fn"))
        function();
      else
        tokens_.failExpecting("'kernel'");
    }
    kernel_.name = tokens_.expect(Token::Kind::Word, "the kernel's name").text;
    expressions_.openScope();
    parameters();
    launch();
    kernel_.body = statements_.block();
    tokens_.expect(Token::Kind::End, "the end of the file after its one kernel");
    return std::move(kernel_);
  }

 private:
  // Extents and strides, which may name a parameter that comes later.
  struct Sizes {
    std::vector<Token> extents;
    std::vector<Token> strides;
  };

  // Reads "name:" for one of a list.
  std::string member(std::vector<std::string_view>& earlier, std::string_view what) {
    const Token& name = tokens_.expectName(what);
    if (std::ranges::count(earlier, name.text) != 0)
      throw SyntaxError{name.location, fmt::format("'{}' is declared twice", name.text)};
    if (earlier.size() == kMaxMembers)
      throw SyntaxError{name.location, fmt::format("this list has over {} names", kMaxMembers)};
    earlier.push_back(name.text);
    tokens_.expect(":");
    return std::string(name.text);
  }

  void record() {
    const Token& name = tokens_.expectName("a record's name");
    Record result{std::string(name.text)};
    std::vector<std::string_view> names;
    tokens_.expect("{");
    tokens_.list("}", [&] {
      result.fields.push_back({member(names, "a field's name"), expressions_.elementType()});
    });
    if (result.fields.empty()) throw SyntaxError{name.location, "a record needs a field"};
    kernel_.records.push_back(std::make_shared<const Record>(std::move(result)));
    expressions_.declareRecord(name, kernel_.records.back());
  }

  void function() {
    const Location location = tokens_.expect("fn").location;
    const Token& name = tokens_.expectName("a function's name");
    std::vector<Variable> arguments;
    std::vector<std::string_view> names;
    expressions_.openScope();
    tokens_.expect("(");
    tokens_.list(")", [&] {
      std::string argument = member(names, "an argument's name");
      arguments.emplace_back(std::move(argument), Role::Argument, expressions_.valueType());
      expressions_.declare(arguments.back());
    });
    tokens_.expect("->");
    const Variable variable(std::string(name.text), Role::Function, expressions_.valueType(),
                            std::move(arguments));
    tokens_.expect("{");
    const Stmt body = statements_.statements();
    tokens_.expect("return");
    const Expr result = expressions_.value().as(variable.type());
    tokens_.expect(";");
    tokens_.expect("}");
    expressions_.closeScope();
    kernel_.functions.push_back(ExpressionParser::checked(
        Node(Op::Function, {body, result}, {.variable = variable}, location)));
    expressions_.declareFunction(name, variable);
  }

  void parameters() {
    std::vector<Sizes> sizes;
    std::vector<std::string_view> names;
    tokens_.expect("(");
    tokens_.list(")", [&] {
      const Location location = tokens_.peek().location;
      std::string name = member(names, "a parameter's name");
      kernel_.parameters.push_back(parameter(std::move(name), sizes.emplace_back()));
      kernel_.parameters.back().location = location;
      expressions_.declare(kernel_.parameters.back().variable);
    });
    for (size_t i = 0; i < sizes.size(); ++i) {
      Parameter& parameter = kernel_.parameters[i];
      if (std::ranges::count(sizes[i].extents, Token::Kind::Word, &Token::kind) != 0)
        parameter.extents = resolve(sizes[i].extents);
      parameter.strides = resolve(sizes[i].strides);
    }
  }

  Parameter parameter(std::string name, Sizes& sizes) {
    using launch::Access;
    const std::optional<Access> access = tokens_.accept("in")      ? std::optional(Access::In)
                                         : tokens_.accept("out")   ? std::optional(Access::Out)
                                         : tokens_.accept("inout") ? std::optional(Access::InOut)
                                                                   : std::nullopt;
    const ElementType element = expressions_.elementType();
    if (!access) {
      if (tokens_.at("["))
        throw SyntaxError{tokens_.peek().location, "a buffer needs 'in', 'out' or 'inout'"};
      tokens_.expect("=");
      return {{std::move(name), Role::Parameter, Type::value(element)},
              {Initializer::Kind::Fill, {number(element)}}};
    }
    Type type = Type::global(element, {}, *access);
    sizes.extents = sizeList("[", "]");
    for (const Token& extent : sizes.extents)
      type.shape.push_back(extent.kind == Token::Kind::Word
                               ? kRunTimeExtent
                               : static_cast<int64_t>(std::get<Integer>(extent.number)));
    Parameter result;
    while (tokens_.peek().kind == Token::Kind::Word) {
      if (tokens_.accept("unordered")) {
        type.unordered = true;
      } else if (tokens_.accept("strides")) {
        sizes.strides = sizeList("(", ")");
      } else if (tokens_.accept("padded")) {
        const Number padding = inParentheses([&] { return number(element); });
        result.padding = Node(Op::Literal, {}, {.number = padding, .element = element});
      } else {
        tokens_.failExpecting("'=', ',', 'unordered', 'strides' or 'padded'");
      }
    }
    result.variable = {std::move(name), Role::Parameter, std::move(type)};
    if (tokens_.accept("=")) result.initializer = initializer(element);
    return result;
  }

  std::vector<Token> sizeList(std::string_view open, std::string_view close) {
    std::vector<Token> result;
    tokens_.expect(open);
    if (tokens_.at(close)) tokens_.failExpecting("a size");
    tokens_.list(close, [&] {
      result.push_back(tokens_.peek());
      if (result.back().kind == Token::Kind::Word)
        tokens_.take();
      else if (tokens_.expectSize("a size") < 1)
        throw SyntaxError{result.back().location, "a size must be at least 1"};
    });
    return result;
  }

  std::vector<Node> resolve(const std::vector<Token>& sizes) {
    std::vector<Node> result;
    result.reserve(sizes.size());
    for (const Token& size : sizes)
      result.push_back(size.kind == Token::Kind::Word ? ref(expressions_.lookUp(size))
                                                      : defaultLiteral(size.number, size.location));
    return result;
  }

  template <class Read>
  auto inParentheses(Read read) -> decltype(read()) {
    tokens_.expect("(");
    auto result = read();
    tokens_.expect(")");
    return result;
  }

  Number number(ElementType element) {
    const Location location = tokens_.peek().location;
    const Number given = tokens_.accept("true")    ? Number(Integer{1})
                         : tokens_.accept("false") ? Number(Integer{0})
                                                   : tokens_.expectNumber("a number");
    const Number typed = withLiteralType(defaultLiteral(given, {}), element).attributes().number;
    if (!fits(typed, element))
      throw SyntaxError{location, fmt::format("{} cannot hold this number", nameOf(element))};
    return typed;
  }

  Initializer initializer(ElementType element) {
    using enum Initializer::Kind;
    if (tokens_.accept("zeros")) return {Zeros};
    if (tokens_.accept("iota")) return {Iota};
    if (tokens_.accept("fill")) return {Fill, {inParentheses([&] { return number(element); })}};
    if (tokens_.accept("file"))
      return {File, {}, inParentheses([&] {
                return tokens_.expect(Token::Kind::String, "a path in double quotes").contents();
              })};
    Initializer result{List};
    if (tokens_.accept("random")) {
      result.kind = Random;
      tokens_.expect("(");
      tokens_.list(")", [&] {
        result.numbers.emplace_back(tokens_.expectInteger("an argument of random"));
      });
      return result;
    }
    if (!tokens_.accept("[")) tokens_.failExpecting("zeros, iota, fill, random, file or a list");
    tokens_.list("]", [&] { result.numbers.push_back(number(element)); });
    return result;
  }

  void launch() {
    kernel_.launchLocation = tokens_.expect("grid").location;
    const std::vector<Token> extents = sizeList("(", ")");
    const std::array axes = {&kernel_.grid.x, &kernel_.grid.y, &kernel_.grid.z};
    for (size_t i = 0; i < extents.size(); ++i) {
      if (i == axes.size() || extents[i].kind != Token::Kind::Number)
        throw SyntaxError{extents[i].location, "a grid has one to three constant extents"};
      *axes[i] = static_cast<int64_t>(std::get<Integer>(extents[i].number));
    }
    const auto count = [&] { return static_cast<int>(tokens_.expectSize("a constant count")); };
    tokens_.expect("threads");
    kernel_.threads = inParentheses(count);
    if (tokens_.accept("subblocks")) kernel_.subblocks = inParentheses(count);
    if (!tokens_.accept("options")) return;
    tokens_.expect("(");
    tokens_.list(")", [&] {
      std::string key = optionText("an option's name");
      tokens_.expect("=");
      kernel_.options.emplace_back(std::move(key), optionText("the option's value"));
    });
  }

  // A string, or a run of tokens such as `tl.disable-tma` or `-1`.
  std::string optionText(std::string_view what) {
    if (tokens_.peek().kind == Token::Kind::String) return tokens_.take().contents();
    std::string text;
    while (tokens_.peek().kind == Token::Kind::Word || tokens_.peek().kind == Token::Kind::Number ||
           tokens_.at(".") || tokens_.at("-"))
      text += tokens_.take().text;
    if (text.empty()) tokens_.failExpecting(what);
    return text;
  }

  Tokens tokens_;
  ExpressionParser expressions_{tokens_};
  StatementParser statements_{tokens_, expressions_};
  Kernel kernel_;
};

const Node& deepestOf(std::span<const Node> nodes) {
  return *std::ranges::max_element(nodes, {}, &Node::depth);
}

// The last statement on the longest path down the tree.
Location deepestStatement(const Node& root) {
  Location location = root.location();
  for (const Node* node = &root; node->size() > 0; node = &deepestOf(node->operands()))
    if (node->isStatement() && node->location().line > 0) location = node->location();
  return location;
}

// Workers, stores and repros hold a program as it is printed. That text has spaces and parentheses
// of its own, and must be within the limits too.
Result<void> checkPrinted(const Kernel& kernel, const Source& source) {
  const std::string printed = print(kernel);
  if (printed.size() > kMaxMebibytes << 20)
    return failure(
        "{}: error: a program may have {} MiB as tilefuzz prints it; give large inputs as "
        "file(\"x.npy\")",
        source.name, kMaxMebibytes);
  std::vector<Node> bodies = kernel.functions;
  bodies.push_back(kernel.body);
  const Node& deepest = deepestOf(bodies);
  try {
    if (deepest.depth() > kShallow) KernelParser(printed).parse();
  } catch (const SyntaxError& error) {
    return std::unexpected(source.errorAt(
        deepestStatement(deepest), "with the parentheses that tilefuzz prints, " + error.message));
  }
  return {};
}

}  // namespace

Result<Kernel> parse(const Source& source) {
  if (source.text.size() > kMaxMebibytes << 20)
    return failure("{}: error: a program may have {} MiB; give large inputs as file(\"x.npy\")",
                   source.name, kMaxMebibytes);
  try {
    Kernel kernel = KernelParser(source.text).parse();
    if (const std::optional<Problem> problem = verify(kernel))
      return std::unexpected(source.errorAt(problem->location, problem->message));
    if (const Result<void> printable = checkPrinted(kernel, source); !printable)
      return std::unexpected(printable.error());
    // Up to and with the last slash, or nothing.
    kernel.folder = source.name.substr(0, source.name.rfind('/') + 1);
    return kernel;
  } catch (const SyntaxError& error) {
    return std::unexpected(source.errorAt(error.location, error.message));
  }
}

Result<Kernel> parseFile(const std::string& path) {
  const Result<Source> source = readSource(path);
  if (!source) return std::unexpected(source.error());
  return parse(*source);
}

}  // namespace tilefuzz::ir
