"""The destinations that the settings name, and their channels. Each module is imported only if it is in use."""

from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.digest import config
from signaldesk.digest.destinations.destination import Destination
from signaldesk.outbox.channels import Channel


def destinations(home: Home, settings: Settings) -> list[Destination]:
    """A broken digest.json stops them all, since it says who may see the internal form."""
    chosen = config.load(home)
    found: list[Destination] = []
    if settings.hugo_site_dir:
        from signaldesk.digest.destinations.hugo import Hugo

        found.append(Hugo(chosen))
    if settings.feishu_digest_chat_id:
        from signaldesk.digest.destinations.feishu import Feishu

        found.append(Feishu(chosen, settings.feishu_digest_chat_id))
    if settings.feishu_webhook_url:
        from signaldesk.digest.destinations.feishu_webhook import FeishuWebhook

        found.append(FeishuWebhook(chosen))
    if settings.digest_email_to:
        from signaldesk.digest.destinations.email import Email

        found.append(Email(chosen))
    if settings.digest_webhook_url:
        from signaldesk.digest.destinations.webhook import Webhook

        found.append(Webhook(chosen))
    return found


def channels(home: Home, settings: Settings) -> dict[str, Channel]:
    """It never fails. A channel checks its own settings as it sends, so a fault shows in that send alone."""
    found: dict[str, Channel] = {}
    if settings.hugo_site_dir:
        from signaldesk.digest.destinations import hugo

        found[hugo.NAME] = hugo.HugoChannel(home, settings)
    if settings.feishu_webhook_url:
        from signaldesk.digest.destinations import feishu_webhook

        found[feishu_webhook.NAME] = feishu_webhook.FeishuWebhookChannel(settings)
    if settings.digest_email_to:
        from signaldesk.digest.destinations import email

        found[email.NAME] = email.EmailChannel(settings)
    if settings.digest_webhook_url:
        from signaldesk.digest.destinations import webhook

        found[webhook.NAME] = webhook.WebhookChannel(settings)
    return found
