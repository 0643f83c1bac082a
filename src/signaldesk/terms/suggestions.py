"""From a bundle to suggestions, by fixed rules: the same bundle always gives the same ones."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field, model_validator

from signaldesk.core.markdown import escape
from signaldesk.core.settings import Language
from signaldesk.core.text import term_key
from signaldesk.terms.bundle import Bundle, Evidence, Leaning, Term, Window
from signaldesk.terms.configs import Policy
from signaldesk.terms.vocabulary import Vocabulary

# Words that say nothing of a subject. Being frequent is no sign of that: the user's main interest is frequent too.
_EMPTY_WORDS = re.compile(
    r"文章|本文|作者|内容|问题|方法|技术|工具|系统|介绍|分享|总结|实践|经验|教程|指南"
    r"|分析|资讯|新闻|更新|发布|其他|原文|阅读原文|article|author|blog|content|guide|introduction|misc"
    r"|news|other|overview|post|readmore|summary|technology|tips|tool|tools|tutorial|update"
    r"|[_\W]+|\d\d?|20\d\d年?"
)
_WORDS = {
    "interest": {
        "zh": "{count} 篇文章、{days} 天里出现，还不在你的兴趣里。",
        "en": "In {count} articles on {days} days, and not among your interests.",
    },
    "picked": {
        "zh": "你精选的 {picks} 篇文章里都有它，还不在你的兴趣里。",
        "en": "In {picks} articles that you picked, and not among your interests.",
    },
    "watch": {
        "zh": "{count} 篇文章里出现（此前 {previous_count} 篇），还不足以算作兴趣。",
        "en": "In {count} articles ({previous_count} before), too few yet for an interest.",
    },
    "stopword": {
        "zh": "{count} 篇文章里出现，但不指向任何主题。",
        "en": "In {count} articles, but it names no subject.",
    },
    "plural": {"zh": "只差单复数", "en": "Singular and plural"},
    "acronym": {"zh": "全称与首字母缩写", "en": "A name and its initials"},
    "gloss": {"zh": "带括号注释的同一个词", "en": "The same term with a gloss in brackets"},
    "punctuation": {"zh": "只差标点", "en": "They differ only in punctuation"},
    "title": {"zh": "关键词清理建议", "en": "Keyword suggestions"},
    "interest_keyword_suggestions": {"zh": "兴趣关键词", "en": "Interests"},
    "watch_terms": {"zh": "观察词", "en": "Terms to watch"},
    "alias_suggestions": {"zh": "别名", "en": "Aliases"},
    "stopword_suggestions": {"zh": "停用词", "en": "Stop words"},
    "nothing": {"zh": "（无）", "en": "(none)"},
}


class Suggestion(BaseModel):
    """A reviewer may add their own to the file, so little is required."""

    term: Annotated[str, Field(validation_alias=AliasChoices("term", "alias", "from"))]
    reason: str = ""
    evidence: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_term(cls, value: object) -> object:
        return {"term": value} if isinstance(value, str) else value


class AliasSuggestion(Suggestion):
    canonical: Annotated[str, Field(validation_alias=AliasChoices("canonical", "to"))]


class Suggestions(BaseModel):
    schema_version: str | int = "1"
    window: Window | dict[str, Any] = {}
    interest_keyword_suggestions: list[Suggestion] = []
    watch_terms: list[Suggestion] = []
    alias_suggestions: list[AliasSuggestion] = []
    stopword_suggestions: list[Suggestion] = []

    def lists(self) -> dict[str, list[Suggestion]]:
        return {name: value for name, value in self if isinstance(value, list)}


def suggest(bundle: Bundle, language: Language) -> Suggestions:
    policy, key_of = bundle.policy, bundle.vocabulary.key
    interests = bundle.interest_keywords + bundle.interest_topics
    picked = from_picks(bundle.leanings, interests + bundle.rejected, bundle.vocabulary, policy, language)
    # Being frequent does not recommend what the user keeps dismissing.
    dismissed = [
        one.term for one in bundle.leanings if one.strength < 0 and one.dismissals >= policy.interest_min_picks
    ]
    settled = set(map(key_of, [*interests, *dismissed, *bundle.rejected, *(one.term for one in picked)]))
    watched = set(map(key_of, bundle.watchlist))
    # On the first day nothing can have lasted two.
    least_days = min(policy.interest_min_days, bundle.window.days_with_data)
    found = Suggestions(
        window=bundle.window, interest_keyword_suggestions=picked, alias_suggestions=_aliases(bundle, language)
    )
    merged = {term_key(alias.term) for alias in found.alias_suggestions}
    for term in bundle.terms:
        key = key_of(term.term)
        if key in settled or key in merged:
            continue
        if key not in watched and _EMPTY_WORDS.fullmatch(key):
            if term.count >= policy.stopword_min_articles:
                found.stopword_suggestions.append(_because("stopword", term, language))
        elif term.count >= policy.interest_min_articles and term.days >= least_days:
            found.interest_keyword_suggestions.append(_because("interest", term, language))
        elif term.count >= policy.watch_min_articles and key not in watched:
            found.watch_terms.append(_because("watch", term, language))
    for listed in found.lists().values():
        del listed[policy.max_suggestions :]
    return found


def from_picks(
    leanings: Iterable[Leaning], interests: Iterable[str], vocabulary: Vocabulary, policy: Policy, language: Language
) -> list[Suggestion]:
    followed = set(map(vocabulary.key, interests))
    return [
        Suggestion(
            term=one.term,
            reason=_WORDS["picked"][language].format(picks=one.picks),
            evidence=one.model_dump(exclude={"term"}),
        )
        for one in leanings
        if one.strength > 0 and one.picks >= policy.interest_min_picks
        if (key := vocabulary.key(one.term)) not in followed and not _EMPTY_WORDS.fullmatch(key)
    ][: policy.max_suggestions]


def _because(kind: str, term: Term, language: Language) -> Suggestion:
    evidence = term.model_dump(mode="json", include=set(Evidence.model_fields))
    return Suggestion(term=term.term, reason=_WORDS[kind][language].format(**evidence), evidence=evidence)


def _aliases(bundle: Bundle, language: Language) -> list[AliasSuggestion]:
    """The rarer becomes an alias of the commoner. No term takes part on both sides, so no chain can form."""
    found: dict[str, AliasSuggestion] = {}
    names: set[str] = set()
    rejected = set(map(term_key, bundle.rejected))
    for term in sorted(bundle.terms, key=lambda term: (-term.count, len(term.term), term.term)):
        for other in (other for other in term.lookalikes if term_key(other.term) not in rejected):
            if term.term not in found and other.term not in found and other.term not in names:
                names.add(term.term)
                found[other.term] = AliasSuggestion(
                    term=other.term,
                    canonical=term.term,
                    reason=_WORDS[other.why][language],
                    evidence={"count": other.count, "canonical_count": term.count, "likeness": other.why},
                )
    return list(found.values())


def as_markdown(suggestions: Suggestions, window: Window, language: Language) -> str:
    blocks = [f"# {_WORDS['title'][language]} {window.first_day} – {window.last_day}"]
    for name, listed in suggestions.lists().items():
        lines = []
        for entry in listed:
            target = f" → {escape(entry.canonical)}" if isinstance(entry, AliasSuggestion) else ""
            lines.append(f"- {escape(entry.term)}{target}: {escape(entry.reason)}")
            lines += (f"  - {escape(title)}" for title in entry.evidence.get("examples", ()))
        blocks += [f"## {_WORDS[name][language]}", "\n".join(lines) or _WORDS["nothing"][language]]
    return "\n\n".join(blocks) + "\n"
