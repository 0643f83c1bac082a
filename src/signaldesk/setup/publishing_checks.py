"""The doctor's checks of where a digest goes. None sends, writes or deploys anything."""

import os
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

from signaldesk.app import App
from signaldesk.clients import smtp
from signaldesk.digest import config
from signaldesk.digest.destinations import configured, email, feishu_webhook, hugo, hugo_page, webhook
from signaldesk.digest.models import Edition, Section, Story

if TYPE_CHECKING:
    from signaldesk.setup.doctor import Finding


async def _digest(app: App) -> "Finding":
    places = [
        f"{place.name} ({place.form}{', after approval' if place.needs_approval else ''})"
        for place in configured.destinations(app.home, app.settings())
    ]
    return ("ok", f"goes to {', '.join(places)}") if places else ("skipped", "no destination is configured")


async def _hugo(app: App) -> "Finding":
    loaded = app.settings()
    if not loaded.hugo_site_dir:
        return "skipped", "not configured"
    chosen, folder, now = config.load(app.home), hugo.site(app.home, loaded), datetime.now(loaded.timezone)
    hugo_page.page([_sample(now)], chosen, app.home, loaded.timezone)
    path = hugo.page_path(folder, chosen.hugo, now.date())
    nearest = next(parent for parent in path.parents if parent.exists())
    if not os.access(nearest, os.W_OK):
        return "failed", f"{nearest} cannot be written to. Check its permissions."
    if nearest == folder:
        return "warning", f"{path} would begin a new folder in the site. Is hugo.path within its content folder?"
    return "ok", f"today's page is {path}; {'a' if chosen.hugo.deploy else 'no'} deploy command follows it"


async def _email(app: App) -> "Finding":
    loaded = app.settings()
    # SMTP_HOST alone may be meant for another program.
    if not (loaded.digest_email_to or loaded.digest_email_from):
        return "skipped", "DIGEST_EMAIL_TO is not set"
    post = email.mailing(loaded)
    await smtp.check(post.account)
    recipients = ", ".join(it.addr_spec for it in post.recipients)
    return "ok", f"{post.account.host} {'takes the login' if post.account.password else 'answers'}; to {recipients}"


async def _webhook(app: App) -> "Finding":
    loaded = app.settings()
    url, secret = loaded.digest_webhook_url, loaded.digest_webhook_secret
    return _untried(url, secret, lambda: webhook.address(loaded).host, "any request may set it off")


async def _feishu_webhook(app: App) -> "Finding":
    loaded = app.settings()
    url, secret = loaded.feishu_webhook_url, loaded.feishu_webhook_secret
    return _untried(url, secret, lambda: feishu_webhook.address(loaded).host, "the group would see it")


def _untried(url: object, secret: object, host: Callable[[], str | None], reason: str) -> "Finding":
    """`host` refuses a missing address, so it is asked only when something is set."""
    if not (url or secret):
        return "skipped", "not configured"
    return "ok", f"{'signed' if secret else 'unsigned'} posts go to {host()}; not tried, since {reason}"


def _sample(now: datetime) -> Edition:
    """With every field filled, so that each line of a template is tried."""
    source = {"item_id": "sample", "title": "Title", "url": "https://example.com/", "source_name": "Source"}
    texts = {"summary": "Summary", "highlights": ["Point"], "keywords": ["Word"], "category": "资讯"}
    story = Story.model_validate({"number": 1, "published_at": now, "also_reported_by": [source], **source, **texts})
    sections = [Section(key="news", stories=[story])]
    return Edition(id=1, date=now.date().isoformat(), language="zh", created_at=now, form="public", sections=sections)


CHECKS = {"digest": _digest, "hugo": _hugo, "email": _email, "webhook": _webhook, "custom bot": _feishu_webhook}
