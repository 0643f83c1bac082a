"""Items and articles that come back to us, in a file or from an agent, perhaps with fields left out."""

from collections.abc import Sequence
from datetime import UTC
from pathlib import Path
from typing import Any

from signaldesk.core.errors import InputError, validated
from signaldesk.core.files import read_json
from signaldesk.core.text import fingerprint, one_line, printable, split_terms
from signaldesk.reader.models import Article, Extracted, Item
from signaldesk.reader.sources.dates import parse_date

_MOST_LISTED = 100


def _given(data: object, name: str) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise InputError(f"{name}: expected an object")
    return {
        key: printable(value) if isinstance(value, str) else value for key, value in data.items() if value is not None
    }


def as_item(data: object, *, title: object = "", url: object = "") -> Item:
    fields = {"title": title, "url": url} | _given(data, "item")
    fields["item_id"] = str(
        fields.get("item_id") or fingerprint(fields["url"], fields["title"], fields.get("content_html"))
    )
    if isinstance(when := fields.get("published_at"), str):
        fields["published_at"] = parse_date(when, UTC) or when.strip() or None
    return validated(Item, fields, "item")


def as_extractable(data: object) -> Item:
    if not (item := as_item(data)).url and not item.content_html:
        raise InputError("item: it needs a url or content_html.")
    return item


def as_extracted(data: object) -> Extracted:
    """From `{item, article}`, from `{article}`, or from a bare article."""
    whole = _given(data, "the extracted article")
    article = _given(whole.get("article", {} if "item" in whole else whole), "article")
    item = as_item(whole.get("item", {}), title=article.get("title", ""), url=article.get("url", ""))
    return Extracted(item=item, article=validated(Article, {"title": item.title, "url": item.url} | article, "article"))


def as_facts(item: object, article: object) -> tuple[Item | None, Article | None]:
    """For rules, to which what was not given is absent. They may need no more of an article than its flags."""
    entry = None
    if isinstance(article, dict):
        entry = as_extracted(article if "article" in article else {"text": ""} | article)
        item = item or article.get("item")
    return None if item is None else as_item(item), entry.article if entry else None


def read(path: Path) -> list[Extracted]:
    """A file of one article, or a batch."""
    data = read_json(path)
    entries = data.get("results", [data]) if isinstance(data, dict) else None
    if not entries or not isinstance(entries, list):
        raise InputError(f"{path} holds no article. Expected {{item, article}} or {{results: [{{item, article}}]}}.")
    found = []
    for number, entry in enumerate(entries, 1):
        try:
            found.append(as_extracted(entry))
        except InputError as error:
            raise InputError(f"{path}{f', result {number}' if 'results' in data else ''}: {error}") from None
    return found


def select(path: Path, ids: Sequence[str], option: str = "--ids") -> tuple[list[Extracted], list[str]]:
    """The file's articles with these ids, and the ids that it lacks. With no ids, its only article."""
    entries = read(path)
    by_id = {entry.item.item_id: entry for entry in entries}
    ids = [part for given in ids for part in ([given] if given in by_id else split_terms(given))]
    if twice := [
        entry.item.item_id for entry in entries if entry.item.item_id in ids and entry != by_id[entry.item.item_id]
    ]:
        raise InputError(f"{path} holds two articles with the id {twice[0]}.")
    wanted = list(dict.fromkeys(ids)) or (list(by_id) if len(entries) == 1 else [])
    if chosen := [by_id[item_id] for item_id in wanted if item_id in by_id]:
        return chosen, [item_id for item_id in wanted if item_id not in by_id]
    listed = [f"{item_id} ({one_line(entry.item.title, 30)})" for item_id, entry in list(by_id.items())[:_MOST_LISTED]]
    more = f", and {len(by_id) - _MOST_LISTED} more" if len(by_id) > _MOST_LISTED else ""
    problem = (
        f"has none of the ids {one_line(', '.join(wanted), 200)}"
        if wanted
        else f"holds several articles; choose with {option}"
    )
    raise InputError(f"{path} {problem}. Its ids are: {', '.join(listed)}{more}.")
