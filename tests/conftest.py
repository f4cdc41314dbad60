import os

import pytest
from hypothesis import HealthCheck, settings

from mac_artifact_check._pipeline import failure

failure.RAISE_BUGS = True

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _isolated_environment(monkeypatch):
    """No test may act on the workflow or cloud account that the suite happens to run in."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GH_", "AWS_")):
            monkeypatch.delenv(name)
    for name, value in {
        "GITHUB_API_URL": "http://127.0.0.1:9",
        "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }.items():
        monkeypatch.setenv(name, value)
