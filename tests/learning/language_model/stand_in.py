"""A chat server on loopback that answers as a test tells it to, and a manager who turns it on."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from annotate.labels.models import Suggestion
from annotate.learning.language_model import scheduling, standing
from annotate.learning.language_model.gate import server_mark
from tests.factories import run_jobs
from tests.learning.scenes import CUES

KEY = "sk_not_a_real_key"


def by_cues(asked):
    """Always right about the arguments of `scenes`."""
    name = next(name for name, cue in CUES.items() if cue in asked["text"])
    return {"concept": name, "runners_up": [*CUES][:4]}


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return json.dumps({"choices": [choice], "usage": {"total_tokens": 10}})


class StandIn(ThreadingHTTPServer):
    """`answer` is given the text. It returns an object, or else a function of the connection."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Connection)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer, self.requests, self.keys, self.ended = by_cues, [], set(), threading.Event()

    @property
    def contents(self):
        return [json.loads(each["messages"][1]["content"]) for each in self.requests]

    @property
    def texts(self):
        return [each["now"]["text"] for each in self.contents]


class Connection(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.keys.add((self.path, self.headers["Authorization"]))
        answer = self.server.answer(json.loads(body["messages"][1]["content"])["now"])
        with suppress(ConnectionError):
            if callable(answer):
                answer(self)
            else:
                self.reply(200, completion(json.dumps(answer)))

    def reply(self, status, body, headers=()):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


def raw(status, body="", *headers):
    return lambda asked: lambda connection: connection.reply(status, body, headers)


def turn_on(project, *purposes, anyway=False, **limits):
    limits = {"look_ahead": 3, "daily_requests": 500, **limits}
    standing.turn_on(project, server_mark(), purposes or ["concept"], by=None, **limits)
    for task in (purposes or ["concept"]) if anyway else ():
        standing.use_anyway(project, task)


def work():
    """What workers do in the next half minute."""
    for _turn in range(2):
        run_jobs()
        scheduling.follow_projects()
    run_jobs()


def prompted(project, task="concept"):
    found = Suggestion.objects.filter(item__project=project, task=task, kind="prompted")
    return list(found.order_by("item"))
