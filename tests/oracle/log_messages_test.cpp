// Runs the sample of every form of every message, as printed and after each accident of pasting.
#include <gmock/gmock.h>

#include "rules/log/explain_log.h"
#include "rules/log/sightings.h"
#include "rules/rule.h"
#include "tests/oracle/pasted_forms.h"

namespace tests {
namespace {

using rules::Message;
using rules::MessageForm;

/// The sample, and on a line of its own the text without which its row does not apply.
std::string log_for(const Message& message, const MessageForm& form) {
  return sformat("{}\n{}\n", form.sample, message.only_with.substr(0, message.only_with.find('|')));
}

std::vector<const Message*> rows_seen_in(const std::string& text) {
  const LogText log("log", text);
  const std::array whole{LogRange{0, log.text().size()}};
  std::vector<const Message*> rows;
  for (const rules::Sighting& sighting : rules::find_messages(log, whole).all)
    rows.push_back(sighting.message);
  return rows;
}

bool matches_somewhere(const MessageForm& form) {
  const LogText log("log", std::string(form.sample));
  bool matched = false;
  scan_log(log, std::array{LogRange{0, log.text().size()}}, std::array{LogPattern(form.pattern)},
           [&](std::size_t, const LogMatch&) {
             matched = true;
             return ScanStep::Stop;
           });
  return matched;
}

TEST(KnownMessage, EachSampleIsFoundByItsOwnPatternAndRow) {
  for (const Message& message : rules::known_messages()) {
    EXPECT_FALSE(message.forms.empty()) << message.meaning;
    for (const MessageForm& form : message.forms) {
      EXPECT_TRUE(matches_somewhere(form)) << form.pattern;
      if (message.kind == Message::Kind::Harmless) continue;
      EXPECT_TRUE(contains(rows_seen_in(log_for(message, form)), &message)) << form.sample;
    }
  }
}

TEST(KnownMessage, EachSampleGivesOneFindingHoweverItIsPasted) {
  for (const Message& message : rules::known_messages()) {
    if (message.kind != Message::Kind::Cause && message.kind != Message::Kind::Symptom) continue;
    for (const MessageForm& form : message.forms) {
      for (const std::string& pasted : pasted_forms(log_for(message, form))) {
        const rules::Findings findings = rules::explain_log("log", pasted).findings;
        const bool is_right = findings.size() == 1 && findings[0].rule == message.rule &&
                              !findings[0].message.empty() && !findings[0].advice.empty();
        EXPECT_TRUE(is_right) << findings.size() << " findings for:\n" << pasted;
        if (!is_right) break;
      }
    }
  }
}

TEST(KnownMessage, AHarmlessSampleGivesNothing) {
  for (const Message& message : rules::known_messages()) {
    if (message.kind != Message::Kind::Harmless) continue;
    for (const MessageForm& form : message.forms) {
      EXPECT_THAT(rows_seen_in(log_for(message, form)), testing::IsEmpty()) << form.sample;
    }
  }
}

}  // namespace
}  // namespace tests
