"""`step …`"""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.options import (
    Context,
    Day,
    IncludeRead,
    Limit,
    MaxRetries,
    Output,
    OutputDir,
    Prompt,
    Rules,
    Timeout,
)
from signaldesk.cli.shell import AsJson, group, open_app, show

if TYPE_CHECKING:
    from pydantic import BaseModel

    from signaldesk.app import App

commands = group("One stage at a time. Each step's output file is the next one's input.")
MarkRead = Annotated[bool, typer.Option("--mark-read", help="Consume the items, once the files are written.")]
Extracted = Annotated[str, typer.Option(metavar="FILE", help="An extracted file: one article, or a batch.")]
ItemId = Annotated[str | None, typer.Option("--id", metavar="ITEM_ID", help="Which article of a batch.")]
SummaryFile = Annotated[str, typer.Option("--summary", metavar="FILE", help="From `step summarize`.")]
FilterFile = Annotated[str, typer.Option("--filter", metavar="FILE", help="From `step filter`.")]


@commands.command()
def pull(
    limit: Limit = 100,
    mark_read: MarkRead = False,
    include_read: IncludeRead = False,
    timeout: Timeout = 60,
    as_json: AsJson = False,
) -> None:
    """Fetch unread items."""
    options = {"limit": limit, "mark_read": mark_read, "include_read": include_read, "timeout_seconds": timeout}
    _pull(options, as_json, and_extract=False)


@commands.command()
def extract(
    limit: Limit = 100,
    mark_read: Annotated[bool, typer.Option("--mark-read", help="Consume the items whose text was got.")] = False,
    include_read: IncludeRead = False,
    items: Annotated[str | None, typer.Option(metavar="FILE", help="From `step pull`, instead of fetching.")] = None,
    timeout: Timeout = 60,
    as_json: AsJson = False,
) -> None:
    """Fetch unread items and extract their text."""
    options = {"limit": limit, "mark_read": mark_read, "include_read": include_read, "timeout_seconds": timeout}
    _pull(options, as_json, and_extract=True, items=items)


def _pull(options: object, as_json: bool, *, and_extract: bool, items: str | None = None) -> None:
    with open_app(as_json) as app:
        import asyncio

        from signaldesk.core.errors import validated
        from signaldesk.reader.runs.models import RunOptions
        from signaldesk.reader.steps.pull import Puller

        puller = Puller(app.db, app.home, app.settings(), validated(RunOptions, options))
        result = asyncio.run(
            puller.extract_file(app.home.find(items)) if items else puller.pull(and_extract=and_extract)
        )
        counts = f"{len(result.item_ids)} items, {result.marked_read} marked read."
        show(result, as_json, lambda _: typer.echo("\n".join([counts, *(f"Wrote {path}" for path in result.paths)])))
        for failure in result.failures:
            typer.secho(failure, fg="yellow", err=True)
        raise typer.Exit(3 if result.failures else 0)


@commands.command()
def summarize(
    extracted: Extracted,
    item_id: ItemId = None,
    prompt: Prompt = None,
    output: Output = None,
    timeout: Timeout = 60,
    max_retries: MaxRetries = 2,
    as_json: AsJson = False,
) -> None:
    """Summarise one extracted article."""
    with open_app(as_json) as app:
        import asyncio

        from signaldesk.core.errors import validated
        from signaldesk.reader.runs.models import RunOptions
        from signaldesk.reader.steps import inputs, one_article

        options = validated(RunOptions, {"timeout_seconds": timeout, "max_retries": max_retries})
        article = inputs.article(app.home.find(extracted), item_id).article
        result = asyncio.run(
            one_article.summarize(
                app.db, app.home, app.settings(), app.providers, article, app.home.find_any(prompt), options
            )
        )
        assert result.summary is not None
        path = output or app.home.reference / "summary" / "result.loop.json"
        _finish({path: result.summary}, as_json, f"{result.summary.summary}\n(by {result.summarizer})")


@commands.command("filter")
def filter_summary(
    summary: SummaryFile,
    extracted: Annotated[
        str | None, typer.Option(metavar="FILE", help="For rules on the item and the article.")
    ] = None,
    item_id: ItemId = None,
    context: Context = None,
    rules: Rules = None,
    output: Output = None,
    as_json: AsJson = False,
) -> None:
    """Let the rules decide on one summary."""
    with open_app(as_json) as app:
        from signaldesk.reader import filtering
        from signaldesk.reader.steps import inputs

        home, given = app.home, inputs.summary(app.home.find(summary))
        entry = inputs.article_of(given, home.find(extracted), item_id) if extracted else None
        criteria = filtering.load_criteria(
            home, app.settings().signaldesk_language, context=home.find_any(context), rules=home.find_any(rules)
        )
        verdict = filtering.decide(criteria, given, entry.item if entry else None, entry.article if entry else None)
        matches = (
            f"  {match.priority:>4}  {match.decision:<7}{match.rule_id}  {match.reason}" for match in verdict.matches
        )
        path = output or home.reference / "filter" / "filter-decision.json"
        _finish({path: verdict}, as_json, "\n".join([verdict.decision, *matches]))


@commands.command()
def sink(
    summary: SummaryFile,
    extracted: Extracted,
    decision: FilterFile,
    item_id: ItemId = None,
    output_dir: OutputDir = None,
    as_json: AsJson = False,
) -> None:
    """Write a summary and its decision as a Markdown note, in knowledge-base/."""
    with open_app(as_json) as app:
        from signaldesk.notes import sink
        from signaldesk.reader.steps import inputs

        home, given = app.home, inputs.summary(app.home.find(summary))
        item, verdict = (
            inputs.article_of(given, home.find(extracted), item_id).item,
            inputs.verdict(home.find(decision)),
        )
        vault = (output_dir or home.knowledge_base).absolute()
        written = sink.write(app.db, vault, item, given, verdict, app.settings().signaldesk_language)
        show(written, as_json, lambda note: typer.echo(f"Wrote {note.path}"))


@commands.command()
def candidate(
    summary: SummaryFile,
    extracted: Extracted,
    decision: FilterFile,
    item_id: ItemId = None,
    section_hint: Annotated[str | None, typer.Option(help="Instead of the one for its category.")] = None,
    rank: Annotated[int, typer.Option(min=1)] = 1,
    output_dir: OutputDir = None,
    as_json: AsJson = False,
) -> None:
    """Build an article's full candidate record, and the slim one that a payload holds."""
    with open_app(as_json) as app:
        from signaldesk.reader import feedback, filtering
        from signaldesk.reader.steps import delivery, inputs

        language = app.settings().signaldesk_language
        criteria = filtering.load_criteria(app.home, language)
        with app.db.reading() as conn:
            taste = feedback.current_taste(conn, criteria.vocabulary)
        home, given, source = app.home, inputs.summary(app.home.find(summary)), app.home.find(extracted)
        record, brief = delivery.candidate(
            inputs.article_of(given, source, item_id),
            given,
            inputs.verdict(home.find(decision)),
            criteria,
            taste,
            language,
            extracted_path=source,
            rank=rank,
            section_hint=section_hint,
        )
        folder = output_dir or home.reference / "candidates"
        _finish({folder / delivery.INPUT: brief, folder / delivery.RECORD: record}, as_json, brief.title)


@commands.command()
def payload(
    input_dir: Annotated[str, typer.Option(metavar="DIR", help="Candidates, in it or in its sub-folders.")],
    sort_by_rank: Annotated[bool, typer.Option("--sort-by-rank", help="Best first, instead of by file name.")] = False,
    day: Day = None,
    output: Output = None,
    as_json: AsJson = False,
) -> None:
    """Gather candidates into a delivery payload."""
    with open_app(as_json) as app:
        from signaldesk.reader.steps import delivery

        given = delivery.read_candidates(app.home.find(input_dir))
        built = delivery.payload(given, _day(app, day), app.settings().signaldesk_language, sort_by_rank=sort_by_rank)
        path = output or app.home.reference / "candidates" / delivery.PAYLOAD
        _finish({path: built}, as_json, f"{len(built.candidates)} candidates for {built.date}.")


def _day(app: "App", given: date | None) -> date:
    from datetime import datetime

    return given or datetime.now(app.settings().timezone).date()


def _finish(files: "dict[Path, BaseModel]", as_json: bool, text: str) -> None:
    """With --json, the first file's content is what is printed."""
    from signaldesk.core.files import to_json, write_atomically
    from signaldesk.core.text import printable

    for path, content in files.items():
        write_atomically(path, to_json(content))
    lines = [printable(text), *(f"Wrote {path.absolute()}" for path in files)]
    show(next(iter(files.values())), as_json, lambda _: typer.echo("\n".join(lines)))
