import sys
from pathlib import Path

import pytest

from signaldesk.core.errors import InputError
from signaldesk.core.files import MAX_BYTES
from signaldesk.knowledge import files

NOTE = """---
title: "重试: 一份笔记"
tags:
  - 可靠性
  - backoff
draft: false
---
# 另一个标题

任务失败以后，**幂等**的操作可以[安全地重试](https://example.org/noise)，不会重复扣款。
"""


def write(name, content):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_markdown_loses_its_markup_and_keeps_its_tags(library, encoding):
    path = write("note.MD", NOTE.replace("\n", "\r\n").encode(encoding))
    library.add(path)
    (hit,) = library.hits("可靠性")
    assert (hit.title, hit.source, hit.kind) == ("重试: 一份笔记", str(path), "document")
    assert hit.snippet == "另一个标题 任务失败以后，幂等的操作可以安全地重试，不会重复扣款。"
    assert library.find("backoff") and not library.find("noise draft")


@pytest.mark.parametrize(
    ("name", "content", "title", "text"),
    [
        ("a.md", "+++\ntitle = 'Hugo'\n+++\nbody", "Hugo", "body"),
        ("a.md", "```\n# comment\n```\n## *Real*", "Real", "# comment Real"),
        ("a.md", "---\nTODO: x\n\nProse\n\n---\n[^1]: ocelot", "a", "TODO: x Prose [^1]: ocelot"),
        ("a.md", "---\n\nJust a rule\n\n---\nbody", "a", "Just a rule body"),
        ("a.md", "Use List<String> or <b>the</b> <script> tag", "a", "Use List<String> or the <script> tag"),
        ("a.md", "**注意：**正文 `a ** b`", "a", "注意：正文 a ** b"),
        ("a.md", "".join("  " * n + "- x\n" for n in range(15)), "a", " ".join("x" * 15)),
        ("a.txt", "a stray \0", "a", "a stray \0"),
        ("a.htm", "<title>A &amp; B</title><script>code()</script><h1>C</h1>", "A & B", "C"),
        ("a.html", "<svg><title>icon</title></svg><h2>Heading</h2>", "Heading", "Heading"),
        ("a.html", "<form><p>The whole page</p></form>", "a", "The whole page"),
        ("会议.txt", "# <b>as typed</b>", "会议", "# <b>as typed</b>"),
    ],
)
def test_title_and_text(name, content, title, text):
    document = files.read(write(name, content))
    assert (document.title, " ".join(document.text.split())) == (title, text)


def test_adding_a_folder_again_follows_its_changes(each_database, library):
    for name in ("docs/a.md", "docs/deep/b.TXT", "docs/c.html", "docs/.git/d.md", "docs/e.pdf", "docs2/f.md"):
        write(name, "apple")
    assert library.add("docs", "docs/a.md", "docs2").indexed == 4
    write("docs/a.md", "pear")
    Path("docs/c.html").unlink()
    Path("docs2/f.md").unlink()
    assert library.add("docs").model_dump() == {"indexed": 1, "unchanged": 1, "removed": 1, "skipped": []}
    assert sorted(Path(source).name for source in library.find("apple")) == ["b.TXT", "f.md"]
    write("docs/a.md", "")
    assert library.add("docs").removed == 1 and library.find("pear") == []


def test_links_in_a_circle_are_followed_once(library):
    folder = write("docs/a.md", "apple").parent
    try:
        (folder / "loop").symlink_to(folder, target_is_directory=True)
        (folder / "self.md").symlink_to(folder / "self.md")
    except OSError:
        pytest.skip("this account may not make links")
    changes = library.add(folder)
    assert changes.indexed == 1 and "self.md" in changes.skipped[0]


def test_wildcards_and_the_home(library):
    for name in ("a.md", "[b].md", "c.pdf", library.home.root / "kept" / "d.md"):
        write(name, "apple")
    assert [library.add(name).indexed for name in ("[b].md", "*.*", "kept/*.md")] == [1, 1, 1]
    Path("empty").mkdir()
    for name, fault in {"*.txt": "There is no file", "c.pdf": "cannot be indexed", "empty": "There are no"}.items():
        with pytest.raises(InputError, match=fault):
            library.add(name)


def test_bad_files_are_named_and_skipped(library):
    bad = {"binary.txt": bytes(range(256)) * 9, "empty.md": " \n", "huge.txt": b"a" * (MAX_BYTES + 1)}
    for name, content in {**bad, "good.md": "apple"}.items():
        write(f"docs/{name}", content)
    changes = library.add("docs")
    assert changes.indexed == 1
    assert all(name in fault for name, fault in zip(bad, changes.skipped, strict=True))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_in_another_encoding_is_refused(library):
    write("docs/\udcb7\udcc9/a.txt", "apple")
    assert "Rename it" in library.add("docs/\udcb7\udcc9").skipped[0]


def test_a_note_stays_one_note(library):
    path = write("notes/a.md", NOTE)
    library.put(files.read(Path("notes/../notes/a.md"), kind="note"))
    write(path, NOTE + "补充")
    assert library.add("notes").indexed == 1
    assert [hit.kind for hit in library.hits("幂等")] == ["note"]


def test_remove_by_file_folder_wildcard_or_address(each_database, library):
    for name in ("docs/a.md", "docs/b.md", "docs2/c.md", "docs2/d.txt", "docs2/e.md"):
        write(name, "apple")
    library.add("docs", "docs2")
    library.put(**{"https://example.org/a": "apple", "https://example.org/a/b": "apple"})
    Path("docs2/c.md").unlink()
    with pytest.raises(InputError, match="came from doc"):
        library.remove("docs", "doc")
    with pytest.raises(InputError, match="empty"):
        library.remove("")
    assert library.remove("docs", "docs/a.md") == 2
    assert library.remove("docs2/c.md", "docs2/*.txt", "https://example.org/a") == 3
    assert sorted(Path(source).name for source in library.find("apple")) == ["b", "e.md"]
    assert Path("docs/a.md").exists()
