"""Any conversation about proposals, through the kernel and its store, beside a model of what the manual promises."""

from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from signaldesk.core.db import metadata
from signaldesk.office.work import store as work

PEOPLE = st.sampled_from(["小王", "小王", "小李"])


def test_a_proposal_is_decided_once_by_its_requester_and_only_then_has_an_effect(office):
    serial, items = count(), metadata.tables["work_items"]

    class Conversation(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.chat, self.said = f"chat-{next(serial)}", []
            self.states, self.askers = {}, {}
            self.projects = len(office.rows("projects"))

        def say(self, text, sender, chat=None):
            options = {"chat": chat or self.chat, "sender": sender, "message_id": str(next(serial))}
            self.said.append((text, options, answer := office.say(text, **options)))
            return answer

        def pick(self, back):
            return sorted(self.states)[-1 - back % len(self.states)]

        @initialize(sender=PEOPLE)
        def begin(self, sender):
            self.propose(sender)

        @rule(sender=PEOPLE)
        def propose(self, sender):
            name = "".join(chr(0x9C00 + (next(serial) * 7) % 200) for _ in range(4))  # like no other
            answer = self.say(f"立项 {name}", sender)
            self.states[answer.work_item_id], self.askers[answer.work_item_id] = "waiting_manual", sender

        @rule(
            back=st.integers(0, 2), sender=PEOPLE, verb=st.sampled_from(["确认", "取消", "改"]), here=st.integers(0, 4)
        )
        def follow_up(self, back, sender, verb, here):
            item = self.pick(back)
            text = f"方案 #{item} 预算改成{next(serial) + 1}万" if verb == "改" else f"{verb} #{item}"
            answer = self.say(text, sender, None if here else "elsewhere")
            if not here or sender != self.askers[item] or self.states[item] != "waiting_manual":
                assert answer.status == "rejected", answer
                return
            self.states[item] = {"确认": "completed", "取消": "cancelled", "改": "superseded"}[verb]
            self.projects += verb == "确认"
            if verb == "改":
                self.states[answer.work_item_id], self.askers[answer.work_item_id] = "waiting_manual", sender

        @rule(back=st.integers(0, 2))
        def let_time_pass(self, back):
            with office.db.writing() as conn:
                conn.execute(items.update().filter_by(id=(item := self.pick(back))).values(expires_at=1))
            office.run(office.app.kernel.tidy())
            self.states[item] = self.states[item].replace("waiting_manual", "expired")

        @rule(back=st.integers(0, 5))
        def deliver_again(self, back):
            text, options, first = self.said[-1 - back % len(self.said)]
            again = office.say(text, **options)
            assert (again.work_item_id, again.reply) == (first.work_item_id, first.reply)

        @rule(back=st.integers(0, 2))
        def come_too_late(self, back):
            """As another process would, that read the item before it was decided."""
            if self.states[item := self.pick(back)] != "waiting_manual":
                with office.db.writing() as conn:
                    assert not work.move(conn, item, ["waiting_manual", "cancelled"])
                    with pytest.raises(RuntimeError, match="cannot go"):
                        work.move(conn, item, [self.states[item], "executing"])

        @invariant()
        def agrees(self):
            stored = {row.id: row.status for row in office.rows("work_items", chat=f"http:{self.chat}")}
            assert {item: stored[item] for item in self.states} == self.states
            assert {stored[item] for item in stored.keys() - self.states} <= {"completed", "rejected"}
            asked = [row.work_item_id for row in office.rows("notifications", settled_at=None)]
            assert [item for item in asked if item in stored] == [i for i in stored if stored[i] == "waiting_manual"]
            assert len(office.rows("projects")) == self.projects

    run_state_machine_as_test(
        Conversation, settings=settings(max_examples=settings().max_examples // 10, stateful_step_count=15)
    )
