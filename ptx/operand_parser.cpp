#include "ptx/operand_parser.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>

namespace tilefuzz::ptx {
namespace {

using Kind = Operand::Kind;

// Deeper than any compiler writes, and shallow enough for the stack.
constexpr int kMaxDepth = 64;

Operand constant(Kind kind, uint64_t bits) {
  return {.kind = kind, .value = static_cast<int64_t>(bits)};
}

template <class T, class... Base>
T readNumber(const Token& token, std::string_view digits, Base... base) {
  T value{};
  const char* const end = std::to_address(digits.end());
  const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), end, value, base...);
  if (error != std::errc() || stop != end)
    throw SyntaxError{token.location, fmt::format("'{:.40}' is not a valid number", token.text)};
  return value;
}

Operand literal(const Token& token) {
  std::string_view text = token.text;
  const char radix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  if (radix == 'f' && text.size() == 10)
    return constant(Kind::Float32, readNumber<uint32_t>(token, text.substr(2), 16));
  if (radix == 'd' && text.size() == 18)
    return constant(Kind::Float64, readNumber<uint64_t>(token, text.substr(2), 16));
  if (radix != 'x' && text.find_first_of(".eE") != std::string_view::npos)
    return constant(Kind::Float64, std::bit_cast<uint64_t>(readNumber<double>(token, text)));
  if (text.ends_with('U')) text.remove_suffix(1);
  if (radix == 'x' || radix == 'b') {
    return constant(Kind::Integer,
                    readNumber<uint64_t>(token, text.substr(2), radix == 'x' ? 16 : 2));
  }
  return constant(Kind::Integer, readNumber<uint64_t>(token, text, text[0] == '0' ? 8 : 10));
}

// 0 if the token is no binary operator.
int precedence(const Token& token) {
  if (token.kind != Token::Kind::Punctuation) return 0;
  switch (token.text[0]) {
    case '|': return 1;
    case '^': return 2;
    case '&': return 3;
    case '<':
    case '>': return token.text.size() == 2 ? 4 : 0;
    case '+':
    case '-': return 5;
    case '*':
    case '/':
    case '%': return 6;
    default: return 0;
  }
}

uint64_t fold(const Token& op, int64_t left, int64_t right) {
  const auto a = static_cast<uint64_t>(left);
  const auto b = static_cast<uint64_t>(right);
  if ((op.text == "/" || op.text == "%") && b == 0)
    throw SyntaxError{op.location, "this constant expression divides by zero"};
  switch (op.text[0]) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '<': return b < 64 ? a << b : 0;
    case '>': return left >> (b < 64 ? b : 63);
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return right == -1 ? -a : left / right;
    default: return a % b;
  }
}

class OperandParser {
 public:
  explicit OperandParser(Lexer& lexer) : lexer_(lexer) {}

  Operand operand() {
    if (lexer_.accept("[")) return group(Kind::Address, "]");
    if (lexer_.accept("{")) return group(Kind::Vector, "}");
    return expression(1);
  }

  Operand group(Kind kind, std::string_view close) {
    const Nesting nesting(*this);
    Operand result{.kind = kind};
    if (kind != Kind::Address && lexer_.accept(close)) return result;
    do {
      result.elements.push_back(operand());
    } while (lexer_.accept(","));
    lexer_.expect(close);
    return result;
  }

 private:
  class Nesting {
   public:
    explicit Nesting(OperandParser& parser) : depth_(parser.depth_) {
      if (++depth_ > kMaxDepth)
        throw SyntaxError{
            parser.lexer_.peek().location,
            fmt::format("this operand is nested too deeply; the limit is {}", kMaxDepth)};
    }
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  Operand expression(int weakest) {
    Operand left = unary();
    while (precedence(lexer_.peek()) >= weakest) {
      const Token op = lexer_.take();
      Operand right = expression(precedence(op) + 1);
      const bool takesOffset = left.kind == Kind::Name || left.kind == Kind::Generic;
      const bool adds = op.text == "+" || op.text == "-";
      if (right.kind == Kind::Integer && (left.kind == Kind::Integer || (takesOffset && adds))) {
        left.value = static_cast<int64_t>(fold(op, left.value, right.value));
      } else if (op.text == "|" && left.kind == Kind::Name && right.kind == Kind::Name) {
        left = {.kind = Kind::Pair, .elements = {std::move(left), std::move(right)}};
      } else {
        throw SyntaxError{op.location, fmt::format("'{}' needs integer constants", op.text)};
      }
    }
    return left;
  }

  Operand unary() {
    if (lexer_.at(Token::Kind::Name)) return name();
    if (lexer_.at(Token::Kind::Number)) return number();
    const Nesting nesting(*this);
    if (lexer_.accept("(")) {
      Operand inner = expression(1);
      lexer_.expect(")");
      return inner;
    }
    if (!lexer_.at("-") && !lexer_.at("+") && !lexer_.at("!") && !lexer_.at("~"))
      lexer_.failExpecting("an operand");
    const Token op = lexer_.take();
    return applyPrefix(op, unary());
  }

  static Operand applyPrefix(const Token& op, Operand inner) {
    const auto bits = static_cast<uint64_t>(inner.value);
    const char sign = op.text[0];
    if (sign == '+') return inner;
    if (inner.kind == Kind::Integer)
      return constant(inner.kind, sign == '-' ? -bits : sign == '~' ? ~bits : bits == 0);
    if (sign == '-' && (inner.kind == Kind::Float32 || inner.kind == Kind::Float64))
      return constant(inner.kind, bits ^ (uint64_t{1} << (inner.kind == Kind::Float32 ? 31 : 63)));
    if (sign != '!' || inner.kind != Kind::Name)
      throw SyntaxError{op.location, fmt::format("'{}' needs a constant", op.text)};
    inner.negated = !inner.negated;
    return inner;
  }

  Operand number() {
    Operand value = literal(lexer_.take());
    if (value.kind != Kind::Integer || !lexer_.accept("(")) return value;
    Operand masked = group(Kind::Masked, ")");
    masked.value = value.value;
    return masked;
  }

  Operand name() {
    Operand result{.name = std::string(lexer_.take().text)};
    while (lexer_.at(Token::Kind::DotName) && lexer_.peek().touches(lexer_.previous()))
      result.name += lexer_.take().text;
    if (result.name == "WARP_SZ") return constant(Kind::Integer, 32);
    if (result.name == "generic" && lexer_.accept("(")) {
      result = {.kind = Kind::Generic,
                .name = std::string(lexer_.expect(Token::Kind::Name, "a variable").text)};
      lexer_.expect(")");
    } else if (lexer_.accept("[")) {
      result.kind = Kind::Element;
      result.elements = group(Kind::Address, "]").elements;
    }
    return result;
  }

  Lexer& lexer_;
  int depth_ = 0;
};

}  // namespace

Operand parseOperand(Lexer& lexer, bool inCall) {
  OperandParser parser(lexer);
  return inCall && lexer.accept("(") ? parser.group(Kind::List, ")") : parser.operand();
}

int64_t parseCount(Lexer& lexer, int64_t limit) {
  const Token token = lexer.expect(Token::Kind::Number, "a number");
  const Operand count = literal(token);
  if (count.kind != Kind::Integer || count.value < 0 || count.value > limit)
    throw SyntaxError{token.location, fmt::format("expected an integer from 0 to {}", limit)};
  return count.value;
}

}  // namespace tilefuzz::ptx
