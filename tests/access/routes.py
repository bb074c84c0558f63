"""Who may use each route. A new route fails the walk until it is listed here."""

from django.urls import URLResolver, get_resolver

ANYONE, LOGGED_IN, MEMBERS, MANAGERS, ITS_OWNER = RULES = range(5)

_NAMES = {
    ANYONE: {
        "": "set_language",
        "accounts": "login logout setup forgot reset",
        "api": "schema no_such_route",
        "operations": "health",
        "projects": "join",
    },
    LOGGED_IN: {
        "accounts": "account",
        "api": "docs tokens projects",
        "projects": "list create start",
    },
    MEMBERS: {
        "api": """next annotations concept_requests
            annotator_questions next_difference next_validation statements""",
        "labelling": "home label last groups confirm",
        "projects": "enter",
        "quality": "adjudicate_next validate_next mistakes feedback my_pay",
    },
    ITS_OWNER: {
        "labelling": "revisit earlier later submit draft skip ask report_passage wording "
        "missing_concept",
        "api": """revoke assignment submit skip report_passage ask
            validating submit_validation skip_validation""",
        "quality": "validate",
    },
    MANAGERS: {
        "api": """questions mask reported_passages reported_passage
            differences vote difference settle skip_difference answer pay rates rate periods
            validations validation close_validation validation_items rule
            project settings members member invitations concepts concept merge imports import
            undo export items item final_labels verdicts agreement models promote retrain predict
            jobs job cancel invitation start faults model import_model export_model scheme
            results samples machine_offers machine_runs undo_run spot_check machine_labels
            machine_label groups crossings quotations stars star report cancel_draw
            topics topic
            codebook proposals proposal merge_proposals accept_proposals split_proposal
            settle_request""",
        "exchange": """imports concepts import import_state faults discard undo export
            label_studio_setup""",
        "labelling": "batches take_back skip_step",
        "learning": """models retrain refresh import_model plan version use_version export_model
            new_concepts group_concepts merge_proposals edit_proposal proposals proposal
            language_model""",
        "projects": """personal_data dismiss_report forget_passage questions
            settings concepts concept jobs job cancel_job members set_role remove_member
            reset_link revoke workflow erase delete_project scheme scheme_term replace_scheme
            scheme_file topics codebook_file settle_requests""",
        "quality": """review inspect_next inspect waive differences vote adjudicate questions answer
            disputes resolve_dispute validations validation rule item set_final set_gold
            standing change_standing mistakes_of pay set_rate remove_rate close_period pay_csv
            pay_of add_gold stuck delete_validation""",
        "reports": """overview annotators results items agreement steering sample draw machine
            auto_label undo_run spot_check overrule groups together quotations star report
            new_texts new_texts_run delete_new_texts cancel_draw""",
    },
}
RULE_OF = {
    f"{app}:{name}".lstrip(":"): rule
    for rule, apps in _NAMES.items()
    for app, names in apps.items()
    for name in names.split()
}
# Managers' routes that any member may read.
MEMBERS_MAY_GET = {
    "api:questions",
    "api:project",
    "api:concepts",
    "api:concept",
    "api:verdicts",
    "api:scheme",
    "projects:concepts",
}


def every_route(resolver=None, prefix="", parameters=()):
    """The name and the parameters of each route that the site serves."""
    for entry in (resolver or get_resolver()).url_patterns:
        own = (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            inner = f"{prefix}{entry.namespace}:" if entry.namespace else prefix
            yield from every_route(entry, inner, own)
        else:
            yield f"{prefix}{entry.name or entry.pattern}", own
