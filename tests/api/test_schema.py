"""schemathesis sends every route requests made from the schema, sound and unsound."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from rest_framework.throttling import UserRateThrottle

from annotate.api.authentication import issue_token
from annotate.corpus.models import Import
from annotate.corpus.signals import items_added
from annotate.jobs.models import Job
from annotate.labelling.queue import next_assignment
from tests.factories import concept, label_next, make_item, make_member, make_project, run_jobs

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
EXAMPLES = os.environ.get("TEST_API_EXAMPLES", "8")


@pytest.mark.both_databases
def test_no_request_breaks_the_server_or_the_schema(live_server, tmp_path, monkeypatch):
    monkeypatch.setitem(UserRateThrottle.THROTTLE_RATES, "user", None)
    project = make_project(slug="fuzzed")
    items = [make_item(project) for _ in range(5)]
    annotator, manager = make_member(project), make_member(project, "manager")
    items_added.send(None, project=project)
    run_jobs()
    label_next(annotator, concept=concept(project, "Justicia"))
    # Real ids, so that requests get past the lookup and into the services.
    ids = {
        "members": annotator.person_id,
        "concepts": project.concepts.last().pk,
        "items": items[-1].pk,
        "assignments": next_assignment(manager).pk,
        "imports": Import.objects.get().pk,
        "jobs": Job.objects.first().pk,
        "models": project.model_versions.first().pk,
    }
    (tmp_path / "schemathesis.toml").write_text(
        '[parameters]\n"path.slug" = "fuzzed"\n'
        + "".join(
            f'[[operations]]\ninclude-path-regex = "/{name}/.id"\n'
            f'parameters = {{ "path.id" = {id} }}\n'
            for name, id in ids.items()
        )
    )
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run"),
        f"{live_server.url}/api/v1/schema/",
        *("--header", f"Authorization: Bearer {issue_token(manager.person, 'fuzz')}"),
        *("--checks", CHECKS, "--phases", "fuzzing", "--max-examples", EXAMPLES, "--seed", "1"),
        *("--generation-database", "none", "--suppress-health-check", "all"),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
