"""Rules and interests: as they are, and in an editor that tries a change before it is saved."""

import re
from collections import Counter
from contextlib import suppress
from typing import get_args

from fastapi import APIRouter, Response

from signaldesk.core.errors import InputError
from signaldesk.reader.filtering import field_names
from signaldesk.reader.models import SECTIONS
from signaldesk.reader.rule_editing import Draft, EditedMeanwhile, Editor, NotPreviewed, Preview
from signaldesk.rules import engine
from signaldesk.rules.models import Operator
from signaldesk.web.console.held import Held
from signaldesk.web.console.visit import PageNumber, Undo, Visit, Visiting, paging

routes = APIRouter(prefix="/ui/rules")

_LISTS = ("interest_topics", "interest_keywords", "source_tags")
_DAYS = (7, 30, 90)
# The latest previews, so that turning their pages replays nothing. A save needs none of them.
_previews = Held[tuple[Draft, Preview, int]]()


@routes.get("")
def show(visit: Visiting) -> Response:
    editor = Editor(visit.app.db, visit.app.home, visit.language)  # the default rules speak the visitor's
    try:
        checked = editor.check(editor.saved())
    except InputError as error:
        return visit.render("rules.html", fault=visit.cause(str(error)), edit=editor.last_edit())
    return visit.render(
        "rules.html",
        fault="",
        edit=editor.last_edit(),
        rules=engine.in_order(checked.rules) + [rule for rule in checked.rules if not rule.enabled],
        interests={name: getattr(checked.context, name) for name in _LISTS},
        are_defaults=not visit.app.home.rules.exists(),
        sections=SECTIONS,
    )


@routes.get("/edit")
def edit(visit: Visiting, tried: str = "", page: PageNumber = 1) -> Response:
    editor, refusal = _editor(visit), visit.refusal
    draft, preview, days = _previews.get(tried) or (editor.saved(), None, _DAYS[0])
    if refusal and "rules" in refusal.form.fields:
        typed = {name: refusal.form.fields.get(name, [""])[-1] for name in Draft.model_fields}
        draft, preview = Draft(**typed), None
    lists = None  # a context that cannot be read is edited as text
    with suppress(InputError):
        lists = editor.interests(draft.context).model_dump(include=set(_LISTS))
    changes = preview.replay.changes if preview else []
    faulty = re.findall(r"filter_rules\.json(?:, line| 第) (\d+)", refusal.message if refusal else "")
    return visit.render(
        "edit.html",
        draft=draft,
        lists=lists,
        preview=preview,
        is_lost=bool(tried and not preview and not refusal),
        days=days,
        spans=_DAYS,
        faulty=sorted(set(map(int, faulty))),
        moves=Counter((change.before.decision, change.after.decision) for change in changes).most_common(),
        changes=changes[paging(page).span],
        page=page,
        fields=field_names(),
        operators=get_args(Operator),
    )


@routes.post("/edit")
def submit(visit: Visiting) -> Response:
    editor, form = _editor(visit), visit.form
    rules = editor.default_rules() if form["do"] == "defaults" else form.fields.get("rules", [""])[-1]
    lists = {name: form[name] for name in _LISTS if name in form.fields}
    draft = editor.draft(form["base"], rules, form.fields.get("context", [""])[-1], lists)
    days = next((span for span in _DAYS if str(span) == form["days"]), _DAYS[0])
    try:
        if form["do"] == "save":
            with suppress(NotPreviewed):
                return _saved(visit, editor.save(draft, form["seal"], "operator"))
        preview = editor.preview(draft, days)
    except EditedMeanwhile:
        raise InputError(visit.t("edited_meanwhile")) from None
    tried = _previews.add((draft, preview, days))
    said = visit.t("changed_since_preview") if form["do"] == "save" else ""
    return visit.done(said, f"/ui/rules/edit?tried={tried}", tone="warn")


@routes.post("/undo")
def undo(visit: Visiting) -> Response:
    _editor(visit).undo(visit.form["revision"], "operator")
    return visit.done(visit.t("undone"), "/ui/rules")


def _saved(visit: Visit, revision: str | None) -> Response:
    if revision is None:
        return visit.done(visit.t("nothing_to_save"), "/ui/rules", tone="info")
    return visit.done(visit.t("saved"), "/ui/rules", undo=Undo("/ui/rules/undo", {"revision": revision}))


def _editor(visit: Visit) -> Editor:
    return Editor(visit.app.db, visit.app.home, visit.settings.signaldesk_language)
