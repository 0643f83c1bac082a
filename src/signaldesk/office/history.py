"""What is said in a chat becomes searchable there."""

from sqlalchemy import Connection

from signaldesk.chat import inbox
from signaldesk.chat import people as seen
from signaldesk.knowledge import store as knowledge
from signaldesk.knowledge.models import Document
from signaldesk.office.case import Case, Understood
from signaldesk.office.language.text import is_question, plain
from signaldesk.office.world import people

# Not what is asked of the office or said about a proposal, nor a source, whose address may hold its key.
_WORTH_KEEPING = ("ignore", "signal.create", "project.create", "task.update")


def remember(conn: Connection, case: Case, said: Understood) -> None:
    message = case.message
    if said.intent not in _WORTH_KEEPING or said.talk not in (None, "chatter") or (said.doubt and message.addressed):
        return
    # 定了，先放5% means little without the question before it, so that is found with it.
    before = None if message.addressed else inbox.before(conn, case.event)
    context = before.text if before and not before.addressed and is_question(plain(before.text[:300])) else ""
    met = seen.get(conn, message.sender) if message.channel == "feishu" else None
    name = people.name_of(case.world, message.sender, (met and met.name) or case.say("somebody"))
    name = case.say("the_operator") if people.is_operator(message.sender) else name
    title, source = f"{name} {case.today}", f"{message.chat}#{message.message_id}"
    knowledge.put(
        conn, [Document(f"message:{case.event.id}", "chat", title, source, message.text, context, message.chat)]
    )
    case.trace.add("indexed")
