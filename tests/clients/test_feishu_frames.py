import pytest
from hypothesis import given
from hypothesis import strategies as st

from signaldesk.clients.feishu import frames
from tests.fakes.feishu_frames import Frame


def part(event, seq, total):
    return {"message_id": event, "seq": str(seq), "sum": str(total)}


def test_a_ping_has_the_bytes_that_the_sdk_writes():
    assert frames.ping(7).hex() == "08001000180720002a0c0a0474797065120470696e67"


@given(st.lists(st.lists(st.binary(max_size=5), min_size=1, max_size=5), max_size=4), st.randoms())
def test_events_are_joined_once_whatever_the_order_of_their_parts(events, random):
    parts = [
        (part(str(n), seq, len(event)), piece) for n, event in enumerate(events) for seq, piece in enumerate(event)
    ]
    random.shuffle(parts)
    assembler = frames.Assembler()
    joined = [whole for head, piece in parts if (whole := assembler.add(head, piece, 0)) is not None]
    assert sorted(joined) == sorted(map(b"".join, events))


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 2), st.sampled_from([0, 0, 1, 5, 6])), min_size=10))
def test_an_event_is_whole_when_each_part_has_come_with_no_long_silence(arrivals):
    """With parts repeated, lost and late, and as an encoder other than ours writes them."""
    assembler, at, heard = frames.Assembler(), 0, {"a": [], "b": []}
    for event, seq, wait in arrivals:
        at += wait
        frame = frames.Frame.FromString(Frame(1, part(event, seq, 3), f"{event}{seq}".encode()).encode())
        if heard[event] and at - heard[event][-1][1] > 5:
            heard[event].clear()
        heard[event].append((seq, at))
        is_whole = len(dict(heard[event])) == 3
        whole = assembler.add(frames.headers(frame), frame.payload, at)
        assert whole == (f"{event}0{event}1{event}2".encode() if is_whole else None)
        if is_whole:
            heard[event].clear()


def test_unfinished_events_expire_and_are_bounded():
    assembler = frames.Assembler()
    assert assembler.add(part("a", 0, 2), b"x", 0) is assembler.add(part("a", 1, 2), b"y", 6) is None
    for head, piece in ((part("b", 2, 2), b""), (part("b", 0, 2), bytes(17 * 2**20))):
        with pytest.raises(ValueError):
            assembler.add(head, piece, 6)
    assert not any(assembler.add(part(str(n), 0, 2), b"", 20) for n in range(1000))
    with pytest.raises(ValueError):
        assembler.add(part("more", 0, 2), b"", 20)
