import os
from pathlib import Path

import pytest


def _outside_data(folder):
    if folder is None or not folder.is_dir():
        pytest.skip("set ASR_CORPORA to run the tests on real data")
    return folder


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora that ASR_CORPORA names."""
    named = os.environ.get("ASR_CORPORA")
    return _outside_data(Path(named).resolve() if named else None)


@pytest.fixture(scope="session")
def toolkit_files(corpora):
    """Other toolkits' public test files, in `formats/` beside the corpora."""
    return _outside_data(corpora.parent / "formats")
