#include "triage/work_tree.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <filesystem>

#include "diagnostic/file.h"
#include "process/command.h"
#include "targets/external/environment.h"

namespace tilefuzz::triage {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using llvm::StringRef;
using Words = std::vector<std::string>;

constexpr auto kTimeLimit = 24h;
// Enough for a bisection of a thousand commits.
constexpr size_t kBuildsKept = 12;

Result<std::string> outputOf(const Words& words) {
  const Result<process::Completed> done =
      process::run({words, {"GIT_TERMINAL_PROMPT=0"}}, kTimeLimit);
  if (!done) return std::unexpected(done.error());
  if (done->ending.succeeded()) return StringRef(done->output).rtrim().str();
  return failure("{} {}: {}", words.front(), done->ending.describe(),
                 StringRef(done->ending.log).trim().str());
}

Result<std::string> git(const std::string& folder, Words words) {
  words.insert(words.begin(), {"git", "-C", folder});
  return outputOf(words);
}

Result<std::vector<Revision>> log(const std::string& checkout, Words words) {
  words.insert(words.begin(), {"log", "--no-show-signature", "--format=%H %s"});
  words.emplace_back("--");
  const Result<std::string> text = git(checkout, words);
  if (!text) return std::unexpected(text.error());
  std::vector<Revision> commits;
  for (const StringRef line : llvm::split(*text, '\n'))
    commits.push_back({line.split(' ').first.str(), line.split(' ').second.str()});
  return commits;
}

Result<void> copyTree(const std::string& from, const std::string& to) {
  std::error_code ignored;
  fs::remove_all(to, ignored);
  const Result<std::string> done = outputOf({"cp", "-a", "--reflink=auto", from, to});
  if (done) return {};
  fs::remove_all(to, ignored);
  return std::unexpected(done.error());
}

// Each comes from the user's own copy where that has the commit, and else from its address.
Result<void> updateSubmodules(const std::string& tree, const std::string& checkout) {
  // Relative addresses start from this one.
  if (const auto origin = git(checkout, {"config", "remote.origin.url"}))
    std::ignore = git(tree, {"config", "remote.origin.url", *origin});
  const std::string entries =
      git(tree, {"config", "-z", "-f", ".gitmodules", "--get-regexp", "^submodule[.].*[.]path$"})
          .value_or("");
  for (const StringRef entry : llvm::split(entries, '\0')) {
    const std::string path = entry.split('\n').second.str();
    if (!git(tree, {"ls-tree", "HEAD", "--", path}).value_or("").starts_with("160000")) continue;
    const std::string key =
        entry.split('\n').first.drop_back(StringRef("path").size()).str() + "url";
    const std::string own = fmt::format("{}/{}", checkout, path);
    const std::string copy = fmt::format("{}/{}", tree, path);
    Result<std::string> done = failure("the checkout has no {}", path);
    if (std::error_code ignored; fs::exists(own + "/.git", ignored)) {
      std::ignore = git(tree, {"config", key, own});
      if (fs::exists(copy + "/.git", ignored))
        std::ignore = git(copy, {"config", "remote.origin.url", own});
      done = git(tree, {"-c", "protocol.file.allow=always", "submodule", "update", "--init",
                        "--force", "--", path});
    }
    if (!done) {
      std::ignore = git(tree, {"submodule", "sync", "--", path});
      done = git(tree, {"submodule", "update", "--init", "--force", "--", path});
    }
    if (!done) return std::unexpected(done.error());
    if (Result<void> nested = updateSubmodules(copy, own); !nested) return nested;
  }
  return {};
}

}  // namespace

Result<WorkTree> WorkTree::open(const std::string& checkout, const std::string& command,
                                bool keepBuilds) {
  const Result<std::string> top = git(checkout, {"rev-parse", "--show-toplevel"});
  if (!top) return failure("{} is no git checkout: {}", checkout, top.error().message);
  WorkTree tree;
  tree.checkout_ = *top;
  tree.command_ = command;
  tree.keepBuilds_ = keepBuilds;
  tree.folder_ = fmt::format("{}/bisect/{}-{:016x}", targets::cacheFolder(),
                             fs::path(*top).filename().string(),
                             llvm::xxh3_64bits(fmt::format("{}\n{}", *top, command)));
  if (const Result<void> made = makeFolder(tree.folder_ + "/builds"); !made)
    return std::unexpected(made.error());
  Result<process::Descriptor> lock = targets::lockFolder(tree.folder_);
  if (!lock) return std::unexpected(lock.error());
  tree.lock_ = std::move(*lock);
  return tree;
}

Result<Revision> WorkTree::find(const std::string& word) const {
  const auto commits = log(checkout_, {"-1", "--end-of-options", word + "^{commit}"});
  if (!commits) return failure("{} has no commit '{}'", checkout_, word);
  return commits->front();
}

bool WorkTree::isAncestor(const Revision& older, const Revision& newer) const {
  return git(checkout_, {"merge-base", "--is-ancestor", older.name, newer.name}).has_value();
}

Result<std::vector<Revision>> WorkTree::line(const Revision& older, const Revision& newer) const {
  auto commits = log(checkout_, {"--first-parent", "--reverse", older.name + ".." + newer.name});
  if (commits) commits->insert(commits->begin(), older);
  return commits;
}

Result<void> WorkTree::build(const Revision& commit) {
  const std::string copy = fmt::format("{}/builds/{}", folder_, commit.name);
  std::error_code ignored;
  if (keepBuilds_ && fs::exists(copy, ignored)) {
    // The tree takes its name only when it is whole.
    const std::string draft = folder_ + "/draft";
    if (Result<void> copied = copyTree(copy, draft); !copied) return copied;
    fs::remove_all(path(), ignored);
    fs::rename(draft, path(), ignored);
    fs::last_write_time(copy, fs::file_time_type::clock::now(), ignored);
    return {};
  }
  if (Result<void> ready = checkOut(commit); !ready) return ready;
  const std::string logPath = fmt::format("{}/{}.log", folder_, commit.name);
  if (!outputOf({"sh", "-c", R"(exec >"$1" 2>&1; cd "$2" && exec sh -c "$3")", "sh", logPath,
                 path(), command_}))
    return failure("it does not build; see {}", logPath);
  fs::remove(logPath, ignored);
  if (keepBuilds_) keep(copy);
  return {};
}

Result<void> WorkTree::checkOut(const Revision& commit) const {
  const Words command = {"checkout", "--quiet", "--force", "--detach", commit.name};
  std::error_code ignored;
  if (!fs::exists(path() + "/.git", ignored) || !git(path(), {"--git-dir=.git", "rev-parse"}) ||
      !git(path(), command)) {
    fs::remove_all(path(), ignored);
    // Unlike `git worktree`, this writes nothing into the checkout.
    Result<std::string> done =
        git(folder_, {"clone", "--quiet", "--shared", "--no-checkout", checkout_, path()});
    if (done) done = git(path(), command);
    if (!done) return std::unexpected(done.error());
  }
  return updateSubmodules(path(), checkout_);
}

// A full disk costs only the copy.
void WorkTree::keep(const std::string& copy) const {
  std::error_code ignored;
  std::vector<fs::path> kept(fs::directory_iterator(folder_ + "/builds", ignored), {});
  std::ranges::sort(kept, std::greater(),
                    [&](const fs::path& each) { return fs::last_write_time(each, ignored); });
  const std::string draft = folder_ + "/draft";
  for (; kept.size() >= kBuildsKept; kept.pop_back()) {
    // Half a build must not keep its name.
    fs::remove_all(draft, ignored);
    fs::rename(kept.back(), draft, ignored);
  }
  if (!copyTree(path(), draft)) return;
  fs::rename(draft, copy, ignored);
  fs::last_write_time(copy, fs::file_time_type::clock::now(), ignored);
}

}  // namespace tilefuzz::triage
