"""Telling an article from a teaser, a paywall or a block page, in Chinese and English.

Lengths are in words, so that one threshold serves both. Each phrase counts only in a short
text or at a text's end: an article about captchas is not a captcha.
"""

import re

from signaldesk.core.text import CJK, fold, word_count

_TRIVIAL = 5  # "Comments", "原文链接"
_LOW = 15
_SHORT_POST = 40
_TEASER = 100
_NOTICE = 200
_EXCERPT = 500

_READ_MORE = re.compile(
    r"(?:read (?:more|on|the (?:full|rest|whole|original))|continue reading|keep reading|view (?:the )?full"
    r"|full (?:story|article)|appeared first on|[阅閱][读讀](?:全文|原文|更多)|查看(?:全文|原文|详情|更多)"
    r"|[继繼][续續][阅閱][读讀]|展开全文|点击(?:查看|阅读))[^\n]{0,100}$"
    r"|(?:…|\.\.\.)\s*(?:more|更多|全文|详细)?\W{0,4}$",
    re.I,
)
_PAYWALL = re.compile(
    r"subscribe (?:now |today )?to (?:continue|keep|read|unlock)"
    r"|(?:sign|log) ?in to (?:continue reading|read|keep reading)"
    r"|(?:for|to) (?:our )?(?:paid|paying|premium) (?:subscribers|members)|(?:subscribers?|members?)[- ]only"
    r"|(?:only|exclusively) (?:available )?(?:for|to) (?:subscribers|members)|already a (?:paid )?subscriber"
    r"|become a (?:member|subscriber) to|reached your (?:free |monthly |article )+limit"
    r"|to (?:continue|keep) reading,"
    r"|(?:付费|订阅|登录|购买|开通会员|成为会员)后?(?:即可|才能|可以?|以|，){0,3}(?:继续)?(?:阅读|查看|解锁)"
    r"|会员(?:专享|专属)(?:内容|文章)|仅[限对供](?:付费|订阅)?(?:会员|用户|读者)|付费(?:内容|文章)"
    r"|解锁(?:全文|剩余)|试读(?:已)?结束",
    re.I,
)
_BLOCK = re.compile(
    r"just a moment\s*(?:\.\.\.|…)|attention required!|checking (?:your browser|if the site connection)"
    r"|cloudflare ray id"
    r"|verify(?:ing)? (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)|are you a (?:robot|human)"
    r"|(?:please|need to) (?:enable|turn on) (?:javascript|js|cookies)|enable javascript (?:and cookies )?to"
    r"|javascript is (?:disabled|required|not available)|unusual (?:traffic|activity) from|you have been blocked"
    r"|complete the (?:security check|captcha)|press (?:&|and) hold|have permission to access"
    r"|making sure you're not a bot"
    r"|^[^\w\n]{0,9}(?:access denied|403 forbidden|404 not found|page not found|too many requests|request blocked)"
    r"|当前环境异常|完成验证后|^[^\w\n]{0,9}(?:百度)?(?:安全|人机)验证[^\w\n]{0,9}$|请(?:先)?(?:完成|进行|通过).{0,6}验证|请输入验证码"
    r"|[拖滑]动.{0,4}滑块|(?:访问|请求|操作)(?:过于|太)频繁|访问被(?:拒绝|拦截|阻断)"
    r"|(?:网络|访问|请求)环境存在异常"
    r"|请(?:启用|开启) ?javascript|请在微信客户端打开|内容已被发布者删除"
    r"|此内容因违规无法查看|页面不存在",
    re.I | re.M,
)
_TERM = re.compile(f"(?=([{CJK}]{{2}}))|([a-z0-9]{{4,}})")


def is_trivial(text: str) -> bool:
    return word_count(text, _LOW) < _TRIVIAL


def is_low(text: str) -> bool:
    return word_count(text, _TEASER) < _LOW


def trails_off(text: str) -> bool:
    """It says itself that there is more. Full texts end in 阅读原文 too, hence the bound."""
    return _READ_MORE.search(text[-160:]) is not None and word_count(text) < _EXCERPT


def may_be_teaser(text: str) -> bool:
    words = word_count(text, _TEASER * 2)
    is_post = words >= _SHORT_POST and text.count("\n\n") >= 2 and text.count("://") < 2
    return (words < _TEASER and not is_post) or trails_off(text)


def is_paywall(text: str) -> bool:
    return _PAYWALL.search(text[-300:]) is not None and word_count(text) < 2 * _EXCERPT


def hides_the_rest(body: str, whole_page: str, declared: bool) -> bool:
    """A short body on a page that asks for money, though not within the body itself."""
    end = whole_page.find(last_line := body.rpartition("\n")[2][-30:])
    after = whole_page[end + len(last_line) :][:300] if end >= 0 else ""
    # Metered sites declare a paywall on pages that they serve whole, so that alone counts for less.
    return word_count(body) < (_EXCERPT if _PAYWALL.search(after) else _NOTICE if declared else 0)


def is_block_page(text: str) -> bool:
    return word_count(text, _NOTICE * 2) < _NOTICE and _BLOCK.search(text[:4000]) is not None


def is_about(text: str, title: str) -> bool:
    """A real post about block pages uses its title's words. The pages themselves seldom do."""
    wanted = _terms(title)
    return not _BLOCK.match(title) and len(wanted & _terms(text)) > max(1, 0.4 * len(wanted))


def is_unrelated(text: str, expected: str) -> bool:
    """A short page that shares no word with the entry is a notice in words we do not know."""
    if word_count(text, _NOTICE) >= _TEASER:
        return False
    wanted = _terms(expected)
    return len(wanted) >= 5 and wanted.isdisjoint(_terms(text))


def _terms(text: str) -> set[str]:
    return {pair or word for pair, word in _TERM.findall(fold(text))}
