"""Telling an article from a teaser, a paywall or a block page, in Chinese and English.

Lengths are in words, so that one threshold serves both. Each phrase counts only in a short
text or at a text's end: an article about captchas is not a captcha.
"""

import re

from signaldesk.core.text import CJK, fold, word_count

_TRIVIAL = 5  # "Comments", "原文链接"
_FLASH = 8
_LOW = 15
_SHORT_POST = 40
_TEASER = 100
_NOTICE = 200
_EXCERPT = 500

_FULL_STOP = re.compile(r"""[。！？.!?][”’"」）)]?$""", re.M)
_READ_MORE = re.compile(
    r"(?:read (?:more|the (?:full|rest|whole))|continue reading|keep reading|view (?:the )?full"
    r"|[阅閱][读讀](?:全文|更多)|查看全文|[继繼][续續][阅閱][读讀]|展开全文)[^\n]{0,100}$",
    re.I,
)
# Whole articles end in these too.
_TRAILING = re.compile(
    r"(?:read (?:on|the original)|full (?:story|article)|appeared first on|[阅閱][读讀]原文|查看(?:原文|详情|更多)"
    r"|点击(?:查看|阅读))[^\n]{0,100}$|(?:…|\.\.\.)\s*(?:more|更多|全文|详细)?\W{0,4}$",
    re.I,
)
_PAYWALL = re.compile(
    r"(?:subscribe|(?:sign|log) ?(?:in|up)|become a (?:member|subscriber)|upgrade)\b[^.\n]{0,50}\bto "
    r"(?:(?:continue|keep) reading|continue\W*$|unlock|read (?:the|this|on|more))|to (?:continue|keep) reading,"
    r"|(?:post|article|story|content) is (?:only |exclusively )?(?:available |reserved )?(?:only )?(?:for|to) "
    r"(?:\w+ ){0,2}(?:subscribers|members)|(?:subscriber|member)s?[- ]only (?:post|article|story|content)"
    r"|already a (?:paid )?subscriber|reached your (?:free |monthly |article ){1,3}limit"
    r"|(?:付费|订阅|登录|购买|会员)[^。\n]{0,10}(?:继续阅读|(?:阅读|查看|解锁)(?:全文|全部|完整|剩余))"
    r"|(?:本文|以下|此文|该文|本篇)[^。\n]{0,6}(?:付费|会员专[享属])|仅[限对供](?:付费|订阅)?(?:会员|读者|订阅用户)"
    r"|解锁(?:全文|剩余)|试读已?结束",
    re.I | re.M,
)
_BLOCK = re.compile(
    r"just a moment\s*(?:\.\.\.|…)|attention required!|checking (?:your browser|if the site connection)|ray id"
    r"|verify(?:ing)? (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)|are you a (?:robot|human)"
    r"|(?:please|need to) (?:enable|turn on) (?:javascript|js|cookies)|enable javascript (?:and cookies )?to"
    r"|javascript is (?:disabled|required|not available)|unusual (?:traffic|activity) from|you have been blocked"
    r"|complete the (?:security check|captcha)|press (?:&|and) hold|have permission to access"
    r"|making sure you're not a bot|performing security verification|uses a security service"
    r"|pardon our interruption|before you continue|review the security of your connection"
    r"|^[^\w\n]{0,9}(?:access denied|403 forbidden|404 not found|page not found|too many requests|request blocked)"
    r"|当前环境异常|完成验证后|^(?:百度)?(?:安全|人机)验证$|请先?(?:完成|进行|通过).{0,6}验证|请输入验证码"
    r"|[拖滑]动.{0,4}滑块|(?:访问|请求|操作)(?:过于|太)频繁|访问被(?:拒绝|拦截|阻断)|(?:网络|访问|请求)环境存在异常"
    r"|是否是真人|正在(?:进行安全检测|检查您的浏览器)|请(?:启用|开启) ?javascript|请在微信客户端打开|页面不存在"
    r"|内容已被发布者删除|此内容因违规无法查看|[账帐]号已被屏蔽|公众号已迁移",
    re.I | re.M,
)
_TERM = re.compile(f"(?=([{CJK}]{{2}}))|([a-z0-9]{{4,}})")


def is_trivial(text: str) -> bool:
    return word_count(text, _LOW) < _TRIVIAL


def is_low(text: str, *, is_post: bool = False) -> bool:
    """One sentence can be all of a news flash or a microblog post."""
    return word_count(text, _TEASER) < (_FLASH if is_post else _LOW)


def trails_off(text: str) -> bool:
    """It says itself that there is more."""
    end = text[-160:]
    return bool(_READ_MORE.search(end) or (_TRAILING.search(end) and word_count(text) < _EXCERPT))


def may_be_teaser(text: str) -> bool:
    words = word_count(text, _EXCERPT)
    if trails_off(text):
        return True
    if words >= _TEASER:  # one paragraph that stops mid-sentence was cut to a length
        return words < 1.5 * _NOTICE and "\n" not in text and not _FULL_STOP.search(text)
    return words < _SHORT_POST or len(_FULL_STOP.findall(text)) < 3


def is_paywall(text: str) -> bool:
    return _PAYWALL.search(text[-300:]) is not None


def hides_the_rest(body: str, whole_page: str, declared: bool) -> bool:
    """A short body on a page that asks for money, though not within the body itself."""
    end = whole_page.find(last_line := body.rpartition("\n")[2][-30:])
    after = whole_page[end + len(last_line) :][:300] if end >= 0 else ""
    # Metered sites declare a paywall on pages that they serve whole, so that alone counts for less.
    asks = _PAYWALL.search(after) or re.search("(?im)^member-only story$", whole_page)
    return word_count(body) < (_EXCERPT if asks else _NOTICE if declared else 0)


def is_relayed_block_page(text: str, title: str) -> bool:
    """For a feed's own text, where bridges pass on what they were shown. Erasing it takes strong evidence."""
    phrases = _block_phrases(text)
    opens_with_one = bool(phrases) and phrases[0].start() < 8 and word_count(text) < _SHORT_POST
    return (len(phrases) > 1 or opens_with_one) and not _names(text, title)


def is_block_page(page_title: str, text: str, title: str) -> bool:
    """A page that carries the entry's title is the article, whatever it quotes."""
    return bool(_block_phrases(f"{page_title}\n{text}")) and not _names(page_title, title)


def is_unrelated(body: str, whole_page: str, title: str, teaser: str) -> bool:
    """A short page with neither the entry's title nor its teaser is a login wall, or a notice in words we lack."""
    if word_count(body, _NOTICE) >= 1.2 * _TEASER or len(_terms(f"{title} {teaser}")) < 5:
        return False
    page = whole_page[:50_000]
    return not (fold(title) in fold(page) or _names(page, title) or _names(body, teaser))


def _block_phrases(text: str) -> list[re.Match[str]]:
    return list(_BLOCK.finditer(text[:4000])) if word_count(text, _NOTICE * 2) < _NOTICE else []


def _names(text: str, title: str) -> bool:
    """Whether `text` has most of the title's words. A title that is itself a block page's names nothing."""
    wanted = _terms(_BLOCK.sub(" ", title))
    return len(wanted & _terms(text)) > max(1, len(wanted) / 2)


def _terms(text: str) -> set[str]:
    return {pair or word for pair, word in _TERM.findall(fold(text))}
