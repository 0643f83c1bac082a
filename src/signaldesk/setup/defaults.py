"""The files that users edit, as they are before anybody has."""

from importlib.resources import files
from pathlib import Path

from signaldesk.core.files import to_json
from signaldesk.core.home import Home
from signaldesk.core.settings import Language
from signaldesk.digest.schedule.options import Options
from signaldesk.notes import writing
from signaldesk.office.deciding import policy
from signaldesk.reader.filtering import default_rules
from signaldesk.reader.summaries import by_model
from signaldesk.terms.configs import Policy


def editable(home: Home, language: Language) -> dict[Path, bytes]:
    return {
        home.env: files(__package__).joinpath("env.template").read_bytes(),
        home.context: to_json({"interest_topics": [], "interest_keywords": [], "source_tags": []}),
        home.rules: to_json(default_rules(language)),
        home.watchlist: to_json({"terms": []}),
        home.aliases: to_json({}),
        home.stopwords: to_json([]),
        home.cleanup_policy: to_json(Policy()),
        home.change_log: to_json({"entries": []}),
        home.schedule: to_json(Options()),
        home.policy: to_json(policy.default_rules(language)),
        home.model_routing.with_suffix(".example.json"): files(__package__)
        .joinpath("samples/model_routing.json")
        .read_bytes(),
        home.summary_prompt: by_model.default_prompt().encode(),
        home.note_prompt: writing.default_prompt().encode(),
    }
