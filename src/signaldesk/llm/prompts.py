"""Prompts that users may edit."""

from pathlib import Path

from signaldesk.core.errors import InputError
from signaldesk.core.files import read_text
from signaldesk.core.settings import Language

_LANGUAGES: dict[Language, str] = {"zh": "Simplified Chinese", "en": "English"}


def load(path: Path, default: str, language: Language, reply_format: str) -> str:
    """The file if there is one, else the default. The format is appended, so that no edit can break it."""
    prompt = (read_text(path) if path.exists() else default).strip()
    if not prompt:
        raise InputError(f"The prompt {path} is empty. Delete it to use the default.")
    return f"{in_language(prompt, language)}\n{reply_format}"


def in_language(prompt: str, language: Language) -> str:
    return prompt.replace("{language}", _LANGUAGES[language])
