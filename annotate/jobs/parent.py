import os
import signal
import sys
import threading
import time

SECONDS_TO_STOP = 10


def stop_with_parent() -> None:
    """End when the server that started this process does, however it ends."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)  # The server holds the other end of this pipe.
        os.kill(os.getpid(), signal.SIGTERM)
        # Celery would finish its job first, which may take hours. Another worker will take it up.
        time.sleep(SECONDS_TO_STOP)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
