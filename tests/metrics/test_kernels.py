import os
import subprocess
import sys
from pathlib import Path

import pytest

import detcost

KERNELS = ["baseline", "avx2", "avx512"]


@pytest.mark.parametrize("kernel", KERNELS[: KERNELS.index(detcost.kernel_name())])
def test_the_engine_on_each_narrower_kernel(kernel):
    script = (
        f"import sys, detcost, pytest; assert detcost.kernel_name() == {kernel!r}; "
        "sys.exit(pytest.main(['-qx', '-p', 'no:cacheprovider', sys.argv[1]]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, Path(__file__).with_name("test_engine.py")],
        env={**os.environ, "DETCOST_KERNEL": kernel},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
