"""The layout of a home: one tenant's settings, database and outputs."""

import os
from dataclasses import dataclass
from pathlib import Path

from signaldesk.core.errors import InputError


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls) -> "Home":
        # cmd.exe keeps the quotes and trailing spaces of `set NAME="value" `.
        given = os.environ.get("SIGNALDESK_HOME", "").strip(' "')
        return cls(Path(given or "~/.signaldesk").expanduser().absolute())

    def create(self) -> None:
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.locks.mkdir(exist_ok=True)
            self.log.parent.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot create the home {self.root}: {error.strerror}. "
                "Set SIGNALDESK_HOME to a folder that you may write to."
            ) from None

    def find(self, given: str | Path) -> Path:
        """An input file, looked for in the working directory and then in the home."""
        path = Path(given).expanduser()
        for candidate in (path, self.root / path):
            if candidate.exists():
                return candidate.resolve()
        where = "" if path.is_absolute() else f" in {Path.cwd()} or in {self.root}"
        is_ours = path.as_posix().startswith(("configs/", "outputs/prompts/", "outputs/reference/"))
        advice = " `signaldesk init` writes the default and sample files." if is_ours else ""
        raise InputError(f"There is no file {given}{where}.{advice}")

    def find_any(self, given: str | None) -> Path | None:
        return self.find(given) if given else None

    def portable(self, resolved: Path) -> str:
        """For storing a path: from the home if it lies within, so that it holds on another node or after a move."""
        root = self.root.resolve()
        return resolved.relative_to(root).as_posix() if resolved.is_relative_to(root) else str(resolved)

    def here(self, portable: str) -> Path:
        return self.root.resolve() / portable

    @property
    def env(self) -> Path:
        return self.root / ".env"

    @property
    def database(self) -> Path:
        return self.root / "signaldesk.db"

    @property
    def secret_key(self) -> Path:
        return self.root / "secret.key"

    @property
    def token(self) -> Path:
        return self.root / "token"

    @property
    def signed_out(self) -> Path:
        return self.root / "data" / "signed-out"

    @property
    def locks(self) -> Path:
        return self.root / "locks"

    @property
    def last_pruned(self) -> Path:
        return self.locks / "last-pruned"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def log(self) -> Path:
        return self.root / "logs" / "signaldesk.log"

    @property
    def rules(self) -> Path:
        return self.root / "configs" / "filter_rules.json"

    @property
    def context(self) -> Path:
        return self.root / "configs" / "filter_context.personal.json"

    @property
    def watchlist(self) -> Path:
        return self.root / "configs" / "term_watchlist.json"

    @property
    def aliases(self) -> Path:
        return self.root / "configs" / "term_aliases.json"

    @property
    def stopwords(self) -> Path:
        return self.root / "configs" / "term_stopwords.json"

    @property
    def cleanup_policy(self) -> Path:
        return self.root / "configs" / "term_cleanup_policy.json"

    @property
    def rejected_terms(self) -> Path:
        return self.root / "configs" / "term_rejections.json"

    @property
    def last_rules_edit(self) -> Path:
        return self.root / "configs" / ".last_rules_edit.json"

    @property
    def change_log(self) -> Path:
        return self.root / "configs" / "term_change_log.json"

    @property
    def policy(self) -> Path:
        return self.root / "configs" / "office_policy.json"

    @property
    def model_routing(self) -> Path:
        return self.root / "configs" / "model_routing.json"

    @property
    def digest_config(self) -> Path:
        return self.root / "configs" / "digest.json"

    @property
    def config_journal(self) -> Path:
        return self.root / "configs" / ".journal"

    @property
    def config_lock(self) -> Path:
        """Beside the journal, or nodes that share `configs/` could undo each other's edits under way."""
        return self.root / "configs" / ".lock"

    @property
    def term_index(self) -> Path:
        return self.root / "data" / "term_index"

    @property
    def term_review(self) -> Path:
        return self.root / "outputs" / "term_index" / "review"

    @property
    def summary_prompt(self) -> Path:
        return self.root / "outputs" / "prompts" / "llm-summary-prompt.txt"

    @property
    def note_prompt(self) -> Path:
        return self.root / "outputs" / "prompts" / "article-summary-prompt.txt"

    @property
    def reference(self) -> Path:
        return self.root / "outputs" / "reference"

    @property
    def knowledge_base(self) -> Path:
        return self.root / "knowledge-base"

    @property
    def picked_notes(self) -> Path:
        return self.knowledge_base / "picks"

    @property
    def editions(self) -> Path:
        return self.root / "outputs" / "digests"

    @property
    def schedule(self) -> Path:
        return self.root / "configs" / "schedule.json"

    def note_job_folder(self, job_id: str) -> Path:
        return self.root / "outputs" / "freshrss" / "article_summary_jobs" / job_id

    def run_folder(self, run_id: str) -> Path:
        return self.root / "outputs" / "freshrss" / "rerun" / run_id
