// A file for pytest. For a Python compiler it launches the kernel as that compiler's users do. Any
// other compiler is reached only through tilefuzz, so its test asks that.

#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

#include <set>

#include "diagnostic/file.h"
#include "ir/printer.h"
#include "reducer/names.h"
#include "targets/controls.h"
#include "triage/describe.h"
#include "triage/export/launchers.h"
#include "triage/export/listing.h"
#include "triage/export/lowered.h"
#include "triage/export/quoting.h"
#include "triage/export/runtime.h"
#include "triage/export/subject.h"

namespace tilefuzz::triage {
namespace {

using llvm::StringRef;

constexpr size_t kListWidth = 84;

// In the order of ElementType, as torch names them.
constexpr std::array<std::string_view, kElementTypes.size()> kDtypes = {
    "bool",   "int8",    "int16",    "int32",   "int64",   "uint8",         "uint16",     "uint32",
    "uint64", "float16", "bfloat16", "float32", "float64", "float8_e4m3fn", "float8_e5m2"};

// A keyword argument on a line of its own, or nothing for an empty list.
std::string listArgument(std::string_view key, const Words& words, const std::string& indent) {
  if (words.empty()) return "";
  Words items;
  for (const auto& [word, count, ascends] : runsOf(words))
    items.push_back(count == 1 ? pythonValue(word)
                    : ascends  ? fmt::format("*range({}, {})", word, std::stoll(word) + count)
                               : fmt::format("*[{}] * {}", pythonValue(word), count));
  return fmt::format("{}{}=[{}],\n", indent, key,
                     fmt::join(fillLines(items, ", ", kListWidth), ",\n    " + indent));
}

std::string writeBuffer(const BufferListing& buffer) {
  const std::string indent(8, ' ');
  std::string text =
      fmt::format("    Buffer(\n{}{}, \"{}\", shape=[{}], strides=[{}],\n", indent,
                  stringLiteral(buffer.name), kDtypes[std::to_underlying(buffer.element)],
                  fmt::join(buffer.geometry.shape, ", "), fmt::join(buffer.geometry.strides, ", "));
  text += (buffer.input.empty() ? indent + "input=[],\n"
                                : listArgument("input", buffer.input, indent)) +
          listArgument("expected", buffer.expected, indent) +
          listArgument("tolerances", buffer.tolerances, indent);
  const std::string deep(16, ' ');
  std::string rows;
  for (const RowListing& row : buffer.rows)
    rows += fmt::format(
        "            Row(\n{}{}{}{}{}{}unused_tickets={},\n            ),\n",
        listArgument("cells", row.cells, deep), listArgument("values", row.values, deep),
        listArgument("tolerances", row.tolerances, deep), listArgument("before", row.before, deep),
        listArgument("before_tolerances", row.beforeTolerances, deep), deep, row.unusedTickets);
  if (!rows.empty()) text += fmt::format("{0}rows=[\n{1}{0}],\n", indent, rows);
  return text + "    ),\n";
}

// The first line is ours, as Python reads an encoding from the first two.
std::string headOf(const Subject& subject, const std::string& usage) {
  return "# A test for pytest, written by tilefuzz.\n#\n" +
         commented("#", introduce(subject) + usage) + '\n';
}

std::string writeTest(const Subject& subject, const Launcher& launcher,
                      const std::string& loweredTest) {
  const Case& failure = subject.failure;
  const Verdict verdict = failure.outcome.verdict();
  const bool runsApart = verdict != Verdict::Mismatch && verdict != Verdict::CompilerCrash;
  const std::string tool = sanitizerToolFor(failure.outcome.judgement);
  std::vector<std::string_view> parts = {"cells.py", "runner.py", "script.py"};
  if (runsApart) parts.emplace_back("apart.py");
  const Runtime runtime = joinRuntime(parts);

  const int chip = targets::chipOf(failure.kernel);
  std::string tests = loweredTest.empty() ? "" : loweredTest + "\n\n";
  std::string names = loweredTest.empty() ? "test_on_gpu" : "test_lowered_code, test_on_gpu";
  tests +=
      runsApart
          ? fmt::format("def test_on_gpu():\n    check_guarded(chip={})\n\n\n", chip)
          : fmt::format("def test_on_gpu():\n    check_values(run_kernel, BUFFERS, chip={})\n\n\n",
                        chip);
  if (!tool.empty()) {
    tests += fmt::format("def test_under_{0}():\n    check_sanitized(chip={1}, tool=\"{0}\")\n\n\n",
                         tool, chip);
    names += ", test_under_" + tool;
  }
  std::string main = fmt::format("    raise SystemExit(run_tests({}))\n", names);
  if (runsApart)
    main = fmt::format(
        "    if len(sys.argv) > 1:\n        run_here(run_kernel, BUFFERS, {}, sys.argv[1])\n    "
        "else:\n    {}",
        chip, main);

  std::string buffers;
  for (const BufferListing& buffer : listBuffers(failure.expectation))
    buffers += writeBuffer(buffer);
  return fmt::format(
      "{}{}\n{}\n\n\ndef run_kernel(torch, tensors):\n{}\n\n{}{}\n# ---- The inputs and the right "
      "answer.\n\n"
      "BUFFERS = [\n{}]\n\nif __name__ == \"__main__\":\n{}",
      headOf(subject, ""), runtime.imports, StringRef(launcher.kernel).trim().str(), launcher.call,
      tests, runtime.code, buffers, main);
}

std::set<std::string> globalsOf(StringRef source) {
  const llvm::Regex definition("^(def |class )?([A-Za-z_][A-Za-z0-9_]*)(\\(|:| = )");
  std::set<std::string> names;
  llvm::SmallVector<StringRef> groups;
  for (const StringRef line : llvm::split(source, '\n'))
    if (definition.match(line, &groups)) names.insert(groups[2].str());
  return names;
}

// Whether a name that the program chose would stand for something else of the file or of pytest.
bool namesClash(const std::string& source, const std::string& tidySource, const std::string& rest) {
  const std::set<std::string> ours = globalsOf(tidySource);
  const llvm::Regex ofPytest("^(test|setup|teardown|pytest)", llvm::Regex::IgnoreCase);
  return llvm::any_of(globalsOf(source), [&](const std::string& name) {
    const llvm::Regex word(fmt::format("[^A-Za-z0-9_.\"]{}[[(.]", name));
    return !ours.contains(name) && (ofPytest.match(name) || word.match(rest));
  });
}

// Gives the printed source, after renaming the program if need be.
Result<std::string> sourceWithSafeNames(Subject& subject) {
  targets::Target& target = subject.judge.target();
  const ir::Kernel tidy = reducer::withTidyNames(subject.failure.kernel);
  const Judged<std::string> source =
      target.emit(subject.failure.kernel, targets::Stage::Source, {});
  const Judged<std::string> tidySource = target.emit(tidy, targets::Stage::Source, {});
  if (!source || !tidySource)
    return failure("cannot print the kernel: {}", (source ? tidySource : source).error().summary);
  const Runtime runtime = joinRuntime({"cells.py", "runner.py", "script.py", "apart.py"});
  const std::string rest =
      runtime.imports + runtime.code +
      " run_kernel( Row( code. target. workspaces. arguments. from_dlpack( make_ptr( ";
  if (!namesClash(*source, *tidySource, rest)) return *source;
  subject.failure = subject.judge.examine(tidy);
  return *tidySource;
}

// The file is not the program: it skips no pass, and was printed for one release alone.
Result<void> confirm(Subject& subject, const Source& file) {
  const Case& tested = subject.failure;
  const auto outcomeOn = [&](Judge& judge) {
    if (const Result<void> taken = judge.target().useSource(file); !taken)
      return Outcome{{Verdict::Unsupported, "no-source", taken.error().message}};
    return judge.retry(tested.outcome, tested.kernel, tested.expectation);
  };
  if (const Outcome outcome = outcomeOn(subject.judge); !isFinding(outcome.verdict()))
    return failure("the kernel as the test holds it does not fail: {}",
                   headline(outcome.judgement));
  if (!subject.good) return {};
  if (const Outcome outcome = outcomeOn(subject.good->judge); outcome.verdict() != Verdict::Match)
    return failure("the kernel as the test holds it does not match on {}: {}",
                   subject.good->setup.target, headline(outcome.judgement));
  return {};
}

Result<Export> exportLaunch(Subject& subject) {
  const std::string target = subject.judge.target().name();
  const Result<std::string> source = sourceWithSafeNames(subject);
  if (!source) return std::unexpected(source.error());
  const Launcher launcher = launcherFor(target, subject.failure, *source);
  const bool testsLowering = target == "tilelang";
  const std::optional<std::string> cured =
      testsLowering ? codeWithoutCulprit(subject) : std::nullopt;
  subject.failure.kernel = targets::withoutControls(subject.failure.kernel, target);

  Export result{writeTest(subject, launcher, "")};
  llvm::SmallString<0> path;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("tilefuzz", "py", path))
    return failure("cannot make a temporary file: {}", error.message());
  const llvm::scope_exit remove([&] { std::ignore = llvm::sys::fs::remove(path); });
  const Source file{path.str().str(), result.text};
  Result<void> done = writeFile(file.name, file.text);
  if (done) done = confirm(subject, file);
  if (!done) return std::unexpected(done.error());
  noteIfHardwareMayHide(subject.failure, result);
  if (!testsLowering) return result;

  const Result<std::string> lowered = testOfLoweredCode(subject, launcher.name, cured);
  if (!lowered) {
    result.notes.push_back("it has no test of the lowered code: " + lowered.error().message);
    return result;
  }
  if (!subject.good)
    result.notes.emplace_back(
        "test_lowered_code is not known to pass on any release; --good checks one");
  result.text = writeTest(subject, launcher, *lowered);
  return result;
}

Export exportThroughTilefuzz(const Subject& subject) {
  const Case& failure = subject.failure;
  const auto flagsOf = [&](const Setup& setup) {
    return StringRef(replayCommand(setup, failure, "FILE")).split("FILE ").second.str();
  };
  std::string usage = "\nIt needs tilefuzz on PATH. TILEFUZZ_FLAGS chooses another compiler.\n";
  if (subject.good)
    usage += fmt::format("With TILEFUZZ_FLAGS=\"{}\" it passes.\n", flagsOf(subject.good->setup));
  std::string program;
  const std::string text = ir::print(failure.kernel);
  for (const StringRef line : llvm::split(StringRef(text).rtrim(), '\n'))
    program += fmt::format("    {}\n", stringLiteral(line.str() + '\n'));
  const Runtime runtime = joinRuntime({"through_tilefuzz.py", "script.py"});
  Export result{fmt::format(
      "{}{}\nPROGRAM = (\n{})\n\n\ndef test_compiler():\n    check_program(PROGRAM, {})\n\n\n{}\n"
      "if __name__ == \"__main__\":\n    raise SystemExit(run_tests(test_compiler))\n",
      headOf(subject, usage), runtime.imports, program, stringLiteral(flagsOf(subject.setup)),
      runtime.code)};
  noteInputFiles(failure.kernel, result);
  return result;
}

}  // namespace

Result<Export> exportPython(Subject& subject) {
  if (!hasLauncher(subject.judge.target().name())) return exportThroughTilefuzz(subject);
  if (subject.good && subject.good->judge.target().name() != subject.judge.target().name())
    return failure("the test is written for {}, so --good must name a release of that",
                   subject.judge.target().name());
  return exportLaunch(subject);
}

}  // namespace tilefuzz::triage
