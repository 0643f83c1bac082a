import pytest

from signaldesk.core.errors import InputError
from signaldesk.digest.destinations import configured
from signaldesk.outbox import store
from signaldesk.worker.foreground import send_now
from tests.fakes.receiver import PATH, FakeReceiver
from tests.support.editions import edition, story

TODAY = edition(story(4))


@pytest.fixture
def receiver(desk):
    with FakeReceiver() as receiver:
        desk.configure(receiver)
        yield receiver
    with desk.app.db.reading() as conn:
        assert "tok3n" not in str(conn.execute(store.outbox.select()).all())
    assert not desk.home.log.exists() or "tok3n" not in desk.home.log.read_text("utf-8")


def test_an_edition_and_a_notice_are_each_posted_once_and_signed(press, receiver):
    assert press.check("webhook")[0] == "ok" and "tok3n" not in press.check("webhook")[1] and not receiver.paths
    for _ in range(2):
        assert press.publish(TODAY).status == press.announce("failed:早上", "FreshRSS 连不上").status == "sent"
    [(key, digest), (other_key, notice)] = receiver.posts
    assert digest["id"] == key != other_key and digest["edition"] == TODAY.model_dump(mode="json")
    assert "### 4. [标题 4]" in digest["text"]
    assert (notice["event"], notice["text"]) == ("digest.failed", "FreshRSS 连不上")


def test_the_public_form_holds_nothing_internal(desk, press, receiver):
    desk.write(desk.home.digest_config, {"webhook": {"form": "public"}})
    press.publish(TODAY)
    assert "标题 4" in str(receiver.posts) and "SECRET" not in str(receiver.posts)


@pytest.mark.parametrize(
    ("answers", "idempotent", "status", "posts"),
    [
        ([429, 503], False, "sent", 3),
        ([307], False, "failed", 1),
        ([400], True, "failed", 1),
        ([504], False, "unknown", 1),
        (["drop"], False, "unknown", 1),
        (["drop", 500], True, "sent", 3),
    ],
)
def test_only_what_is_safe_is_repeated(desk, press, receiver, answers, idempotent, status, posts):
    desk.write(desk.home.digest_config, {"webhook": {"idempotent": idempotent}})
    receiver.script = list(answers)
    assert press.publish(TODAY).status == status
    assert receiver.paths == [PATH] * posts and len({key for key, _ in receiver.posts}) == 1


def test_faults_are_named_without_the_address(desk, press, receiver):
    desk.configure(DIGEST_WEBHOOK_SECRET="wrong")
    assert "HTTP 401" in press.publish(TODAY).last_error
    desk.configure(DIGEST_WEBHOOK_URL="127.0.0.1/tok3n")
    assert "must be an address" in press.publish(TODAY).last_error


def test_a_broken_config_stops_new_editions_but_no_channel(desk, press, receiver, ima):
    receiver.script = [400]
    send = press.publish(TODAY)
    desk.write(desk.home.digest_config, "{")
    desk.configure(DIGEST_EMAIL_TO="half", HUGO_SITE_DIR="nowhere")
    with pytest.raises(InputError, match=r"digest\.json"):
        configured.destinations(desk.home, desk.app.settings())
    assert {"ima", "hugo", "email", "webhook"} <= desk.app._channels().keys()
    assert send_now(desk.app, send.id).items[0].status == "sent"
