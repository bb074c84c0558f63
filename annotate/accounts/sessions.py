"""Django's database sessions, with the query that every request makes built once."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotate.prepared import prepared


@prepared
def _with_key(key: str) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key)


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        key = self.session_key or ""
        for session in _with_key(key) if key.isalnum() else ():
            if session.expire_date > timezone.now():
                return session
        self._session_key = None
        return None
