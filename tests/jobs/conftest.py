import pytest

from analytics.api import Workspace
from tests.jobs.footage import outcome, write_long_shop


@pytest.fixture(scope="session")
def long_shop(tmp_path_factory):
    return write_long_shop(tmp_path_factory.mktemp("long"))


@pytest.fixture(scope="session")
def unbroken_run(long_shop):
    with Workspace(long_shop.video.with_name("unbroken.db")) as workspace:
        yield workspace.analyze(long_shop.video, scene=long_shop.scene_file, workers=1)


@pytest.fixture(scope="session")
def unbroken(unbroken_run):
    """What one process makes of `long_shop` when nothing goes wrong."""
    return outcome(unbroken_run)


@pytest.fixture
def workspace(database_url, tmp_path, monkeypatch):
    """On each kind of database."""
    monkeypatch.setenv("GROUNDTRACE_DATA", str(tmp_path / "data"))
    with Workspace(database_url) as opened:
        yield opened
