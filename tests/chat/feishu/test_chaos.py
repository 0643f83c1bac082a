import os

import pytest

from tests.support.chaos import storm


def test_a_small_storm(desk, feishu):
    done = storm(desk, feishu, messages=100, kills=2, chats=8)
    assert all(done[name] for name in ("duplicates", "lost answers", "refused calls", "silent sockets"))


@pytest.mark.skipif(not os.environ.get("CHAOS_SEED"), reason="it takes minutes: `make chaos` runs it")
def test_a_thousand_messages_and_twenty_kills(each_database, desk, feishu):
    print(storm(desk, feishu, messages=1000, kills=20, chats=20, seed=int(os.environ["CHAOS_SEED"])))
