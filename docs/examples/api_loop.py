"""Import a file of arguments, label the first, and print the export. Needs `requests`.

Usage: ARGUENDO_TOKEN=... python api_loop.py http://127.0.0.1:8000 arguments.csv
"""

import os
import sys
import time
from pathlib import Path

import requests

server, file = sys.argv[1:]
api = requests.Session()
api.headers["Authorization"] = f"Bearer {os.environ['ARGUENDO_TOKEN']}"


def call(method: str, route: str, **options) -> requests.Response:
    response = api.request(method, f"{server}/api/v1/projects/{route}", **options)
    if not response.ok:
        sys.exit(response.json()["detail"])
    return response


def wait_for(job_id: int) -> None:
    while (job := call("GET", f"demo/jobs/{job_id}/").json())["state"] in ("queued", "running"):
        time.sleep(0.5)
    if job["state"] != "done":
        sys.exit(job["error"])


call("POST", "", json={"slug": "demo", "kind": "arguments", "language": "es"})
education = call("POST", "demo/concepts/", json={"name": "Educación"}).json()

with Path(file).open("rb") as upload:
    wait_for(call("POST", "demo/imports/", files={"files": upload}).json()["job"])

assignment = call("POST", "demo/queue/next/").json()
answers = {"concept": {"concept": education["id"]}}
call("POST", f"demo/assignments/{assignment['id']}/submit/", json={"answers": answers})

sys.stdout.buffer.write(call("GET", "demo/export/", params={"format": "jsonl"}).content)
