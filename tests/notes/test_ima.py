import pytest

from signaldesk.core.errors import InputError
from signaldesk.worker.foreground import send_now
from tests.fakes.ima import API_KEY, failure, lost, once, throttle
from tests.fakes.server import Gate
from tests.support.samples import extracted

pytestmark = pytest.mark.usefixtures("model", "short_waits")
WRITES = ["create_knowledge_base", "import_doc", "add_knowledge"]


def upload(desk, *entries):
    return [note.upload for note in desk.notes(*entries or ["1"], upload=True).notes]


@pytest.mark.usefixtures("each_database")
def test_an_article_is_uploaded_when_asked_and_once(desk, ima):
    assert desk.notes("1").notes[0].upload is None and ima.requests == []
    first, second = upload(desk, "1", "2")
    assert (first.status, second.status, list(ima.bases.values())) == ("sent", "sent", ["daily"])
    assert ima.notes[first.receipt["note_id"]].startswith("# Title 1\n")
    desk.write(desk.home.note_prompt, "Another prompt gives another note, but no second upload.")
    assert upload(desk, "2") == [second] and ima.counts == (1, 2, 2)


def test_an_upload_without_credentials_is_refused_before_paying(desk, model):
    with pytest.raises(InputError, match="IMA_OPENAPI_CLIENTID"):
        upload(desk)
    assert model.calls == []


@pytest.mark.parametrize(
    ("settings", "base"),
    [({"ID": "a"}, "a"), ({"ID": "stale"}, "c"), ({}, "c"), ({"NAME": "Daily"}, "b")],
)
def test_the_base_is_found_by_id_and_else_by_name(desk, ima, settings, base):
    ima.bases, ima.page_size = {"a": "Other", "b": "Daily", "c": "daily"}, 1
    desk.configure(**{f"IMA_DAILY_KNOWLEDGE_BASE_{name}": value for name, value in settings.items()})
    upload(desk)
    assert (ima.entries, len(ima.bases)) == ([(base, "Title 1", "note_1")], 3)


def test_two_bases_of_one_name_are_not_guessed_between(desk, ima):
    ima.bases = {"a": "daily", "b": "daily"}
    (send,) = upload(desk)
    assert (send.status, ima.counts) == ("failed", (2, 0, 0)) and "one of a, b" in send.last_error


def test_a_base_deleted_in_the_app_is_made_again(desk, ima):
    upload(desk, "1")
    ima.bases.clear()
    assert upload(desk, "2")[0].status == "sent" and len(ima.bases) == 1


@pytest.mark.parametrize(
    "answer", [throttle, lost, lambda: failure(110010), lambda: failure(20004), lambda: failure(0)]
)
@pytest.mark.parametrize("action", ["get_knowledge_base", "get_addable_knowledge_base_list"])
def test_a_failed_look_never_creates_a_base(desk, ima, action, answer):
    ima.bases = {"a": "daily"}
    desk.configure(IMA_DAILY_KNOWLEDGE_BASE_ID="stale")
    ima.before[action] = once(answer, 2)
    upload(desk)
    assert "create_knowledge_base" not in ima.requests


@pytest.mark.parametrize("action", WRITES)
@pytest.mark.parametrize(("when", "answer"), [("before", throttle), ("before", lost), ("after", lost)])
def test_a_throttle_or_a_lost_answer_doubles_nothing(desk, ima, action, when, answer):
    getattr(ima, when)[action] = once(answer, 2)
    sends = upload(desk, extracted("1", title="*C#* <周报> [1]"), extracted("2", title="*C#* <周报> [1]"))
    assert ([send.status for send in sends], ima.counts) == (["sent", "sent"], (1, 2, 2))
    assert {note for _, _, note in ima.entries} == ima.notes.keys()


def test_the_users_own_note_of_that_title_is_not_taken_for_ours(desk, ima):
    ima.notes["theirs"] = "# Title 1"
    ima.before["import_doc"] = once(lost)
    assert upload(desk)[0].receipt["note_id"] == "note_2"


@pytest.mark.parametrize("theirs", ["This Week in Rust 612", "This Week in Rust 61"])
def test_an_older_entry_of_that_title_is_not_taken_for_ours(desk, ima, theirs):
    ima.bases, ima.entries = {"a": "daily"}, [("a", theirs, "theirs")]
    ima.before["add_knowledge"] = once(lambda: failure(110010))
    assert upload(desk, extracted("1", "This Week in Rust 612"))[0].receipt["media_id"] == "media_2"


def test_a_note_whose_title_was_cut_is_found(desk, ima):
    ima.after["import_doc"] = once(lost)
    assert upload(desk, extracted("1", "一个很长的标题，" * 9))[0].status == "sent" and ima.counts == (1, 1, 1)


def test_one_article_from_two_sources_is_uploaded_once(desk, ima):
    one, other = extracted("1"), extracted("2", "Title 1")
    other["item"]["url"] = one["item"]["url"] + "?utm_source=rss"
    one["item"]["published_at"], other["item"]["published_at"] = "2026/3/25 10:00", "2026-03-25T10:00:00Z"
    assert upload(desk, one) == upload(desk, other) and ima.counts == (1, 1, 1)


def test_a_persons_retry_looks_again_first(desk, ima):
    def lose_it():
        ima.before["search_note"] = once(lambda: failure(210005))
        return lost()

    ima.after["import_doc"] = once(lose_it)
    (parked,) = upload(desk)
    assert (parked.status, send_now(desk.app, parked.id).items[0].status, ima.counts) == ("unknown", "sent", (1, 1, 1))


def test_a_note_deleted_before_it_was_added_is_imported_anew_on_request(desk, ima):
    ima.after["import_doc"] = once(ima.notes.clear)
    assert [upload(desk)[0].status for _ in range(2)] == ["failed", "sent"]


def test_a_note_that_shows_late_is_waited_for(desk, ima):
    ima.hidden = {"note_1"}
    ima.after["import_doc"] = once(lost)
    ima.after["search_note"] = lambda: ima.hidden.clear() if ima.notes else None
    assert upload(desk)[0].status == "sent" and ima.counts == (1, 1, 1)


def test_what_cannot_be_looked_up_waits_for_a_person_and_blocks_nothing(desk, ima):
    ima.before["search_note"] = lambda: failure(210005)
    ima.before["import_doc"] = once(lost)
    (parked,), (next_one,) = upload(desk, "1"), upload(desk, "2")
    assert (parked.status, next_one.status) == ("unknown", "sent")
    assert upload(desk, "1")[0].status == "unknown"
    assert send_now(desk.app, parked.id).items[0].status == "sent"
    assert ima.counts == (1, 2, 2)


def test_a_refused_upload_is_reported_and_can_be_retried(desk, ima):
    ima.before["add_knowledge"] = once(lambda: failure(220030, f"no right for {API_KEY}"))
    job = desk.notes("1", upload=True)
    assert (job.status, job.notes[0].upload.status) == ("success", "failed")
    assert "outbox retry 1" in job.warnings[0] and API_KEY not in job.model_dump_json()
    assert desk.json("outbox", "list", "--unsent")["items"][0]["last_error"] in job.warnings[0]
    desk.cli("outbox", "retry", 1)
    assert "not sent twice" in desk.cli("outbox", "retry", 1, code=2).stderr
    assert desk.json("notes", "show", job.job_id)["notes"][0]["upload"]["status"] == "sent"
    assert ima.counts == (1, 1, 1)


@pytest.mark.parametrize("action", WRITES)
def test_kill_9_before_the_answer_doubles_nothing(desk, ima, action):
    gate = Gate()
    ima.after[action] = gate.wait
    command = ("notes", "write", "--extracted", desk.batch("1"), "--upload")
    process = desk.spawn(*command)
    assert gate.reached.wait(30)
    process.kill()
    process.wait()
    gate.open()
    desk.cli(*(("outbox", "drain") if action == "import_doc" else command))
    assert ima.counts == (1, 1, 1)


@pytest.mark.usefixtures("each_database")
def test_processes_that_upload_together_double_nothing(desk, ima):
    path = desk.batch("1", "2")
    processes = [desk.spawn("notes", "write", "--extracted", path, "--ids", 1, 2, "--upload") for _ in range(3)]
    assert ([process.wait(60) for process in processes], ima.counts) == ([0, 0, 0], (1, 2, 2))
