from datetime import UTC, datetime

from signaldesk.reader.filtering import Context, Criteria
from signaldesk.reader.ranking import appraised, stories
from signaldesk.reader.taste import Opinion, affinity, learn
from signaldesk.terms.vocabulary import Vocabulary
from tests.reader.ranking.made import candidate, reports

WORDS = Vocabulary(aliases=[("大模型", "LLM")], stopwords=["杂谈"])


def about(*keywords):
    return candidate(keywords=keywords, source_name="Feed")


def picks(count, *keywords, kind="pick", age=0):
    return [Opinion(kind, age, about(*keywords)) for _ in range(count)]


def liking(opinions, *keywords, others=()):
    passed_over = [about(*others, f"t{n}") for n in range(30)]
    return affinity(about(*keywords), learn(opinions, passed_over, WORDS), WORDS)[0]


def test_rules_come_first_then_appeal_then_date():
    copies = [{"item_id": name, "url": "", "source_name": name} for name in ("甲", "乙", "乙")]
    best_first = [
        candidate("higher rule, dismissed", priority=71, affinity=-1, affinity_terms=["Java"]),
        candidate("picked", affinity=0.9, affinity_terms=["SQLite", "WAL"]),
        candidate("widely reported", also_reported_by=copies),
        candidate("an interest", interests=["Agent"]),
        candidate("newer", published_at=datetime(2026, 3, 25, tzinfo=UTC)),
        candidate("undated"),
        candidate("review", decision="review", priority=99, affinity=1),
    ]
    leads = [story.lead for story in stories(best_first[::-1] + best_first, "en")]
    assert [one.title for one in leads] == [one.title for one in best_first]
    assert [one.why[1:] for one in leads[:5]] == [
        ["Like what you dismissed: Java"],
        ["Like what you picked: SQLite, WAL"],
        ["Reported by 3 sources"],
        ["Your interests: Agent"],
        [],
    ]


def test_the_best_report_leads_and_the_others_add_breadth():
    first, second = (one for event, one in reports() if event == "funding")
    second.interests = ["融资"]
    top, rest = stories([candidate(interests=["AI", "芯片"]), first, second], "zh")
    assert (top.lead.item_id, [one.item_id for one in top.others], rest.others) == (second.item_id, [first.item_id], [])
    assert top.lead.why == ["规则优先级 70", "你的兴趣：融资", "2 个来源报道"]


def test_an_interest_counts_once_under_all_its_names():
    context = Context(interest_keywords=WORDS.with_aliases(["大模型", "AI", "Rust"]))
    criteria = Criteria(rules=[], context=context, vocabulary=WORDS)
    assert appraised(candidate("He said: Rust", keywords=["大模型"]), criteria, {}).interests == ["LLM", "Rust"]


def test_feedback_counts_for_more_when_repeated_and_less_when_old():
    assert 0 < liking(picks(1, "SQLite"), "SQLite") < liking(picks(5, "SQLite"), "SQLite")
    assert liking(picks(3, "SQLite", age=90), "SQLite") < liking(picks(3, "SQLite"), "SQLite") / 3
    assert liking(picks(3, "Java", age=90) + picks(2, "Java", kind="dismiss"), "Java") < 0


def test_what_everything_has_teaches_nothing():
    assert liking(picks(5, "AI", "SQLite"), "AI", others=["AI"]) == 0
    assert liking(picks(5, "AI", "SQLite"), "AI") > 0
    assert liking(picks(3, "AI") + picks(3, "AI", kind="dismiss"), "AI") == 0


def test_keywords_are_alike_by_alias_or_in_part_but_not_as_stop_words():
    assert liking(picks(3, "大模型"), "llm") > liking(picks(3, "蚁群算法"), "遗传算法") > 0
    assert liking(picks(3, "杂谈"), "杂谈") == 0
