import threading

import pytest

from tests.learning.language_model.stand_in import KEY, StandIn


@pytest.fixture
def server(settings):
    with StandIn() as server:
        settings.LLM_URL, settings.LLM_MODEL, settings.LLM_KEY = server.url, "stand-in", KEY
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.ended.set()
        server.shutdown()
