"""A run's files. All are written from its rows, so any that are missing can be written again."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from signaldesk.core.db import Database, batches
from signaldesk.core.files import to_json, write_atomically
from signaldesk.core.home import Home
from signaldesk.reader.models import ArticleCandidateRecord
from signaldesk.reader.runs import layout, store, views
from signaldesk.reader.runs.models import Artifact, ArtifactList, Payload
from signaldesk.reader.sources.items import raw_entry

_BATCH = 100
_MOST_LISTED = 1000
_BRIEF_FIELDS = {
    "item_id",
    "rank",
    "title",
    "url",
    "summary",
    "highlights",
    "keywords",
    "topics",
    "category",
    "section_hint",
    "source_name",
    "published_at",
    "summarizer",
    "also_reported_by",
    "same_event_as",
}


def write_state(conn: Connection, home: Home, run_id: str) -> None:
    write_atomically(home.run_folder(run_id) / layout.STATE, to_json(views.status(home, store.get(conn, run_id))))


def settle(db: Database, home: Home, run_id: str) -> None:
    """Make the state and report files tell how the run ended. A killed process leaves that to whoever looks next."""
    with db.reading() as conn:
        run = store.get(conn, run_id)
        if run.status == "running":
            return
        write_atomically(home.run_folder(run_id) / layout.REPORT, to_json(views.report(conn, home, run)))
    write_atomically(home.run_folder(run_id) / layout.STATE, to_json(views.status(home, run)))


def shown_state(home: Home, run_id: str) -> bytes | None:
    try:
        return (home.run_folder(run_id) / layout.STATE).read_bytes()
    except FileNotFoundError:
        return None


def write_missing(db: Database, home: Home, run_id: str) -> None:
    """Every file that the rows can give and the folder lacks, bar those of `settle`."""
    folder = home.run_folder(run_id)
    present = set(_present(folder))
    with db.reading() as conn:
        run = store.get(conn, run_id)
        if run.stats is not None and layout.RAW not in present:
            write_atomically(folder / layout.RAW, _raw(conn, run_id))
        if run.payload_at is not None and not {layout.PAYLOAD, layout.BRIEF} <= present:
            _write_payload(conn, home, run, present)
        _write_extracted(conn, folder, run, present)
        if run.debug_artifacts:
            copies = views.copies(conn, run_id)
            for row in store.all_with_texts(conn, run_id):
                candidate = views.candidate(home, row, copies[row.item_id]) if row.rank else None
                for name, value in _debug_files(row, candidate):
                    if name not in present:
                        write_atomically(folder / name, to_json(value))


def listing(home: Home, run_id: str, after: int) -> ArtifactList:
    """The main files come first, since agents cut long results."""
    folder, end = home.run_folder(run_id), after + _MOST_LISTED
    names = sorted(_present(folder), key=lambda name: ("/item-" in name, name.rpartition("/")[0], len(name), name))
    paths = [folder / name for name in names[after:end]]
    return ArtifactList(
        artifacts=[Artifact(name=path.name, path=str(path), bytes=path.stat().st_size) for path in paths],
        total=len(names),
        truncated=end < len(names),
        next_cursor=str(end) if end < len(names) else None,
    )


def _present(folder: Path) -> list[str]:
    """Named as in `layout`. A `Path` for each would be most of the cost."""
    found: list[str] = []
    for parent, _, names in os.walk(folder):
        within = f"{Path(parent).relative_to(folder).as_posix()}/".removeprefix("./")
        found += (within + name for name in names if name.endswith(".json"))
    return found


def _write_extracted(conn: Connection, folder: Path, run: Any, present: set[str]) -> None:
    """A copy's file waits for the payload: until then it may take its story's place, and with that the full text."""
    c = store.run_items.c
    ready = store.positions(
        conn, run.id, c.extracted if run.payload_at is not None else c.extracted & store.IS_ORIGINAL
    )
    for batch in batches([at for at in ready if layout.extracted(at) not in present], _BATCH):
        for row in store.with_texts(conn, run.id, c.position.in_(batch), most=_BATCH):
            content = to_json({"item": store.item_of(row), "article": row.article})
            write_atomically(folder / layout.extracted(row.position), content)


def _write_payload(conn: Connection, home: Home, run: Any, present: set[str]) -> None:
    """And the brief. Thousands of candidates take far less memory as JSON than as models."""
    whole, brief = [], []
    for batch in views.best_first(conn, home, run.id):
        whole.append(_members(batch))
        if kept := [one.model_dump(include=_BRIEF_FIELDS) for one in batch if one.decision == "keep"]:
            brief.append(_members(kept))
    folder, head = home.run_folder(run.id), Payload(run_id=run.id, date=run.date, stats=run.stats, candidates=[])
    if layout.PAYLOAD not in present:
        write_atomically(folder / layout.PAYLOAD, _filled(head, whole), durable=True)
    if layout.BRIEF not in present:
        write_atomically(folder / layout.BRIEF, _filled(head.model_dump(exclude={"stats"}), brief))


def _members(values: Sequence[object]) -> bytes:
    """Indented as in a list within an object."""
    return to_json([values]).removeprefix(b"[\n  [").removesuffix(b"\n  ]\n]\n")


def _filled(head: object, members: list[bytes]) -> Iterator[bytes]:
    """The JSON of `head`, whose last field is an empty list, with these in that list."""
    opening, _, closing = to_json(head).rpartition(b"]")
    yield opening
    for number, part in enumerate(members):
        yield b"," + part if number else part
    yield (b"\n  ]" if members else b"]") + closing


def _debug_files(row: Any, candidate: Any) -> Iterator[tuple[str, object]]:
    name = partial(layout.item_file, position=row.position)
    yield name("items", kind="item"), store.item_of(row)
    if row.summarized and row.summarized["summary"]:
        yield name("summary", kind="summary"), row.summarized["summary"]
    if row.verdict:
        yield name("filter", kind="filter-decision"), row.verdict
    if candidate:
        record = ArticleCandidateRecord(
            **dict(candidate), item=store.item_of(row), article=row.article, filter_result=row.verdict
        )
        yield name("candidates", kind="article-candidate-record"), record
        yield name("candidates", kind="openclaw-candidate-input"), candidate


def _raw(conn: Connection, run_id: str) -> Iterator[bytes]:
    yield b'{"items": [\n'
    for number, row in enumerate(store.all_with_texts(conn, run_id)):
        yield (b"," if number else b"") + to_json(raw_entry(row.raw, row.content_html))
    yield b"]}\n"
