from occupancy.access.failures import BURST, MAX_ADDRESSES, SECONDS_A_FAILURE, FailureLimit


def test_wrong_keys_are_limited_and_a_good_one_from_the_same_address_still_works(api):
    answers = [api.get("/spaces", headers={"Authorization": "Bearer stale"}) for _ in range(3 * BURST)]
    assert [answer.status_code for answer in answers[:BURST]] == [401] * BURST
    assert any(answer.status_code == 429 and "retry-after" in answer.headers for answer in answers)
    assert api.post("/readings", json={"co2": 500}).status_code == 200


def test_the_limit_is_for_each_address_and_wears_off():
    now = 0
    limit = FailureLimit(lambda: now)
    assert [limit.admits("hub") for _ in range(BURST + 5)] == [True] * BURST + [False] * 5
    assert limit.admits("tablet")
    now = SECONDS_A_FAILURE
    assert [limit.admits("hub"), limit.admits("hub")] == [True, False]


def test_many_addresses_take_bounded_memory():
    limit = FailureLimit()
    for number in range(MAX_ADDRESSES + 100):
        limit.admits(str(number))
    assert len(limit) == MAX_ADDRESSES
