"""The tools that write knowledge notes."""

import asyncio
import json
from functools import partial
from typing import TYPE_CHECKING, Annotated

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel, Field

from signaldesk.app import App
from signaldesk.core.errors import ServiceError, validated
from signaldesk.mcp_server.common import READS, REPEATS, dispatch, tool_errors
from signaldesk.notes.models import JobResult, JobStatus
from signaldesk.outbox.models import Send
from signaldesk.reader.runs.models import Timeout

if TYPE_CHECKING:
    from signaldesk.core.jobs import Placement

ExtractedPath = Annotated[str, Field(description="A candidate's extracted_path, or a batch extracted file.")]
Ids = Annotated[list[str | int], Field(min_length=1, description="The item_id of each article.")]
OutputDir = Annotated[str | None, Field(description="Default: single_summaries beside the extracted file.")]
Upload = Annotated[bool, Field(description="Also upload to IMA. It cannot delete, so only if the user asked.")]
Url = Annotated[str | None, Field(description="Another provider's address. It is sent no stored key.")]


class Written(BaseModel):
    # The paths, under the name that MCP clients expect of a tool that returns a list.
    result: list[str]
    job_id: str
    unmatched_ids: list[str]
    warnings: list[str]
    uploads: list[Send]


def register(server: MCPServer, app: App) -> None:
    def queue(
        extracted_path: str,
        ids: list[str | int],
        output_dir: str | None,
        model: dict[str, str | None],
        upload: bool,
        timeout: float,
        placement: "Placement",
    ) -> str:
        from signaldesk.core.confinement import Confinement
        from signaldesk.notes.choice import Override
        from signaldesk.notes.jobs import start

        settings = app.settings()
        allowed = Confinement(app.home, settings.signaldesk_allow_paths)
        source = allowed.existing(extracted_path)
        prepared = start.prepare(
            app.home,
            settings,
            source,
            [str(item_id).strip() for item_id in ids],
            allowed.place(output_dir or start.default_folder(source)),
            upload=upload,
            timeout=timeout,
            override=validated(Override, {name: value.strip() for name, value in model.items() if value}),
        )
        return start.create(app.db, app.home, settings, prepared, placement)

    @server.tool(annotations=REPEATS)
    async def start_article_summary_job(
        extracted_path: ExtractedPath,
        selected_ids: Ids,
        output_dir: OutputDir = None,
        llm_api_key: str | None = None,
        llm_model: str | None = None,
        llm_api_url: Url = None,
        upload: Upload = False,
        timeout_seconds: Timeout = 120,
    ) -> JobStatus:
        """Start writing a knowledge note on each chosen article. Then poll get_article_summary_job_status."""
        model = {"llm_api_key": llm_api_key, "llm_model": llm_model, "llm_api_url": llm_api_url}
        with tool_errors():
            job_id = await dispatch(
                app, partial(queue, extracted_path, selected_ids, output_dir, model, upload, timeout_seconds), 0
            )
            return await asyncio.to_thread(app.note_jobs.status, job_id)

    @server.tool(annotations=READS)
    def get_article_summary_job_status(job_id: str) -> JobStatus:
        """A note job's status: running, success or failed. Pass its warnings on to the user."""
        with tool_errors():
            return app.note_jobs.status(job_id)

    @server.tool(annotations=READS)
    def get_article_summary_job_result(job_id: str) -> JobResult:
        """The paths and contents of the notes that an ended job wrote, and the present state of their uploads."""
        with tool_errors():
            return app.note_jobs.result(job_id)

    @server.tool(annotations=REPEATS)
    async def generate_article_summaries(
        extracted_path: ExtractedPath,
        selected_ids: Ids,
        output_dir: OutputDir = None,
        llm_api_key: str | None = None,
        llm_model: str | None = None,
        llm_api_url: Url = None,
        upload: Upload = False,
        timeout_seconds: Timeout = 120,
        wait_seconds: Annotated[
            float, Field(ge=0, le=3600, description="After this long, an error names the job.")
        ] = 55,
    ) -> Annotated[CallToolResult, Written]:
        """Write knowledge notes and wait for their paths. For long articles, prefer start_article_summary_job."""
        model = {"llm_api_key": llm_api_key, "llm_model": llm_model, "llm_api_url": llm_api_url}
        with tool_errors():
            job_id = await dispatch(
                app,
                partial(queue, extracted_path, selected_ids, output_dir, model, upload, timeout_seconds),
                wait_seconds,
            )
            return _as_paths(await asyncio.to_thread(app.note_jobs.so_far, job_id))


def _as_paths(job: JobResult) -> CallToolResult:
    if job.status == "running":
        raise ServiceError(f"Job {job.job_id} is still running. Poll get_article_summary_job_status.")
    if job.status == "failed":
        written = f" Written: {', '.join(job.written_paths)}" if job.written_paths else ""
        raise ServiceError(f"Job {job.job_id} failed. {job.error_summary}{written}")
    written_notes = Written(
        result=job.written_paths,
        job_id=job.job_id,
        unmatched_ids=job.unmatched_ids,
        warnings=job.warnings,
        uploads=[note.upload for note in job.notes if note.upload],
    )
    texts = [json.dumps(job.written_paths, ensure_ascii=False), *job.warnings]
    return CallToolResult(
        content=[TextContent(type="text", text=text) for text in texts],
        structured_content=written_notes.model_dump(mode="json"),
    )
