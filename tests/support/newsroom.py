"""A home with a reader, a model and a webhook, for the tests of editions, picks and the schedule."""

import hashlib

from signaldesk.digest.results import Which
from signaldesk.worker.foreground import deliver
from tests.fakes.model import SUMMARY, completion

# By a title's first letter. The default rules keep the first two, and send the last to review.
_CATEGORIES = {"m": "方法论", "t": "工具实践", "r": "资讯"}


def words(seed, count):
    return [hashlib.sha256(f"{seed} {n}".encode()).hexdigest()[:7] for n in range(count)]


def body(title):
    """Like no other article's."""
    return "".join(f"<p>This is about {' '.join(words((title, n), 30))}.</p>" for n in range(6))


def summary(text, request):
    if '"takeaways"' in request["messages"][0]["content"]:
        return None
    title = text.partition("\n")[0]
    own = {"summary": " ".join(words(title, 30)), "keywords": words(title, 2), "highlights": [title]}
    return completion(SUMMARY | own | {"category": _CATEGORIES.get(title[0], "其他")})


class Newsroom:
    def __init__(self, desk, freshrss, model, receiver):
        self.desk, self.app, self.freshrss, self.model, self.receiver = desk, desk.app, freshrss, model, receiver
        model.script = summary
        desk.configure(receiver, SIGNALDESK_LANGUAGE="en")

    @property
    def posts(self):
        return [post for _, post in self.receiver.posts]

    @property
    def editions(self):
        return [post["edition"] for post in self.posts if "edition" in post]

    @property
    def notices(self):
        return [post["text"] for post in self.posts if "edition" not in post]

    def add(self, *titles):
        for title in titles:
            self.freshrss.add(title, html=body(title))

    def consume(self, *titles, **options):
        self.add(*titles)
        return self.desk.consume(**options).status.run_id

    def config(self, **values):
        self.desk.write(self.desk.home.digest_config, values)

    def hugo(self):
        folder = self.desk.home.root / "site"
        self.desk.write(folder / "hugo.toml", "")
        self.desk.configure(HUGO_SITE_DIR=folder.as_posix())
        return lambda: "".join(page.read_text("utf-8") for page in folder.rglob("*.md"))

    def publish(self, **options):
        queued = self.app.digest.publish(**options)
        deliver(self.app, queued.send_ids)
        return self.app.digest.with_outcomes(queued)

    def edition(self, form="internal", **which):
        return self.app.digest.show(Which(**which), form, "json").edition

    def numbers(self, **which):
        edition = self.edition(**which)
        return {story.number: story.title for story in edition.kept + edition.review}

    def sql(self, statement):
        with self.app.db.writing() as conn:
            conn.exec_driver_sql(statement)
