import os
import subprocess
import sys

import pytest

from tests.services import free_port, is_listening, wait_until


@pytest.fixture(scope="session")
def s3_environment():
    """The variables that lead to a bucket on a local S3 server."""
    boto3 = pytest.importorskip("boto3")
    port = free_port()
    environment = {
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            wait_until(lambda: is_listening(port), "the S3 server")
            with pytest.MonkeyPatch.context() as patch:
                for name, value in environment.items():
                    patch.setenv(name, value)
                boto3.session.Session().client("s3").create_bucket(Bucket="arguendo")
            yield environment
        finally:
            server.kill()
