import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.accounts.models import SIMULATED, User
from annotate.accounts.tokens import hash_token, new_token
from annotate.corpus.models import Invitation, Membership, Project, Role
from annotate.errors import Refusal

Standing = Membership.Standing


def add_member(
    project: Project, person: User, role: str, *, supervisor: User | None = None
) -> Membership:
    """Someone who comes back keeps the standing that they had."""
    standing = Standing.INDEPENDENT
    if role == Role.ANNOTATOR and project.requires_qualification:
        standing = Standing.CANDIDATE
    elif role == Role.ANNOTATOR and project.requires_supervision:
        standing = Standing.SUPERVISED
    membership, is_new = Membership.objects.get_or_create(
        project=project,
        person=person,
        defaults={"role": role, "standing": standing, "supervisor": supervisor},
    )
    if not is_new and (role == Role.MANAGER or not membership.is_active):
        membership.is_active = True
        membership.save(update_fields=["is_active"])
        _set_role(membership, role)
    return membership


def _set_role(membership: Membership, role: str) -> None:
    """Writes nothing else, or it could undo a removal made at the same moment."""
    membership.role = role
    if role == Role.MANAGER:
        membership.standing = Standing.INDEPENDENT
    membership.save(update_fields=["role", "standing"] if membership.is_manager else ["role"])


@transaction.atomic
def change_role(membership: Membership, role: str) -> None:
    if role not in Role.values:
        raise Refusal(_("A role is “annotator” or “manager”."))
    if membership.person.is_imported:
        raise Refusal(_("An imported annotator has no login, and so no role to change."))
    if role != Role.MANAGER and membership.is_manager:
        step_down(membership)
    _set_role(membership, role)


def step_down(leaving: Membership) -> None:
    """Refuse to lose the last manager, and end the links with which one could come back."""
    managers = Membership.objects.select_for_update().filter(
        project=leaving.project, role=Role.MANAGER, is_active=True
    )
    if [manager.pk for manager in managers] == [leaving.pk]:
        raise Refusal(_("A project needs a manager. Make someone else one first."))
    leaving.project.invitations.filter(invited_by=leaving.person_id).delete()
    leaving.stepped_down_at = timezone.now()
    leaving.save(update_fields=["stepped_down_at"])


def annotator_named(project: Project, name: str) -> User:
    """The member whom an imported file names, or else a new person with no login."""
    members = User.objects.filter(memberships__project=project).order_by("pk")
    person = members.filter(username=name).first() or members.filter(name=name).first()
    return person or _add_without_login(project, name, "imported-")


def add_simulated_annotator(project: Project, name: str) -> User:
    return _add_without_login(project, name, SIMULATED)


def simulated_annotators(project: Project) -> QuerySet[User]:
    members = User.objects.filter(memberships__project=project)
    return members.filter(is_imported=True, username__startswith=SIMULATED)


def _add_without_login(project: Project, name: str, prefix: str) -> User:
    username = prefix + secrets.token_hex(8)
    person = User.objects.create_user(username, name=name, is_imported=True, is_active=False)
    Membership.objects.create(project=project, person=person, role=Role.ANNOTATOR)
    return person


def may_reset_password(manager: User, person: User) -> bool:
    """A reset link opens the account, so it must give the manager nothing they don't have."""
    if person.is_imported or not manager.is_active:
        return False
    if manager.is_superuser:
        return True
    managed = Project.objects.filter(
        memberships__person=manager, memberships__role=Role.MANAGER, memberships__is_active=True
    )
    memberships = Membership.objects.filter(person=person, is_active=True)
    beyond_reach = memberships.filter(~Q(project__in=managed) | Q(role=Role.MANAGER))
    return not person.is_superuser and memberships.exists() and not beyond_reach.exists()


def invite(
    project: Project, role: str, *, by: User | None, places: int = 1, days: int = 7
) -> tuple[Invitation, str]:
    """An invitation and its token, which can't be read again later."""
    token = new_token()
    invitation = Invitation.objects.create(
        project=project,
        token_hash=hash_token(token),
        role=role,
        places_left=places,
        invited_by=by,
        expires_at=timezone.now() + timedelta(days=days),
    )
    return invitation, token


def open_invitations() -> QuerySet[Invitation]:
    """Those with time and places left, whose maker could make them today."""
    managing = Membership.objects.filter(
        project=OuterRef("project"),
        person=OuterRef("invited_by"),
        role=Role.MANAGER,
        is_active=True,
    )
    has_right = Q(invited_by__is_active=True) & (
        Q(invited_by__is_superuser=True) | Exists(managing)
    )
    return Invitation.objects.filter(
        Q(invited_by=None) | has_right, expires_at__gt=timezone.now(), places_left__gt=0
    )


def invitation_for(token: str) -> Invitation | None:
    return open_invitations().filter(token_hash=hash_token(token)).select_related("project").first()


def check_may_accept(invitation: Invitation, member: Membership | None) -> None:
    """A link that many share must not undo one person's removal or demotion."""
    if member is None or _has_role_of(invitation, member):
        return
    if member.stepped_down_at and invitation.created_at <= member.stepped_down_at:
        raise Refusal(
            _(
                "This invitation was made before a manager removed you or changed your role. "
                "Ask for a new one."
            )
        )


def _has_role_of(invitation: Invitation, member: Membership) -> bool:
    return member.is_active and member.role in (invitation.role, Role.MANAGER)


@transaction.atomic
def accept_invitation(invitation: Invitation, person: User) -> Membership:
    """Take one of the invitation's places. A new person is saved only if one is left."""
    member = (
        invitation.project.memberships.select_for_update().filter(person=person.pk or 0).first()
    )
    if member and _has_role_of(invitation, member):
        return member
    check_may_accept(invitation, member)
    # The places are tested on the row itself: PostgreSQL would not test a join's again.
    still_open = Invitation.objects.filter(pk__in=open_invitations().filter(pk=invitation.pk))
    if not still_open.filter(places_left__gt=0).update(places_left=F("places_left") - 1):
        raise Refusal(_("This invitation has expired or is used up. Ask for a new one."))
    if person.pk is None:
        person.save()
    return add_member(invitation.project, person, invitation.role, supervisor=invitation.invited_by)
