#include "prover/ttgir/parser.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "prover/ttgir/syntax.h"

namespace tilefuzz::prover::ttgir {
namespace {

constexpr size_t kMostNesting = 100;
constexpr int64_t kMostResults = 10'000;
constexpr int kMostAliases = 50;

struct Line {
  int number = 0;
  std::string text;  // Without its comment and its locations.
  std::string location;

  [[nodiscard]] bool opens() const { return text.ends_with('{'); }
  [[nodiscard]] bool closes() const { return text.starts_with('}'); }
};

// Adds a line of the file to `line`, and says how many more parentheses it opens than it closes.
int append(std::string_view text, Line& line) {
  int depth = 0;
  for (size_t at = 0; at < text.size() && !text.substr(at).starts_with("//"); ++at) {
    const bool isLocation = text.substr(at).starts_with("loc(") && at > 0 && text[at - 1] == ' ';
    const size_t end = isLocation        ? closerOf(text, at + 3)
                       : text[at] == '"' ? closerOf(text, at)
                                         : at;
    const std::string_view piece = text.substr(at, end == kNowhere ? kNowhere : end - at + 1);
    if (isLocation)
      line.location = piece;
    else
      line.text += piece;
    depth += piece == "(" ? 1 : piece == ")" ? -1 : 0;
    at += piece.size() - 1;
  }
  line.text = std::string(trim(line.text));
  return depth;
}

// Text that people have formatted may spread a list over several lines.
std::vector<Line> linesOf(std::string_view text) {
  std::vector<Line> lines;
  int depth = 0;
  // What follows `{-#` is no code.
  for (int number = 1; !text.empty() && !text.starts_with("{-#"); ++number) {
    const std::string_view next = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(next.size() + 1, text.size()));
    if (depth <= 0 || lines.back().opens()) {
      if (lines.empty() || !lines.back().text.empty()) lines.emplace_back();
      lines.back().number = number;
      depth = 0;
    }
    depth += append(next, lines.back());
  }
  if (!lines.empty() && lines.back().text.empty()) lines.pop_back();
  return lines;
}

class Parser {
 public:
  explicit Parser(const Source& source) : source_(source), lines_(linesOf(source.text)) {}

  Module parse() {
    scopes_.emplace_back();
    while (next_ < lines_.size()) {
      const Line& line = lines_[next_];
      if (line.closes()) fail(line, "this brace closes nothing");
      if (!line.text.starts_with('#') && !line.text.starts_with('!')) {
        module_.operations.push_back(operation());
        continue;
      }
      const size_t end = endOfName(line.text, 1);
      module_.aliases[line.text.substr(0, end)] = line.text.substr(end) + line.location;
      ++next_;
    }
    return std::move(module_);
  }

  struct Failure {
    Error error;
  };

 private:
  using Scope = std::unordered_map<std::string, ValueId>;

  [[noreturn]] void fail(const Line& line, std::string_view message) const {
    throw Failure{source_.errorAt({line.number, 1}, message)};
  }

  ValueId define(Scope& scope, std::string name) {
    module_.values.push_back({name});
    return scope[std::move(name)] = module_.values.size() - 1;
  }

  ValueId lookUp(const std::string& name) {
    for (const Scope& scope : std::views::reverse(scopes_))
      for (const std::string& key : {name, name + "#0"})
        if (const auto found = scope.find(key); found != scope.end()) return found->second;
    module_.values.push_back({name, false});
    return module_.values.size() - 1;
  }

  // Calls back for each %value and ^label outside strings, with what follows it.
  static void forEachName(std::string_view text,
                          const std::function<void(std::string, std::string_view)>& callback) {
    for (size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '"') {
        at = std::min(closerOf(text, at), text.size());
      } else if (text[at] == '%' || text[at] == '^') {
        size_t end = endOfName(text, at + 1);
        if (end < text.size() && text[end] == '#') end = endOfName(text, end + 1);
        callback(std::string(text.substr(at, end - at)), trim(text.substr(end)));
      }
    }
  }

  Operation operation() {
    const Line& line = lines_[next_++];
    Operation result{.line = line.number, .lastLine = line.number, .location = line.location};
    std::string_view text = line.text;
    std::string_view results;
    if (text.starts_with('%') && text.contains('=')) {
      results = text.substr(0, text.find('='));
      text = trim(text.substr(results.size() + 1));
    }
    result.isGeneric = text.starts_with('"');
    text.remove_prefix(result.isGeneric ? 1 : 0);
    if (text.empty() || std::isalpha(static_cast<unsigned char>(text.front())) == 0)
      fail(line, "expected an operation of TTGIR");
    result.name = text.substr(0, endOfName(text, 0));
    text.remove_prefix(std::min(text.size(), result.name.size() + (result.isGeneric ? 1 : 0)));
    result.text = trim(text.substr(0, text.size() - (line.opens() ? 1 : 0)));

    Scope inner;
    std::vector<ValueId> arguments;
    forEachName(result.text, [&](std::string name, std::string_view rest) {
      if (name.starts_with('^')) {
        result.successors.push_back({std::move(name)});
      } else if (result.name == "tt.func" || (line.opens() && rest.starts_with('='))) {
        arguments.push_back(define(inner, std::move(name)));
      } else {
        result.operands.push_back(lookUp(name));
        if (!result.successors.empty())
          result.successors.back().operands.push_back(result.operands.back());
      }
    });
    for (const Line* opener = &line; opener->opens(); opener = &lines_[next_++]) {
      result.regions.push_back(
          region(*opener, std::exchange(inner, {}), std::exchange(arguments, {})));
      result.lastLine = lines_[next_].number;
      result.location = lines_[next_].location;
    }
    forEachName(results, [&](const std::string& name, std::string_view rest) {
      if (!rest.starts_with(':')) return result.results.push_back(define(scopes_.back(), name));
      const int64_t count = parseInteger(rest.substr(1, endOfName(rest, 1) - 1)).value_or(0);
      if (count < 1 || count > kMostResults) fail(line, "expected a number of results");
      for (int64_t position = 0; position < count; ++position)
        result.results.push_back(define(scopes_.back(), fmt::format("{}#{}", name, position)));
    });
    return result;
  }

  // Reads up to the line that closes it.
  Region region(const Line& opener, Scope scope, std::vector<ValueId> arguments) {
    if (scopes_.size() > kMostNesting)
      fail(opener, fmt::format("regions are nested too deeply; the limit is {}", kMostNesting));
    scopes_.push_back(std::move(scope));
    Region blocks = {{.arguments = std::move(arguments)}};
    while (next_ == lines_.size() || !lines_[next_].closes()) {
      if (next_ == lines_.size()) fail(opener, "the file ends before this region does");
      if (!lines_[next_].text.starts_with('^')) {
        blocks.back().operations.push_back(operation());
        continue;
      }
      if (!blocks.back().operations.empty()) blocks.emplace_back();
      forEachName(lines_[next_++].text, [&](std::string name, std::string_view) {
        if (name.starts_with('^'))
          blocks.back().label = std::move(name);
        else
          blocks.back().arguments.push_back(define(scopes_.back(), std::move(name)));
      });
    }
    scopes_.pop_back();
    return blocks;
  }

  const Source& source_;
  std::vector<Line> lines_;
  size_t next_ = 0;
  std::vector<Scope> scopes_;
  Module module_;
};

}  // namespace

// A location is a file and a line, or holds other locations, of which the first is the innermost.
std::string Module::originOf(const Operation& operation) const {
  std::string_view text = operation.location;
  for (int step = 0; step < kMostAliases; ++step) {
    const size_t colon = text.find("\":");
    const size_t alias = text.find("#loc");
    if (colon < alias) {
      const size_t start = text.find_last_of("\"/", colon - 1) + 1;
      const size_t line = colon + 2;
      return fmt::format("{}:{}", text.substr(start, colon - start),
                         text.substr(line, endOfName(text, line) - line));
    }
    if (alias == kNowhere) break;
    const auto found = aliases.find(text.substr(alias, endOfName(text, alias + 1) - alias));
    if (found == aliases.end()) break;
    text = found->second;
  }
  return "";
}

Result<Module> parse(const Source& source) {
  try {
    return Parser(source).parse();
  } catch (const Parser::Failure& failure) {
    return std::unexpected(failure.error);
  }
}

void visit(const Operation& operation, const std::function<void(const Operation&)>& callback) {
  callback(operation);
  for (const Region& region : operation.regions)
    for (const BasicBlock& block : region)
      for (const Operation& inner : block.operations) visit(inner, callback);
}

}  // namespace tilefuzz::prover::ttgir
