from signaldesk.llm.pacing import AdaptiveLimit


def limit_after(*latencies):
    limit = AdaptiveLimit(64)
    for seconds in latencies:
        limit.succeeded(seconds, timeout=60)
    return int(limit.limit)


def test_a_server_that_queues_gets_what_it_serves_in_half_a_timeout():
    assert limit_after(5, 10, 15, 20, 25) == 6


def test_an_outlier_or_an_evenly_slow_model_does_not_lower_the_limit():
    assert limit_after(4, 40, 5, 30, 4) == limit_after(35, 36, 37, 38, 39) == 21
