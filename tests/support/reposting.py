"""What reposters do to an article, and the articles that only look like reposts. Any text will do as material."""

import html
import re
from typing import NamedTuple

from signaldesk.core.text import has_cjk, sentences
from signaldesk.reader.models import Item, QualityFlags
from signaldesk.reader.reposts.comparison import Copy


class Post(NamedTuple):
    title: str
    text: str

    @property
    def lines(self):
        return [line for line in self.text.splitlines() if line.strip()]

    @property
    def html(self):
        return "".join(
            f"<blockquote><p>{html.escape(line.strip())}</p></blockquote>"
            if line.startswith("    ")
            else f"<p>{html.escape(line)}</p>"
            for line in self.lines
        )

    @property
    def is_chinese(self):
        return 2 * sum(map(has_cjk, self.text[:300])) > len(self.text[:300]) / 2

    def copy(self, feed, **flags):
        item = Item(item_id="", title=self.title, url="", self_contained=True)
        return Copy(item, feed, None, self.text, QualityFlags(**flags))

    def with_lines(self, *lines):
        return self._replace(text="\n".join(lines))

    def pick(self, chinese, english):
        return chinese if self.is_chinese else english


HEADER = (
    "点击上方蓝字关注我们，每天早上八点准时推送。\n来源：海风观察",
    "This story was first published by Harbour Post.",
)
FOOTER = (
    "本文转载自海风观察，版权归原作者所有，如有侵权请联系删除。\n责任编辑：值班编辑",
    "Republished with permission. Subscribe to our newsletter to get the day's best reading in your inbox.",
)
LONG_FOOTER = (
    "海风观察创办于二〇一五年，长期关注科技、商业与城市生活。欢迎投稿，稿件一经采用即付稿酬。\n"
    "免责声明：文中观点仅代表作者个人，与本站无关。内容的真实性和完整性未经证实，请读者自行核实，据此操作风险自担。\n"
    "觉得有用就点个在看，也欢迎分享给身边的朋友。长按识别二维码加入读者群，和三万名同行一起交流。\n"
    "往期推荐\n一座小城的图书馆实验\n夜班公交上的人\n怎样写好一封求助邮件\n"
    "想第一时间看到更新，请把我们设为星标。商务合作请在后台回复“合作”，我们会在两个工作日内答复。",
    "Harbour Post is an independent, reader-funded publication. Since 2015 we have covered technology, business and "
    "city life without a paywall. If you value our work, please consider becoming a member today.\n"
    "The views expressed are the author's own. Nothing here is financial advice, and we accept no liability for "
    "decisions made on the strength of it.\n"
    "Related articles\nA small town's library experiment\nThe people on the night bus\nHow to ask for help by email\n"
    "Have a tip or a correction? Write to us at any hour, and an editor will answer within two working days. "
    "You can also follow us on all the usual networks.\n© Harbour Post. All rights reserved.",
)
# No cue gives this away.
UNKNOWN_FOOTER = (
    "海风起于青萍之末，愿每个赶路的人都有灯可依。",
    "Harbour Post: slow news for fast times, every weekday.",
)
GREETING = (
    "早上好，今天想请你读一篇我们编辑部传看了两遍的文章。",
    "Hello again from the quay, where two of us picked one long read for your commute.",
)
_NEGATION = re.compile(r"(?i)\b(?:not|never|cannot)\b|n['’]t|[不未没无]")
_WIDE = str.maketrans(",.?!:;()\"'0123456789", "，。？！：；（）”’０１２３４５６７８９")
_NARROW = str.maketrans("，。？！：；（）“”、", ',.?!:;()"",')


def retitled(post, rng):
    sentence = rng.choice(sentences(" ".join(post.lines[:3])))
    other = post.pick("这件事，值得每个人认真看一看", "Here is what everyone is talking about today")
    return post._replace(title=rng.choice([other, sentence[: post.pick(24, 70)]]))


def framed(post, rng):
    return post.with_lines(post.pick(*HEADER), post.text, post.pick(*rng.choice([FOOTER, UNKNOWN_FOOTER])))


def greeted(post, rng):
    return post.with_lines(post.pick(*GREETING), post.text, post.pick(*UNKNOWN_FOOTER))


def buried(post, rng):
    return post.with_lines(post.pick(*HEADER), post.text, post.pick(*FOOTER), post.pick(*LONG_FOOTER))


def thinned(post, rng):
    """Up to a quarter of its paragraphs are dropped."""
    lines = post.lines
    dropped = rng.sample(range(len(lines)), rng.randint(min(1, len(lines) // 4), len(lines) // 4))
    return post.with_lines(*(line for at, line in enumerate(lines) if at not in dropped))


def cut_short(post, rng):
    return post._replace(text=post.text[: int(len(post.text) * rng.uniform(0.6, 0.9))])


def reordered(post, rng):
    lines = post.lines
    for _ in range(3):
        lines.insert(rng.randrange(len(lines)), lines.pop(rng.randrange(len(lines))))
    return post.with_lines(*lines)


def reworded(post, rng):
    """One word in forty is another. A "not" stays, since without it the text would say something else."""
    pieces = re.split(post.pick(r"([一-鿿]{2})", r"([^\W\d]{3,})"), post.text)
    words = [
        at
        for at in range(1, len(pieces), 2)
        if not _NEGATION.search("".join(pieces[max(0, at - 2) : at])[-1:] + pieces[at] + pieces[at + 1][:2])
    ]
    for at in rng.sample(words, -(-len(words) // 40)):
        pieces[at] = rng.choice(post.pick(["相关", "目前", "进行", "其实"], ["notably", "stated", "several", "indeed"]))
    return post._replace(text="".join(pieces))


def repunctuated(post, rng):
    return post._replace(text=post.text.translate(rng.choice([_WIDE, _NARROW])).replace("\n", rng.choice("\n ")))


def _in_turn(*edits):
    def edit(post, rng):
        for one in edits:
            post = one(post, rng)
        return post

    return edit


EDITS = {
    "another headline": retitled,
    "header and footer": framed,
    "a greeting and a slogan": greeted,
    "words changed": reworded,
    "another headline, long boilerplate": _in_turn(retitled, buried),
    "another headline, paragraphs dropped": _in_turn(retitled, thinned),
    "another headline, cut short, footer": _in_turn(retitled, cut_short, framed),
    "another headline, paragraphs moved": _in_turn(retitled, reordered),
    "another headline, words changed": _in_turn(retitled, reworded),
    "another headline, punctuation and width": _in_turn(retitled, repunctuated),
    "all at once": _in_turn(retitled, thinned, reordered, reworded, framed, repunctuated),
}


def _opening(post, words):
    return post.text[: post.pick(2, 6) * words].rstrip()


def look_alikes(a, b, c):
    """Pairs of different articles that share much of their text, made from three unrelated ones in one language."""
    footer, pick = f"{a.pick(*FOOTER)}\n{a.pick(*LONG_FOOTER)}", a.pick
    half = len(c.text) // 2

    def report(day, price):
        line = pick(f"3月{day}日，金价报每克{price}元。", f"On {day} March gold closed at {price} dollars.")
        return Post(pick("今日金价", "Gold price today"), f"{line}\n{c.text}")

    def release(version, change):
        line = pick(f"{version} 版现已发布。", f"Version {version} is out.")
        return Post(pick("新版发布", "A new release"), f"{line}\n{c.text}\n{_opening(change, 10)}")

    def forecast(city):
        title = pick(f"{city}出行提示", f"Travel advice for {city}")
        return Post(title, pick(f"以下是{city}的情况。\n{c.text}", f"This is how things stand in {city}.\n{c.text}"))

    def edition(title, line):
        return Post(title, f"{c.text[:half]}\n{line}\n{c.text[half:]}")

    remark = pick(
        "这篇报道漏掉了最要紧的一点：谁来付钱。过去十年类似的计划出现过好几次，每次都停在预算这一关，这回也看不出有什么不同。",
        "The report misses the point that matters most, which is who pays. Plans like it have come up several times in "
        "ten years, and each one stalled at the budget. Nothing suggests that it will go differently now.",
    )
    return {
        "issues of a weekly": [
            Post(pick(f"海风周刊第 {n} 期", f"Harbour Weekly #{n}"), f"{c.text}\n{_opening(own, 30)}")
            for n, own in ((12, a), (13, b))
        ],
        "two releases": [release("2.4.0", a), release("2.4.1", b)],
        "a beta and its release": [
            edition(
                pick(f"青禾 3.0 {stage}发布", f"Oakmere 3.0 {stage}released"),
                pick(f"青禾 3.0 {stage}今天可以下载了。", f"Oakmere 3.0 {stage}can be downloaded today."),
            )
            for stage in ("", pick("测试版", "beta "))
        ],
        "opposite outcomes": [
            edition(
                c.title, pick(f"委员会最后{word}通过这项提案。", f"In the end the plan was {word}passed by the board.")
            )
            for word in ("", pick("没有", "not "))
        ],
        "a retraction": [c, Post(pick("撤稿：", "Retracted: ") + c.title, c.text)],
        "a daily report": [report(3, 612), report(4, 615)],
        "a template with one name": [forecast(city) for city in pick(("杭州", "成都"), ("Lisbon", "Oslo"))],
        "short articles under boilerplate": [Post(x.title, f"{_opening(x, 30)}\n{footer}") for x in (a, b)],
        "short articles under unknown boilerplate": [Post(x.title, f"{_opening(x, 30)}\n{c.text}") for x in (a, b)],
        "a consent page": [Post(x.title, pick(*CONSENT)) for x in (a, b)],
        "a roundup": [
            a,
            Post(pick("海风早报", "The morning roundup"), f"{a.text}\n{_opening(b, 60)}\n{_opening(c, 60)}"),
        ],
        "a commentary that quotes it all": [
            a,
            Post(pick("谁来付钱", "Who pays?"), "\n".join([remark, *(f"    {line}" for line in a.lines)])),
        ],
        "a commentary that quotes a half": [
            c,
            Post(pick("谁来付钱", "Who pays?"), f"{remark}\n{c.text[:half]}\n{b.text[: half // 2]}"),
        ],
        "parts of a series": [
            Post(f"{c.title}{part}", f"{c.text}\n{_opening(own, 100)}")
            for part, own in zip(pick(("（上）", "（下）"), (", part I", ", part II")), (a, b), strict=True)
        ],
    }


CONSENT = (
    "为了给您提供更好的服务，本站及合作伙伴会在设备上保存少量数据，用来统计访问量并展示个性化内容。\n"
    "继续浏览即表示同意我们的隐私政策。这些选择随时可以在设置中更改，更改不影响此前已经完成的处理。",
    "We and our partners store cookies on this device to measure audiences and to show personalised content.\n"
    "Choose Accept all to agree, or Reject all to go on without. These choices can be changed at any time in the "
    "settings, which does not undo what was done before.",
)
