import numpy as np

from tests.fuzz.fuzz_files import check_any_bytes, check_known_table


def test_known_tables_are_read_right_and_seldom_refused(tmp_path):
    rng = np.random.default_rng(0)
    assert sum(check_known_table(rng.bytes(150), tmp_path) for _ in range(400)) >= 390


def test_any_bytes_give_trials_or_a_clear_error(tmp_path):
    rng = np.random.default_rng(0)
    for _ in range(600):
        check_any_bytes(rng.bytes(rng.integers(1, 60)), tmp_path)
