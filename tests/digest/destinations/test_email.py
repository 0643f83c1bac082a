import pytest

from signaldesk.core.errors import InputError
from signaldesk.digest.destinations.email import compose, mailing
from tests.fakes.mail import PASSWORD, USER, FakeMail
from tests.support.editions import edition, story

TODAY = edition(story(1), story(2))
A, B, C = (f"{name}@mail.invalid" for name in "abc")


@pytest.fixture
def mail(request, desk, monkeypatch, tmp_path):
    with FakeMail(getattr(request, "param", "ssl")) as mail:
        mail.authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        desk.configure(mail)
        yield mail


@pytest.mark.parametrize("mail", ["ssl", "starttls", "none"], indirect=True)
def test_one_letter_reaches_all_however_often_it_is_published(desk, press, mail):
    desk.configure(DIGEST_EMAIL_TO=f"张三 <{A}>；{B} {C}, {B.upper()},")
    assert press.check("email")[0] == "ok" and not mail.letters
    assert [press.publish(TODAY).status for _ in range(2)] == ["sent", "sent"]
    [(recipients, letter)] = mail.letters
    assert [it.lower() for it in recipients] == [A, B, C] and "张三" in letter["To"]
    assert letter["Subject"].startswith("Signaldesk 日报 · 2026-03-25 · 2 篇文章")
    plain, html = (part.get_content() for part in letter.iter_parts())
    assert "2. 标题 2" in plain and 'href="https://news.invalid/2"' in html and "SECRET review" in html


def test_a_public_letter_shows_neither_internals_nor_its_other_readers(desk, press, mail):
    desk.configure(DIGEST_EMAIL_TO=f"{A},{B}")
    desk.write(desk.home.digest_config, {"email": {"form": "public"}})
    assert press.publish(edition(id=5)) is None
    press.publish(TODAY)
    [(recipients, letter)] = mail.letters
    assert recipients == [A, B] and A not in letter.as_string()
    assert not any("SECRET" in part.get_content() for part in letter.iter_parts())


@pytest.mark.usefixtures("each_database")
def test_a_retry_reaches_only_those_left_and_keeps_the_message_id(desk, press, mail):
    desk.configure(DIGEST_EMAIL_TO=f"{A},{B},typo@mail.invalid")
    mail.script = {B: ["451 Greylisted"], "typo@mail.invalid": ["550 User not found"] * 9, "DATA": ["451 Busy"]}
    mail.script[B] *= 2
    send = press.publish(TODAY)
    assert send.status == "failed" and "2 of 3" in send.last_error and "typo@mail.invalid (550" in send.last_error
    desk.configure(DIGEST_EMAIL_TO=f"{A},{B},{C}")
    assert press.publish(TODAY).status == "sent"
    assert [recipients for recipients, _ in mail.letters] == [[A], [B], [C]]
    assert len({letter["Message-ID"] for _, letter in mail.letters}) == 1


def test_no_answer_to_the_letter_parks_it(press, mail):
    mail.script = {"DATA": ["drop"]}
    sends = [press.publish(TODAY) for _ in range(2)]
    assert [send.status for send in sends] == ["unknown", "unknown"] and len(mail.letters) == 1
    assert press.publish(edition(story(3), id=2)).status == "sent"
    assert mail.letters[0][1]["Message-ID"] != mail.letters[1][1]["Message-ID"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"SMTP_PASSWORD": "my-own-password"}, "535 请使用授权码登录"),
        ({"DIGEST_EMAIL_FROM": "other@mail.invalid"}, "DIGEST_EMAIL_FROM"),
        ({"SMTP_HOST": ""}, "set SMTP_HOST"),
        ({"SMTP_HOST": "127.0.0.1:465"}, "goes in SMTP_PORT"),
        ({"SMTP_SECURITY": "tls"}, "SMTP_SECURITY must be"),
        ({"DIGEST_EMAIL_TO": "张三"}, "DIGEST_EMAIL_TO must"),
    ],
)
def test_a_wrong_setting_is_named_and_mending_it_sends(desk, press, mail, settings, cause):
    desk.configure(**settings)
    send = press.publish(TODAY)
    assert send.status == "failed" and cause in send.last_error and "my-own-password" not in send.last_error
    desk.configure(mail, DIGEST_EMAIL_FROM="")
    assert press.publish(TODAY).status == "sent" and len(mail.letters) == 1


@pytest.mark.parametrize("mail", ["ssl", "starttls"], indirect=True)
def test_an_unknown_certificate_gets_no_password(press, mail, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    send = press.publish(TODAY)
    assert send.status == "failed" and "certificate" in send.last_error and not mail.logins


@pytest.mark.parametrize("mail", ["none"], indirect=True)
@pytest.mark.parametrize("security", ["", "none", "starttls"])
def test_no_password_crosses_the_network_in_clear(desk, press, mail, monkeypatch, security):
    monkeypatch.setattr("signaldesk.clients.smtp.is_loopback", lambda host: False)
    desk.configure(SMTP_SECURITY=security)
    assert press.publish(TODAY).status == "failed" and PASSWORD not in mail.logins
    mail.needs_login = False
    desk.configure(SMTP_SECURITY="", SMTP_USERNAME="", SMTP_PASSWORD="", DIGEST_EMAIL_FROM=USER)
    assert press.publish(TODAY).status == "sent"


@pytest.mark.parametrize("text", ["失败\r\nBcc: x@mail.invalid", "=?utf-8?q?a=0D=0ABcc:_x@mail.invalid?=", "长" * 500])
def test_a_notice_is_sent_once_and_its_text_makes_no_header(press, mail, text):
    assert [press.announce("morning", text).status for _ in range(2)] == ["sent", "sent"]
    [(recipients, letter)] = mail.letters
    assert recipients == [A] and letter["Bcc"] is None and letter.get_content().split() == text.split()


def test_the_port_follows_the_security(desk):
    desk.configure(SMTP_HOST="127.0.0.1", DIGEST_EMAIL_TO=A, DIGEST_EMAIL_FROM=f"日报 <{USER}>")
    post = mailing(desk.app.settings())
    assert post.account.port == 465 and compose(post, "k", {"subject": "s", "text": "t", "form": "public"}).isascii()
    desk.configure(SMTP_SECURITY="STARTTLS")
    assert mailing(desk.app.settings()).account.port == 587
    desk.configure(SMTP_USERNAME=USER)
    with pytest.raises(InputError, match="set SMTP_PASSWORD"):
        mailing(desk.app.settings())
