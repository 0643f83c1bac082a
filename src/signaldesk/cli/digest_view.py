"""Runs and their digests, as a person reads them in a terminal."""

from typer import echo, secho, style

from signaldesk.app import App
from signaldesk.reader.models import OpenClawCandidateInput
from signaldesk.reader.runs.models import Report, RunList, RunStatus

_COLOURS = {
    "success": "green",
    "keep": "green",
    "running": "cyan",
    "partial": "yellow",
    "review": "yellow",
    "failed": "red",
}
_MOST_LISTED = 10


def print_list(listed: RunList) -> None:
    for run in listed.runs:
        stats = run.stats
        outcome = (
            f"{stats.fetched} items: {stats.keep} keep, {stats.review} review"
            if run.status in ("success", "partial")
            else f"at {run.current_stage}"
        )
        status = style(f"{run.status:<8}", fg=_COLOURS[run.status])
        echo(f"{run.run_id}  {status} {'consuming' if run.mark_read else 'preview  '}  {outcome}")
    if not listed.runs:
        echo("No runs.")


def print_run(app: App, status: RunStatus, *, throwaway: bool = False) -> None:
    if status.status == "running":
        echo(f"Run {status.run_id} is in {status.current_stage}: {status.progress.done} of {status.progress.total}.")
        return
    if status.pruned:
        echo(f"Run {status.run_id}: {status.status}, {status.stats.fetched} items. {status.recovery.reason}")
        return
    report = app.runs.report(status.run_id)
    if next(stage for stage in status.stages if stage.name == "build_delivery_payload").status == "success":
        candidates = app.runs.payload(status.run_id).candidates
        for candidate in candidates:
            _print_candidate(candidate)
        _print_totals(report, extractive=any(candidate.summarizer == "extractive" for candidate in candidates))
    _print_source_problems(report)
    echo(
        f"Run {status.run_id}: {style(status.status, fg=_COLOURS[status.status])}."
        + ("" if throwaway else f" Files: {status.output_dir}")
    )
    if status.error_summary:
        secho(f"Error in {status.current_stage}: {status.error_summary}", fg="red", err=True)
        if not throwaway:
            echo(f"{status.recovery.reason}\n  signaldesk runs resume {status.run_id}", err=True)
    elif not status.mark_read and not throwaway and status.stats.fetched:
        echo("This was a preview: nothing was consumed. Add --mark-read to consume.")


def _print_candidate(candidate: OpenClawCandidateInput) -> None:
    decision = style(f"[{candidate.decision}]", fg=_COLOURS[candidate.decision])
    echo(f"{candidate.rank:>3}. {decision} {style(candidate.title, bold=True)}")
    about = " | ".join(filter(None, (candidate.source_name, candidate.category, ", ".join(candidate.keywords[:5]))))
    for line, dim in (
        (candidate.summary, False),
        (about, True),
        (" ".join(candidate.reasons), True),
        ("; ".join(candidate.why), True),
        (candidate.url, True),
    ):
        if line:
            secho(f"     {line}", dim=dim)
    echo()


def _print_totals(report: Report, *, extractive: bool) -> None:
    stats, usage = report.stats, report.usage
    dropped = [item for item in report.items if item.outcome == "drop"]
    for item in dropped[:_MOST_LISTED]:
        secho(
            f"     [drop] {item.title}: {item.reason}" + (f" ({item.fetch_error})" if item.fetch_error else ""),
            dim=True,
        )
    if dropped:
        echo()
    echo(
        f"{stats.fetched} items: {stats.keep} keep, {stats.review} review, {stats.drop} drop, "
        f"{stats.duplicate} duplicate. {stats.left_behind} left for a later run."
    )
    if unfetched := [item.fetch_error for item in report.items if item.fetch_error]:
        secho(f"Pages that could not be read: {len(unfetched)}. The first: {unfetched[0]}.", fg="yellow")
    if stats.summaries_failed:
        secho(f"Items without a summary, sent to review: {stats.summaries_failed}.", fg="yellow")
    if extractive:
        echo("Summaries are extractive: the articles' own sentences, chosen without a model.")
    elif usage.calls or usage.cached:
        tokens = usage.prompt_tokens + usage.completion_tokens
        echo(f"Model: {usage.calls} calls, {tokens} tokens; {usage.cached} summaries came from the cache.")


def _print_source_problems(report: Report) -> None:
    problems = [
        f"Source {source.name}: {source.error or f'unreadable entries: {source.unreadable_entries}'}"
        for source in report.sources
        if (source.error and source.kind == "feed") or source.unreadable_entries
    ]
    for problem in problems[:_MOST_LISTED]:
        secho(problem, fg="yellow")
    if len(problems) > _MOST_LISTED:
        secho(f"... and {len(problems) - _MOST_LISTED} more, in run-report.json.", fg="yellow")
