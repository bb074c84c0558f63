import json
import os
import subprocess
import sys

from annotate.api.authentication import issue_token
from tests.factories import make_member, make_project, run_jobs
from tests.installation import ROOT
from tests.services import wait_until


def test_the_example_in_the_docs_runs(live_server, tmp_path):
    token = issue_token(make_member(make_project(), "manager").person, "example")
    file = tmp_path / "arguments.csv"
    file.write_text("text\nEscuelas públicas\nMás hospitales\n", encoding="utf-8")
    command = [sys.executable, ROOT / "docs/examples/api_loop.py", live_server.url, file]
    environment = {**os.environ, "ARGUENDO_TOKEN": token}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as script:
        wait_until(lambda: run_jobs() or script.poll() is not None, "the script")
        records = [json.loads(line) for line in script.stdout]
    assert [(record["text"], record["concept"]) for record in records] == [
        ("Escuelas públicas", "Educación"),
        ("Más hospitales", None),
    ]
