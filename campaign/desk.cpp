#include "campaign/desk.h"

#include "campaign/guidance/choice.h"

namespace tilefuzz::campaign {

Result<std::vector<Answer>> Desk::handle(const Request& request) {
  std::optional<Answer> last;
  if (request.task) {
    std::variant<Draft, Answer> begun = begin(*request.task, judge_);
    if (auto* draft = std::get_if<Draft>(&begun)) {
      const Judged<targets::Compiled> compiled = conveyor_.add(draft->kernel);
      if (compiled && draft->search.advice) addFeatures(draft->chosen, *compiled);
      drafts_.push_back(std::move(*draft));
    } else {
      last = std::get<Answer>(std::move(begun));
    }
  }
  const Result<std::vector<triage::Case>> cases = conveyor_.take(request.clear || last);
  if (!cases) return std::unexpected(cases.error());
  std::vector<Answer> answers;
  for (const triage::Case& tested : *cases) {
    answers.push_back(finish(drafts_.front(), tested, judge_));
    drafts_.pop_front();
  }
  if (last) answers.push_back(std::move(*last));
  return answers;
}

}  // namespace tilefuzz::campaign
