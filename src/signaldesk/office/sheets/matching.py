"""Which record a row stands for, and which tasks it waits for."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any

from signaldesk.core.errors import InputError, suggest
from signaldesk.core.text import fold, split_terms
from signaldesk.office.sheets.tables import Findings, Row

Stored = dict[str, Any]


def _same(values: Stored, record: Stored, name: str) -> bool:
    return name not in values or fold(values[name] or "") == fold(record[name] or "")


def _label(text: str | None) -> str:
    return fold(text or "").removeprefix("#")


def _by_title(records: Sequence[Stored]) -> defaultdict[str, list[Stored]]:
    titled = defaultdict(list)
    for record in records:
        titled[fold(record["title"])].append(record)
    return titled


def by_id(rows: Sequence[Row], tasks: Sequence[Stored]) -> dict[Row, Stored] | None:
    """None if the sheet has a numbering of its own: its 1, 2, 3 must not overwrite our first three tasks."""
    stored = {str(task["id"]): task for task in tasks}
    places = {(fold(task["project"] or ""), fold(task["title"])) for task in tasks}
    found, exact, renamed, others = {}, 0, 0, 0
    for row in rows:
        if not (label := _label(row.values.get("id"))):
            continue
        task = stored.pop(label, None)
        title, project = (bool(task and _same(row.values, task, name)) for name in ("title", "project"))
        if not (title and project) and (fold(row.values.get("project") or ""), fold(row.values["title"])) in places:
            return None
        if task and (title or project):
            found[row] = task
        exact += title and project
        renamed += bool(task) and not title
        others += bool(task) and not (title and project)
    return found if found and (not renamed or others <= max(exact, 1)) else None


def by_title(rows: Sequence[Row], records: Sequence[Stored], findings: Findings) -> dict[Row, Stored]:
    """Records of one project may share a title. Rows then take them in order."""
    waiting: defaultdict[str, dict[str, deque[Stored]]] = defaultdict(lambda: defaultdict(deque))
    for record in records:
        waiting[fold(record["title"])][fold(record["project"] or "")].append(record)
    found = {}
    for row in rows:
        projects = waiting[fold(row.values["title"])]
        if "project" not in row.values and len(projects) > 1:
            findings.fault(row, "title", f"several projects have '{row.values['title']}'. Add a column for the project")
        project = fold(row.values["project"] or "") if "project" in row.values else next(iter(projects), "")
        if queue := projects.get(project):
            found[row] = queue.popleft()
    return found


class Dependencies:
    """Finds what a cell names among all tasks, as the import will leave them."""

    def __init__(self, tasks: Sequence[Stored]) -> None:
        self._titled = _by_title(tasks)
        self._stored = {str(task["id"]): [task] for task in tasks if task.get("id")}
        self._numbered: dict[str, list[Stored]] = {}

    def enter(self, sheet: dict[Row, Stored], has_our_ids: bool) -> None:
        """Numbers now mean the rows of this sheet, and our ids only if it has no numbering of its own."""
        name = "id" if any(row.values.get("id") for row in sheet) else "number"
        own = defaultdict(list)
        for row, task in sheet.items():
            if label := _label(row.values.get(name)):
                own[label].append(task)
        self._numbered = (self._stored if has_our_ids or not own else {}) | own

    def of(self, task: Stored, text: str) -> list[Stored]:
        names = [text] if fold(text) in self._titled and not re.fullmatch(r"[\d\W]+", text) else split_terms(text)
        names = [part for name in names for part in (name.split() if re.fullmatch(r"[#\d ]+", name) else [name])]
        return list({id(found): found for found in (self._one(task, name) for name in names)}.values())

    def _one(self, task: Stored, name: str) -> Stored:
        titled = self._titled.get(fold(name), [])
        near = [other for other in titled if fold(other.get("project") or "") == fold(task.get("project") or "")]
        found = self._numbered.get(_label(name)) or near or titled
        if len(found) > 1:
            raise InputError(
                f"depends_on: '{name}' could be any of {len(found)} tasks. Give a number that only one has."
            )
        if not found:
            titles = (tasks[0]["title"] for tasks in self._titled.values())
            advice = "" if _label(name).isdigit() else suggest(name, titles)
            raise InputError(f"depends_on: there is no task '{name}'. {advice}".strip())
        return found[0]
