"""Skills under the names that teams give them, and the words of a request that call for each."""

import re
from functools import lru_cache

from signaldesk.core.text import term_key
from signaldesk.office.language.cues import whole_words

# For each: its other names, and what a request says when it needs it.
_SKILLS = {
    "product": ("产品|需求|策划|pm|product|analyst", ""),
    "design": (
        "设计|视觉|交互|美术|ui|ux|design(er)?",
        "页|官网|网站|门户|小程序|商城|改版|看板|界面|app|page|site|redesign|dashboard",
    ),
    "frontend": (
        "前端|front-? ?end|fe|web|react|vue|h5",
        "页|官网|网站|门户|小程序|商城|改版|看板|界面|后台|page|site|redesign|dashboard|portal",
    ),
    "mobile": ("移动端?|客户端|安卓|ios|android|mobile|flutter", "app"),
    "backend": (
        "后端|服务端|back-? ?end|be|server|java|python|go(lang)?|php|node(js)?",
        "接口|服务|系统|支付|商城|登录|自动化|后台|迁移|功能|api|sso",
    ),
    "data": ("数据(?!库)|算法|数仓|data|bi|ml|ai", "报表|看板|推荐|分析|模型|analytics|dashboard|report"),
    "test": ("测试|质量|qa|test(ing|er)?", ""),
    "ops": ("运维|部署|sre|devops|ops|dba|infra\\w*", "迁移|扩容|监控|机房|migration"),
}
_ANY_CODE = re.compile(r"全栈|full ?-?stack|^(?:开发|研发|dev|developer|engineer(?:ing)?)$", re.I)


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(whole_words(pattern), re.I)


_NAMES = {skill: _words(names) for skill, (names, _) in _SKILLS.items()}
_CALLS = {skill: _words(calls) for skill, (_, calls) in _SKILLS.items() if calls}


@lru_cache(maxsize=4096)
def families(skill: str) -> frozenset[str]:
    known = {family for family, names in _NAMES.items() if names.search(skill)}
    return frozenset(known | ({"frontend", "backend"} if _ANY_CODE.search(skill) else set()))


def covers(skills: list[str], needed: str) -> bool:
    """React covers 前端."""
    return any(term_key(skill) == term_key(needed) or families(skill) & families(needed) for skill in skills)


def named_in(text: str) -> list[str]:
    text = re.sub(r"(?i)\b(?:be|go)\b", " ", text).replace("前后端", "前端 后端")
    return [family for family, names in _NAMES.items() if names.search(text)]


def called_for(text: str) -> list[str]:
    return [family for family, calls in _CALLS.items() if calls.search(text)]
