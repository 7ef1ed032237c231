import pytest
from support.project import Project


@pytest.fixture
def project(tmp_path, family):
    """No process may outlive its runs."""
    yield Project(tmp_path / "my shöp", family.environment)
    assert family.is_gone_within(10), family.members()
