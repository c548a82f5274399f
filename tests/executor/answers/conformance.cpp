// Wraps an instruction form in a kernel, in which each thread tries it on one set of operands.
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "tests/executor/answers/forms.h"
#include "tests/executor/answers/operands.h"
#include "tests/executor/answers/suites.h"

namespace tilefuzz::answers {
namespace {

using launch::Access;
using launch::Buffer;

constexpr int64_t kThreads = 128;

// A form's own PTX may use %x, %w, %p and %q for anything. %t is the thread, and %half is the mask
// of its half of the warp.
constexpr const char* kKernel = R"(.version 8.5
.target sm_{chip}
.address_size 64
{prelude}
.entry form({parameters}) {{
  .reg .b32 %t, %set, %half, %x; .reg .b64 %w, %address, %low, %high; .reg .pred %p, %q;
  mov.u32 %t, %tid.x; mov.u32 %set, %ctaid.x; mad.lo.u32 %set, %set, {threads}, %t;
  and.b32 %half, %t, 16; shl.b32 %half, 0xFFFF, %half;
{before}{body}{after}  ret;
}}
)";

// Each thread has 16 bytes of %tile, at %mine. %other are those of another lane of its warp, and
// %far those of a thread in another warp.
constexpr const char* kTile =
    R"(  .shared .align 16 .b8 tile[2048]; .reg .b32 %tile, %mine, %other, %far;
  mov.u32 %tile, tile; mad.lo.u32 %mine, %t, 16, %tile;
  mad.lo.u32 %x, %t, 5, 3; bfi.b32 %x, %x, %t, 0, 5; mad.lo.u32 %other, %x, 16, %tile;
  xor.b32 %x, %t, 127; mad.lo.u32 %far, %x, 16, %tile;
)";

std::vector<std::string> split(const std::string& mnemonic) {
  std::vector<std::string> parts;
  std::istringstream stream(mnemonic);
  for (std::string part; std::getline(stream, part, '.');) parts.push_back(part);
  return parts;
}

class KernelBuilder {
 public:
  KernelBuilder(const Family& family, const std::string& form)
      : family_(family),
        form_(form),
        mnemonic_(form.substr(0, form.find('~'))),
        note_(form.substr(std::min(mnemonic_.size() + 1, form.size()))),
        parts_(split(mnemonic_)) {}

  Trial build() && {
    std::vector<std::string> resultKinds;
    std::vector<std::string> operandKinds;
    const std::string results = declare(family_.results, 'd', resultKinds);
    const std::string operands = declare(family_.operands, 'a', operandKinds);
    const auto columns = makeOperands(operandKinds, llvm::xxh3_64bits(form_));
    for (size_t i = 0; i < columns.size(); ++i) {
      if (i == 0 && operands.starts_with('['))
        addCell(operandKinds[i], columns[i]);
      else
        addOperand(fmt::format("a{}", i), operandKinds[i], columns[i]);
    }
    for (size_t i = 0; i < resultKinds.size(); ++i)
      addResult(fmt::format("d{}", i), resultKinds[i]);

    std::string body = family_.body;
    if (body.empty()) body = results.empty() ? "  $op $a;\n" : "  $op $d, $a;\n";
    body = fill(replaceAll(replaceAll(body, "$d", results), "$a", operands));
    if (body.contains("%mine")) before_ += kTile;
    const std::string text =
        fmt::format(kKernel, fmt::arg("chip", family_.chip), fmt::arg("threads", kThreads),
                    fmt::arg("prelude", fill(family_.prelude)), fmt::arg("parameters", parameters_),
                    fmt::arg("before", before_), fmt::arg("body", body), fmt::arg("after", after_));
    return {{form_, text}, std::move(launch_), family_.tolerance};
  }

 private:
  [[nodiscard]] bool has(const std::string& part) const {
    return std::ranges::count(parts_, part) > 0;
  }

  [[nodiscard]] std::string fill(const std::string& text) const {
    return replaceAll(replaceAll(replaceAll(text, "$op", mnemonic_), "$note", note_), "$T",
                      parts_.back());
  }

  [[nodiscard]] std::string resolve(const std::string& kind) const {
    const std::string& last = parts_.back();
    if (kind.starts_with('T')) return last + kind.substr(1);
    if (kind == "D") return parts_[parts_.size() - 2];
    if (kind == "W") return fmt::format("b{}", 2 * storageOf(last).bits());
    return kind;
  }

  // 0 if it is no vector.
  [[nodiscard]] int vectorLength(const std::string& word) const {
    if (!word.contains('*')) return 0;
    if (word[0] != 'V') return word[0] - '0';
    for (const int length : {1, 2, 4})
      if (has(fmt::format("v{}", length)) || has(fmt::format("x{}", length))) return length;
    return 0;
  }

  // Gives the words as the instruction takes them, and adds the kind of each register to `kinds`.
  std::string declare(const std::vector<std::string>& words, char letter,
                      std::vector<std::string>& kinds) {
    std::string list;
    for (const std::string& word : words) {
      if (!list.empty()) list += ", ";
      if (word.starts_with('[')) {
        kinds.push_back(resolve(word.substr(1, word.size() - 2)));
        list += "[%cell]";
        continue;
      }
      const int length = vectorLength(word);
      std::string names;
      for (int i = 0; i < std::max(length, 1); ++i) {
        const std::string name = fmt::format("%{}{}", letter, kinds.size());
        kinds.push_back(resolve(word.substr(word.find('*') + 1)));
        const int bits = storageOf(kinds.back()).bits();
        before_ += bits == 8 ? fmt::format("  .reg .pred {};\n", name)
                             : fmt::format("  .reg .b{} {};\n", bits, name);
        names += (i == 0 ? "" : ", ") + name;
      }
      list += length == 0 ? names : "{" + names + "}";
    }
    return list;
  }

  // Adds a buffer with a row for each set, and gives the code that points %address at the thread's.
  std::string addBuffer(const std::string& name, Storage storage, Access access) {
    launch_.arguments.emplace_back(
        Buffer::poisoned(name, storage.element, {kOperandSets, storage.count}, access));
    parameters_ += fmt::format("{}.param .u64 {}", parameters_.empty() ? "" : ", ", name);
    return fmt::format(
        "  ld.param.u64 %address, [{}]; mad.wide.u32 %address, %set, {}, %address;\n", name,
        storage.bits() / 8);
  }

  void setRows(const std::vector<uint64_t>& values, int bits) {
    std::vector<uint8_t>& bytes = std::get<Buffer>(launch_.arguments.back()).bytes;
    const size_t rowBytes = bytes.size() / values.size();
    for (size_t at = 0; at < bytes.size(); ++at) {
      const size_t column = at % rowBytes;
      // What a value leaves of its row gets other varied bytes.
      bytes[at] = 8 * column < size_t(bits) ? values[at / rowBytes] >> (8 * column) : at * at % 251;
    }
  }

  void addOperand(const std::string& name, const std::string& kind,
                  const std::vector<uint64_t>& values) {
    const Storage storage = storageOf(kind);
    before_ += addBuffer(name, storage, Access::In);
    setRows(values, storage.bits());
    before_ += storage.bits() == 8
                   ? fmt::format("  ld.global.u8 %x, [%address]; setp.ne.u32 %{}, %x, 0;\n", name)
                   : fmt::format("  ld.global.b{} %{}, [%address];\n", storage.bits(), name);
  }

  void addResult(const std::string& name, const std::string& kind) {
    const Storage storage = storageOf(kind);
    after_ += addBuffer(name, storage, Access::Out);
    after_ += storage.bits() == 8
                  ? fmt::format("  selp.u32 %x, 1, 0, %{}; st.global.u8 [%address], %x;\n", name)
                  : fmt::format("  st.global.b{} [%address], %{};\n", storage.bits(), name);
  }

  // The space that the note names, or else the instruction. It is global memory if neither does.
  [[nodiscard]] std::string cellSpace() const {
    const std::array<std::string, 3> spaces = {"global", "shared", "local"};
    if (std::ranges::count(spaces, note_) > 0) return note_;
    const auto* named = std::ranges::find_if(spaces, [&](const auto& space) { return has(space); });
    return named != spaces.end() ? *named : "global";
  }

  // The cell has 16 bytes. Its address is generic unless the instruction names its space.
  void addCell(const std::string& kind, const std::vector<uint64_t>& values) {
    const Storage value = storageOf(kind);
    const std::string locate =
        addBuffer("cell", {value.element, 128 / bitWidth(value.element)}, Access::InOut);
    setRows(values, value.bits());
    before_ += "  .reg .b64 %cell, %home;\n" + locate;
    const std::string space = cellSpace();
    if (space == "global") {
      before_ += "  mov.b64 %home, %address;\n";
    } else {
      const int64_t stride = space == "shared" ? 16 : 0;
      before_ += fmt::format(R"(  .{0} .align 16 .b8 cells[{1}];
  mov.u64 %home, cells; mad.wide.u32 %home, %t, {2}, %home;
  ld.global.v2.b64 {{%low, %high}}, [%address]; st.{0}.v2.b64 [%home], {{%low, %high}};
)",
                             space, std::max<int64_t>(stride * kThreads, 16), stride);
      after_ += locate + fmt::format(R"(  ld.{}.v2.b64 {{%low, %high}}, [%home];
  st.global.v2.b64 [%address], {{%low, %high}};
)",
                                     space);
    }
    before_ += has(space) ? "  mov.b64 %cell, %home;\n"
                          : fmt::format("  cvta.{}.u64 %cell, %home;\n", space);
  }

  const Family& family_;
  std::string form_;
  std::string mnemonic_;
  std::string note_;
  std::vector<std::string> parts_;
  std::string parameters_;
  std::string before_;
  std::string after_;
  launch::Launch launch_{.entry = "form", .grid = {kOperandSets / kThreads}, .block = {kThreads}};
};

}  // namespace

Result<Suite> conformanceSuite() {
  const Result<std::vector<Family>> families = readFamilies();
  if (!families) return std::unexpected(families.error());
  Suite suite;
  for (const Family& family : *families)
    for (const std::string& form : family.forms())
      suite.push_back({form, [family, form] { return KernelBuilder(family, form).build(); }});
  return suite;
}

}  // namespace tilefuzz::answers
