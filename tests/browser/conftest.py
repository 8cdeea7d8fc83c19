import pytest
from site_kit import COURSE, chromium, export, served


@pytest.fixture(scope="session")
def course_site(tmp_path_factory):
    """The address of this repository's seven labs."""
    with served(export(COURSE, tmp_path_factory.mktemp("site"))) as address:
        yield address


@pytest.fixture
def browser():
    with chromium() as context:
        yield context
