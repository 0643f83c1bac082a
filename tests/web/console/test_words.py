import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

from signaldesk.core.text import has_cjk
from signaldesk.web import console

FRAME = Path(console.__file__).parent
FOLDERS = [path.parent for path in sorted(FRAME.rglob("words.toml")) if path.parent.name != "causes"]


def words(folder):
    return tomllib.loads((folder / "words.toml").read_text("utf-8"))


def placeholders(text):
    return {re.split(r"[.\[]", name)[0] for _, name, _, _ in Formatter().parse(text) if name is not None}


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_word_has_both_languages_with_the_same_placeholders(folder):
    for key, texts in words(folder).items():
        assert texts.keys() == {"zh", "en"} and placeholders(texts["zh"]) == placeholders(texts["en"]), key
        assert not has_cjk(re.sub("“.*?”", "", texts["en"])), key


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_word_that_is_asked_for_by_name_exists(folder):
    sources = [*folder.glob("*.py"), *folder.glob("*.html"), *folder.glob("templates/*.html")]
    texts = (path.read_text("utf-8") for path in sources if path != FRAME / "__init__.py")
    asked = {key for text in texts for key in re.findall(r"""\bt\(["'](\w+)["'](?=[,)]| if)""", text)}
    assert asked and not asked - words(folder).keys() - words(FRAME).keys()


def test_a_cause_in_chinese_uses_only_what_the_english_one_gives():
    for key, texts in words(FRAME / "causes").items():
        assert texts.keys() == {"zh", "en"} and placeholders(texts["zh"]) <= placeholders(texts["en"]), key
