import random

import pytest

from signaldesk.reader.reposts.comparison import compare
from signaldesk.reader.reposts.fingerprints import Index, fingerprint_of
from tests.support.articles import CHINESE, ENGLISH
from tests.support.reposting import EDITS, Post, buried, look_alikes

each_language = pytest.mark.parametrize("posts", [CHINESE, ENGLISH], ids=["zh", "en"])
FERRY, BAKERY, BACKUP = ENGLISH


def are_one(a, b, *, feeds=2):
    verdicts = {bool(compare(a.copy("1"), b.copy(str(feeds)))), bool(compare(b.copy(str(feeds)), a.copy("1")))}
    assert len(verdicts) == 1
    return verdicts.pop()


@each_language
@pytest.mark.parametrize("edit", EDITS)
def test_a_repost_is_proposed_and_confirmed(posts, edit):
    for post in posts:
        copy, index = EDITS[edit](post, random.Random(0)), Index()
        index.add("original", fingerprint_of("a", *post))
        assert list(index.candidates(fingerprint_of("b", *copy))) == ["original"]
        assert are_one(post, copy)


@each_language
@pytest.mark.parametrize("feeds", [1, 2])
def test_look_alikes_stay_apart(posts, feeds):
    for at in range(3):
        pairs = look_alikes(posts[at], posts[at - 1], posts[at - 2])
        assert [name for name, pair in pairs.items() if are_one(*pair, feeds=feeds)] == []


@each_language
def test_one_headline_does_not_join_a_short_text_to_a_long_one_that_has_its_words(posts):
    words = list(posts[0].text) if posts is CHINESE else posts[0].text.split()
    scrambled = posts[0].pick("", " ").join(random.Random(0).sample(words, 60))
    assert not are_one(posts[0], posts[0]._replace(text=scrambled))


@pytest.mark.parametrize(
    "titles",
    [
        ("Tool 2.0 released", "Tool 2.0.1 released"),
        ("v3.1.0-rc1", "v3.1.0-rc2"),
        ("Episode 12", "Episode 13"),
        ("Monday briefing", "Tuesday briefing"),
        ("迁移笔记（上）", "迁移笔记（下）"),
        ("第十二期周报", "第十三期周报"),
        ("周六天气", "周日天气"),
    ],
)
def test_numbered_headlines_keep_even_equal_texts_apart(titles):
    assert not are_one(*(Post(title, BACKUP.text) for title in titles))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("20 files", "25 files", False),
        ("1,000 files", "1000 files", True),
        ("three files", "3 files", True),
        ("files on Monday", "files on Friday", False),
        ("version 2.0 files", "version 2.0.1 files", False),
    ],
)
def test_one_figure_is_enough(one, other, same):
    assert are_one(*(BACKUP._replace(text=BACKUP.text.replace("20 files", words)) for words in (one, other))) == same


def test_a_table_whose_figures_only_change_places():
    def forecast(*highs):
        rows = (
            f"{city}今天白天多云转晴最高气温{high}度夜间有轻雾出行注意安全"
            for city, high in zip("甲乙丙丁", highs, strict=True)
        )
        return Post("各地天气", "\n".join(rows))

    assert are_one(forecast(12, 15, 12, 15), forecast(12, 15, 12, 15))
    assert not are_one(forecast(12, 15, 12, 15), forecast(15, 12, 12, 15))


def test_dates_and_counters_in_a_header_are_not_figures_of_the_article():
    a, b = (
        CHINESE[0].with_lines(f"2026-03-0{n} 1{n}:20 阅读 {n}07", f"来源：第{n}时间", CHINESE[0].text) for n in (3, 4)
    )
    assert are_one(a, b)


def test_a_recurring_post_with_a_new_entry_or_other_words():
    log = Post("Changelog", BACKUP.text)
    assert not are_one(log, log.with_lines("2.1: restores can be resumed", log.text), feeds=1)
    assert not are_one(log, log.with_lines("Version two: restores can be resumed", log.text), feeds=1)
    assert not are_one(log, log.with_lines("第二版：恢复可以续传了", log.text), feeds=1)
    assert not are_one(log, log._replace(text=log.text.replace("calm", "stormy")), feeds=1)
    assert are_one(log, log.with_lines(log.text, "Subscribe to our newsletter."), feeds=1)


def test_a_follow_up_with_the_same_background():
    a, b = (
        Post(f"From the {name} desk", f"{own.lines[0]}\n{BACKUP.text}") for name, own in (("a", FERRY), ("b", BAKERY))
    )
    assert not are_one(a, b)


def test_short_articles_that_sound_like_boilerplate():
    lines = (
        "The paper has lost half of its subscribers in a year.",
        "A court has ruled that recipes have no copyright.",
    )
    a, b = (Post("In brief", f"{line}\n{BACKUP.text}") for line in lines)
    assert not are_one(a, b, feeds=1)


def test_episodes_under_one_blurb():
    assert not are_one(FERRY._replace(text=BACKUP.text), BAKERY._replace(text=BACKUP.text), feeds=1)


def test_a_flash_needs_its_headline_and_a_scrap_is_never_a_copy():
    flash = Post("渡轮停航", "受大风影响，往返青禾岛的渡轮今天下午全部停航，复航时间另行通知。")
    assert are_one(flash, buried(flash, None)._replace(title="【快讯】渡轮停航"))
    assert are_one(flash, flash._replace(title="出行提示"))
    assert not are_one(flash._replace(title="今日要闻"), flash._replace(title="出行提示"))
    assert not are_one(Post("Update", "Bug fixes."), Post("Update", "Bug fixes."))
    assert not are_one(Post("", ""), Post("", ""))


def test_a_site_fills_a_template_with_words_alone():
    a, b = (
        Post(f"{role} wanted at the archive", BACKUP.text.replace("newest", word))
        for role, word in (("Clerk", "junior"), ("Manager", "senior"))
    )
    assert not are_one(a, b, feeds=1)


def _with(post, title, line):
    return Post(title, "\n".join([*post.lines[:2], line, *post.lines[2:]]))


@pytest.mark.parametrize("feeds", [1, 2])
@pytest.mark.parametrize("stage", ["alpha", "Beta", "RC", "-rc1", "preview", "LTS", "测试版", "正式版"])
def test_a_stage_is_part_of_a_version_in_the_headline_or_the_text(stage, feeds):
    staged = f"Quillon 5.0 {stage}"
    assert not are_one(Post(f"{staged} released", BACKUP.text), Post("Quillon 5.0 is out", BACKUP.text), feeds=feeds)
    texts = (
        _with(BACKUP, "Quillon", f"You can now get {name} from the usual place.") for name in (staged, "Quillon 5.0")
    )
    assert not are_one(*texts, feeds=feeds)
    assert are_one(Post(f"{staged} released", BACKUP.text), Post(f"Repost: {staged} released", BACKUP.text))


@pytest.mark.parametrize("feeds", [1, 2])
@pytest.mark.parametrize(
    ("titles", "words"),
    [
        (("Archive raises its fees", "Archive lowers its fees"), ("raised", "lowered")),
        (("Archive raises its fees", "Archive lowers its fees"), ("raised", "brought down")),
        (("Archive fees", "Archive fees"), ("approved", "rejected")),
        (("Archive fees", "Archive fees"), ("did raise", "didn't raise")),
        (("Archive fees", "Archive fees"), ("has raised", "has not raised")),
        (("Archive will charge fees", "Archive will not charge fees"), ("weighed", "weighed")),
        (("档案馆收费方案获通过", "档案馆收费方案未获通过"), ("weighed", "weighed")),
    ],
)
def test_opposite_news_in_the_same_words(titles, words, feeds):
    a, b = (
        _with(BACKUP, title, f"After some talk the board {word} the fees for outside readers.")
        for title, word in zip(titles, words, strict=True)
    )
    assert not are_one(a, b, feeds=feeds)


@pytest.mark.parametrize("cue", ["Retracted: ", "Correction: ", "【更正】", "撤稿：", "辟谣｜"])
def test_a_correction_is_news_in_the_headline_or_the_text(cue):
    post = CHINESE[0] if not cue.isascii() else FERRY
    note = cue + post.pick("此前的说法有误。", "we had this wrong.")
    assert not are_one(post, post._replace(title=cue + post.title))
    assert not are_one(post, post.with_lines(note, post.text))
    assert not are_one(post, post.with_lines(post.text, note))


def test_releases_known_by_a_code_name():
    a, b = (
        Post(f"Quillon {name} is out", f"{BACKUP.lines[0]}\nIt adds {change}.\n{BACKUP.lines[1]}")
        for name, change in (("Heron", "faster exports"), ("Ibis", "sealed archives"))
    )
    assert not are_one(a, b)


def test_an_article_run_into_its_header_is_not_boilerplate():
    header, slogan = "Subscribe to our newsletter, follow us, share this, click here.", BACKUP.lines[0]
    a = Post("Worth a read", f"{' '.join([header, header, *FERRY.lines])}\n{slogan}")
    assert not are_one(a, Post(a.title, f"{BAKERY.text}\n{slogan}"))


def test_words_that_only_look_like_a_turn():
    post = CHINESE[0]
    assert are_one(post, post.with_lines(post.text, "本文如有错漏，请联系我们更正或删除。"))
    assert are_one(
        *(_with(post, post.title, f"馆里的人手很紧，{word}大家都愿意多留一会儿。") for word in ("但是", "不过"))
    )


@each_language
@pytest.mark.parametrize("edit", ["a greeting and a slogan", "header and footer", "words changed"])
def test_an_aggregator_brings_an_article_and_its_repost(posts, edit):
    post = posts[0].with_lines(posts[0].text, posts[1].text)
    assert are_one(post, EDITS[edit](post, random.Random(0)), feeds=1)


def test_an_abridged_copy_may_end_in_a_slogan_but_a_template_may_not_end_in_its_news():
    whole, slogan = FERRY.with_lines(FERRY.text, BAKERY.lines[0]), "Quayside Notes: good reading for people who wait."
    whole = whole._replace(title=" ".join(FERRY.lines[1].split()[:8]))
    assert are_one(whole, whole.with_lines(FERRY.text, slogan), feeds=1)
    assert not are_one(Post("Notice", whole.text), Post("Notice", f"{FERRY.text}\n{slogan}"), feeds=1)
