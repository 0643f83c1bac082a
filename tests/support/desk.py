"""A home to test in: in this process, or through the installed programs."""

import asyncio
import json
import os
import shutil
import subprocess
import sysconfig
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import psutil

from signaldesk.knowledge.search import search
from signaldesk.notes.choice import Override
from signaldesk.notes.jobs import start as note_start
from signaldesk.reader.runs import start
from signaldesk.reader.runs.models import Payload, Report, RunOptions, RunStatus
from signaldesk.reader.sources import store as feed_store
from signaldesk.reader.sources.models import FeedAddress
from signaldesk.worker.executor import Executor
from tests.support.samples import extracted


def program(name):
    return shutil.which(name, path=sysconfig.get_path("scripts"))


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


@dataclass
class Result:
    status: RunStatus
    report: Report
    payload: Payload | None

    @property
    def titles(self):
        return sorted(candidate.title for candidate in self.payload.candidates)

    @property
    def outcomes(self):
        return {item.title: item.outcome for item in self.report.items}

    def candidate(self, title):
        return next(candidate for candidate in self.payload.candidates if candidate.title == title)


class Desk:
    def __init__(self, app):
        self.app, self.home = app, app.home
        self._settings = {}
        self._started = []

    @property
    def environment(self):
        return os.environ | {"SIGNALDESK_HOME": str(self.home.root)}

    def configure(self, *services, **settings):
        for service in services:
            self._settings |= service.settings
        self._settings |= settings
        self.write(self.home.env, "".join(f"{name}={value}\n" for name, value in self._settings.items()))

    def write(self, path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")

    def subscribe(self, *urls, folder=""):
        with self.app.db.writing() as conn:
            feed_store.register(conn, [FeedAddress(url=url, folder=folder) for url in urls], subscribe=True)

    def creator(self, feeds=(), context=None, **options):
        app, settings = self.app, self.app.settings()
        inputs = start.prepare(app.db, app.home, settings, RunOptions(**options), feeds=feeds, context=context)
        return lambda placement: start.create(app.db, app.home, settings, inputs, placement)

    def run(self, **options):
        return self._execute(self.creator(**options))

    def consume(self, **options):
        return self.run(mark_read=True, **options)

    def resume(self, result):
        return self._execute(lambda placement: self.app.runs.resume(result.status.run_id, placement))

    def _execute(self, place):
        return self.result(self.run_job(place))

    def run_job(self, place):
        with Executor(self.app) as executor:
            job_id = place(executor.placement)
            asyncio.run(executor.run(job_id))
        return job_id

    def batch(self, *entries):
        """An extracted file in the home. An entry may be given by its id alone."""
        results = [extracted(entry) if isinstance(entry, str) else entry for entry in entries]
        self.write(path := self.home.root / "batch.json", {"results": results})
        return path

    def notes(self, *entries, ids=None, upload=False, timeout=30, **override):
        """Writes a note on each entry, and returns the job's result."""
        app, settings, path = self.app, self.app.settings(), self.batch(*entries)
        ids = ids or [entry if isinstance(entry, str) else entry["item"]["item_id"] for entry in entries]
        options = {"upload": upload, "timeout": timeout, "override": Override(**override)}
        prepared = note_start.prepare(app.home, settings, path, ids, self.home.root / "notes", **options)
        return app.note_jobs.so_far(self.run_job(partial(note_start.create, app.db, app.home, settings, prepared)))

    def search(self, query, **options):
        with self.app.db.reading() as conn:
            return search(conn, query, **options).items

    def result(self, run_id):
        status = self.app.runs.status(run_id)
        payload = self.app.runs.payload(run_id) if status.status in ("success", "partial") else None
        return Result(status, self.app.runs.report(run_id), payload)

    def cli(self, *arguments, code=0, encoding="utf-8", name="signaldesk", **environment):
        done = subprocess.run(
            [program(name), *map(str, arguments)],
            capture_output=True,
            encoding=encoding,
            env=self.environment | {"PYTHONIOENCODING": encoding} | environment,
            timeout=60,
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)

    def spawn(self, *arguments):
        process = subprocess.Popen(
            [program("signaldesk"), *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=self.environment,
        )
        self._started.append(process)
        return process

    def workers(self):
        """The detached workers that this home's MCP servers started."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if "signaldesk.worker" in process.cmdline() and process.environ().get("SIGNALDESK_HOME") == str(
                    self.home.root
                ):
                    found.append(process)
        return found

    def close(self):
        while self._started:
            (process := self._started.pop()).kill()
            process.communicate()
        for worker in self.workers():
            with suppress(psutil.Error):
                worker.kill()
