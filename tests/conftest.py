import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public score files, which are no part of the project."""
    folder = os.environ.get("DETCOST_DATA")
    if not folder:
        pytest.skip("DETCOST_DATA is unset")
    return Path(folder)
