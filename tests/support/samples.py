"""Small feeds and articles, made to order."""

from xml.sax.saxutils import escape

_PARAGRAPHS = (
    "任务中途失败以后，最省心的办法是从头再跑一遍，而这要求每一步重复执行都不改变结果。",
    "我们给每条记录一个固定的编号，写入之前先查编号，全部落盘以后才通知上游，因此崩溃不会留下半条记录。",
    "A retry is safe only when the step that it repeats can tell that it has already run, so each write has a key.",
)
TEASER = "<p>任务中途失败以后，最省心的办法是从头再跑一遍，这篇文章讲清楚其中的条件……</p>"


def article_html(name):
    return "".join(f"<p>{paragraph} ({name}, {n})</p>" for n, paragraph in enumerate(_PARAGRAPHS * 2))


def page(name, body=None):
    body = article_html(name) if body is None else body
    return (
        f"<!doctype html><html><head><meta charset=utf-8><title>{name}</title></head><body>"
        f"<nav><a href='/'>Home</a></nav><article><h1>{name}</h1>{body}</article>"
        f"<footer>Footer text</footer></body></html>"
    )


def entry(title, **fields):
    """An RSS item; a field given as None is left out."""
    defaults = {
        "title": title,
        "link": f"https://site.invalid/{title}",
        "guid": f"id-{title}",
        "description": article_html(title),
    }
    parts = (f"<{name}>{escape(value)}</{name}>" for name, value in (defaults | fields).items() if value is not None)
    return f"<item>{''.join(parts)}</item>"


def rss(*entries, title="A feed", encoding="utf-8"):
    items = "".join(text if text.startswith("<") else entry(text) for text in entries)
    head = f'<?xml version="1.0" encoding="{encoding}"?><rss version="2.0"><channel><title>{title}</title>'
    return f"{head}<link>https://site.invalid/</link>{items}</channel></rss>"


def extracted(item_id, title=None, text=None, **flags):
    head = {"title": f"Title {item_id}" if title is None else title, "url": f"https://site.invalid/{item_id}"}
    text = "\n\n".join([*_PARAGRAPHS, item_id]) if text is None else text
    return {"item": {"item_id": item_id, **head}, "article": {**head, "text": text, "quality_flags": flags}}


def rule(rule_id, decision, *conditions, priority=0, **extra):
    """Conditions are (field, op, value)."""
    return {
        "rule_id": rule_id,
        "conditions_all": [dict(zip(("field", "op", "value"), condition, strict=False)) for condition in conditions],
        "action": {"decision": decision, "priority": priority},
        **extra,
    }
