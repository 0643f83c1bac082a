from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from signaldesk.core.errors import InputError
from signaldesk.knowledge import index, store
from signaldesk.knowledge.models import Document

pytestmark = pytest.mark.usefixtures("each_database")

FILLER = "这一段只是为了占位置，没有别的意思。"


def test_chinese_is_found_anywhere_in_a_sentence(library):
    library.put(
        a="我们用飞书开会", b="他想起飞", c="飞机和书本", d="团队在飞\n书上讨论", e="他用AI写代码", f="AI 很有用"
    )
    assert sorted(library.find("飞书")) == ["a", "d"]
    assert sorted(library.find("飞")) == ["a", "b", "c", "d"]
    assert library.find("用AI写")[0] == library.find("用 ａｉ 写")[0] == "e"


def test_words_match_whole_in_any_case_width_or_inflection(library):
    library.put(c="Written in C.", cpp="用C++11写", sharp="Ｃ＃ only", retry="Retries of GPT-4", rust="trust k8s")
    assert [library.find(query) for query in ("c", "C++", "c#")] == [["c"], ["cpp"], ["sharp"]]
    assert library.find("RETRYING") == library.find("gpt4") == ["retry"]
    assert library.find("rust") == library.find("k") == []


def test_names_are_found_however_they_are_joined(library):
    library.put(gpt="GPT-4o", phone="iPhone15Pro", node="Node.js", wifi="WiFi")
    assert [library.find(query) for query in ("GPT4o", "iphone", "nodejs", "wi-fi")] == [
        ["gpt"],
        ["phone"],
        ["node"],
        ["wifi"],
    ]


def test_a_question_about_one_character(library):
    library.put(entropy="系统的熵总在增加。", other="你在说什么，这是什么？")
    assert library.find("什么是熵")[0] == library.find("熵是什么？")[0] == "entropy"


def test_a_question_is_answered_by_its_subject_not_its_grammar(library):
    library.put(Document("grammar", "article", "缓存是什么", "grammar", "缓存是什么？谁的定力好？"))
    library.put(answer="幂等指重复执行而结果不变。", other=FILLER)
    assert library.find("幂等的定义是什么？")[0] == library.find("幂等是什么")[0] == "answer"


def test_the_best_of_many_matches_need_not_be_recent(library):
    library.put(
        Document("titled", "article", "Queues", "titled", "A queue holds work."),
        repeated="A queue, another queue and a third queue.",
        phrase="Each worker drains a message queue.",
    )
    library.put(**{f"n{n}": "The queue holds a message." for n in range(300)})
    assert set(library.find("queue")[:2]) == {"titled", "repeated"}
    assert library.find("Message queue")[0] == "phrase"


def test_common_terms_are_sampled_and_still_found_together(library, monkeypatch):
    monkeypatch.setattr(index, "_SAMPLE", 10)
    monkeypatch.setattr("signaldesk.knowledge.search._POSTINGS", 10)
    library.put(both="缓存与索引", **{f"n{n}": ("缓存", "索引")[n % 2] for n in range(100)})
    assert library.find("索引 缓存")[0] == "both"
    with library.db.reading() as conn:
        assert index.share(conn, "缓存", 101) == pytest.approx(0.5, abs=0.1)


def test_a_long_document_is_one_hit_with_its_best_passage(library):
    text = FILLER * 300 + "The ＬＥＡＳＥ expires，租约到期后任务被接管。" + FILLER * 300
    library.put(Document("long", "note", "调度手册", "long", text))
    for query in ("调度手册 租约", "leases"):
        (hit,) = library.hits(query)
        assert (hit.title, hit.kind) == ("调度手册", "note")
        assert "ＬＥＡＳＥ expires，租约到期" in hit.snippet and len(hit.snippet) < 210


def test_a_book_does_not_crowd_out_other_documents(library):
    library.put(short="提到一次租约", book=("租约" * 3 + FILLER * 50 + "\n\n") * 200)
    assert sorted(library.find("租约", limit=2)) == ["book", "short"]


def test_kind_and_limit(library):
    library.put(kind="note", mine="缓存")
    library.put(**{f"n{n}": "缓存 note" for n in range(200)})
    assert library.find("缓存", kind="note") == ["mine"]
    assert library.find("缓存", kind="document") == []
    assert len(library.find("缓存", limit=100)) == 100


def test_a_query_is_only_text(library):
    assert library.find("anything") == []
    library.put(a="cats and dogs\0 near 飞书 \ud800")
    for query in (
        '"cats',
        "NOT cats",
        "cats*",
        "-cats",
        "title:cats",
        "c\0ats",
        "'cats' & !(",
        "cats\\",
        "cats " * 9999,
    ):
        assert library.find(query) == ["a"], query
    assert library.find("AND") == ["a"]
    assert library.find("*") == library.find("=article") == library.find("x" * 9999) == []
    for query in ("", " \n\u3000", "\0"):
        with pytest.raises(InputError, match="empty"):
            library.find(query)

    @given(st.text())
    def any_text_finds_itself(text):
        library.put(b=f"marker {text}")
        assert library.find(f"marker {text}")[0] == "b"

    any_text_finds_itself()

    @given(st.lists(st.text("\"'*:&|!()<>-^~={},\\%_ \0\ud800", max_size=3), min_size=3, max_size=3))
    def marks_are_never_operators(marks):
        assert sorted(library.find("{}apple {} NOT pear{}".format(*marks))) == ["apple", "pear"]

    library.put(a="plum", b="plum", apple="apple", pear="pear")
    marks_are_never_operators()


def test_put_replaces_by_key_and_skips_what_is_unchanged(library):
    assert library.put(a="旧的内容 old old old", b="别的") == 2
    assert library.put(a="新的说法", b="别的") == 1
    assert (library.find("内容"), library.find("说法")) == ([], ["a"])
    with library.db.reading() as conn:
        assert [index.newest(conn, [term], 9) for term in ("内容", "old", "~old")] == [[], [], []]


def test_a_failed_transaction_leaves_the_old_document(library):
    library.put(a="before")
    with pytest.raises(ZeroDivisionError), library.db.writing() as conn:
        store.put(conn, [Document("a", "article", "", "a", "after")])
        raise ZeroDivisionError
    assert (library.find("before"), library.find("after")) == (["a"], [])


def test_writers_of_one_key_leave_one_document(library):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: library.put(same=f"version {n}"), range(40)))
    with library.db.reading() as conn:
        assert store.count_passages(conn) == len(index.newest(conn, ["version"], 99)) == 1
