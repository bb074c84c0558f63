"""Which column holds what, going by its English or Spanish name or by the user's choice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from annotate.formats.layouts import answer_column
from annotate.formats.options import Labelling
from annotate.formats.remedies import Remedy
from annotate.formats.report import FaultError, TableLayout
from annotate.names import fold
from annotate.wording import _, quote, showable


@dataclass(frozen=True)
class Schema:
    """The roles of one kind of table, each with the other names that its column goes by."""

    aliases: Mapping[str, str]
    # A header needs one of these.
    needs: tuple[str, ...]
    # Written by exports, and never offered as a choice.
    internal: tuple[str, ...] = ()
    # Whether its rows are people's answers, as in a survey.
    of_answers: bool = False

    @cached_property
    def role_keys(self) -> set[str]:
        return set(map(_key, self.aliases))

    @cached_property
    def keys(self) -> Mapping[str, set[str]]:
        return {role: set(map(_key, names.split("|"))) for role, names in self.aliases.items()}


_ID = "identifier|identificador|item id|"
_SPLIT = "set|partition|particion|conjunto"
_ANNOTATOR = "annotated by|coder|labeler|labeller|anotador|anotadora|codificador"

ARGUMENTS = Schema(
    {
        "id": _ID + "argument id|id argumento|id del argumento",
        "text": "texto|argument|arguments|argumento|argumentos|fundamento|fundamentos|"
        "fundamentacion|argument text|texto del argumento|texto argumento|justification|"
        "justificacion|response|respuesta|sentence|comment|comentario|content|contenido|body|"
        "comment body",
        "topic": "topics|tema|temas|topico|theme|tematica",
        "concept": "concepto|conceptos|constitutional concept|concepto constitucional|label|"
        "labels|etiqueta|cats",
        "open_concept": "concepto abierto|typed concept|other concept|otro concepto",
        "resolution": "resolucion",
        "mode": "modo|argumentation mode|argument mode|modo de argumentacion|modo argumentativo",
        "normalisation": "normalization|normalizacion",
        "subject": "sujeto",
        "verbal": "verbal syntagm|sintagma verbal",
        "nominal": "nominal syntagm|sintagma nominal",
        "prepositional": "preposicional|prepositional syntagm|sintagma preposicional",
        "annotator": _ANNOTATOR,
        "split": _SPLIT,
    },
    needs=("text", "open_concept"),
    internal=("labelled", "by_model", "provenance"),
    of_answers=True,
)
ESSAYS = Schema(
    {
        "id": _ID + "essay id|essay id comp|id ensayo|id del ensayo",
        "text": "texto|essay|essays|ensayo|ensayos|essay text|full text|texto del ensayo|"
        "texto completo|redaccion|body|cuerpo|content|contenido|response|respuesta",
        "title": "titulo|essay title|titulo del ensayo|heading",
        "annotator": _ANNOTATOR,
        "split": _SPLIT,
    },
    needs=("text",),
    internal=("labelled", "by_model", "provenance", "paragraphs", "spans", "relations"),
)
CONCEPTS = Schema(
    {
        "topic": ARGUMENTS.aliases["topic"] + "|area|ambito",
        "concept": "concepts|concepto|conceptos|name|nombre|label|etiqueta",
        "description": "descripcion|definition|definicion|meaning|significado",
    },
    needs=("concept",),
)
SPLITS = Schema({"id": _ID + "essay|essay id|ensayo|file|archivo", "split": _SPLIT}, ("split",))

# Names that may as well head a remark, so they give way to any other candidate.
_WEAK = {"comment", "comentario", "content", "contenido", "body", "label", "labels", "etiqueta"}
_WEAK |= {"response", "respuesta", "name", "nombre", "area", "ambito", "meaning", "significado"}
_WEAK |= {"commentbody"}
# In order of preference. Its column is also kept, so a second one is no cause to ask.
_RESPONDENT = (
    "respondent|respondent id|encuestado|id del encuestado|id encuestado|participant id|"
    "participant|participante|id participante|response id|id de respuesta|submission id|"
    "author id|lfdn"
)
_EARLY_DOCCANO = {"id", "data", "label"}


def schema_for(kind: str) -> Schema:
    return ESSAYS if kind == "essays" else ARGUMENTS


def schema_of(kind: str, labelling: Labelling) -> Schema:
    """With the roles that a project's settings add."""
    if not (schema := schema_for(kind)).of_answers:
        return schema
    aliases = {**schema.aliases, "respondent": _RESPONDENT}
    if labelling.several:
        aliases["concept"] += "|code|codigo"
        aliases["concept_set"] = "concepts|codes|codigos|themes"
    for name, question in labelling.own_questions.items():
        others = (f"answers.{name}", question.title, *question.aliases)
        aliases[answer_column(name)] = "|".join(filter(None, others))
    return replace(schema, aliases=aliases)


def is_own_export(names: Sequence[str]) -> bool:
    return {"id", "split", "labelled", "text"} <= set(names)


def _key(name: str) -> str:
    return fold(name[:200].rstrip(" *")).replace(" ", "")  # A star marks a required field.


_RESPONDENT_KEYS = [_key(name) for name in _RESPONDENT.split("|")]


def is_weak(name: str) -> bool:
    return _key(name) in _WEAK


def named(name: str, names: Sequence[str]) -> list[int]:
    """The columns of exactly this name, or else of one like it."""
    exact, key = [i for i, each in enumerate(names) if each == name], _key(name)
    return exact or [i for i, each in enumerate(names) if each and _key(each) == key]


def candidates(
    names: Sequence[str], schema: Schema, chosen: Mapping[str, str], *, own: bool = False
) -> dict[str, list[int]]:
    """For each role, the columns with the best claim to it."""
    keys = [_key(name) for name in names]
    found: dict[str, list[int]] = {}
    for role, name in chosen.items():
        if name and (fits := named(name, names)):
            found[role] = fits
    free = [i for i in range(len(names)) if not any(i in fits for fits in found.values())]
    own = own or is_own_export(names)
    for role in (*schema.aliases, *schema.internal):
        if role in chosen:
            continue
        fits = [i for i in free if names[i] == role]
        if role == "respondent":
            fits = [i for key in _RESPONDENT_KEYS for i in free if keys[i] == key][:1]
        elif role == "by_model" and _key("labelled") in keys:
            # Under a retyped heading, machine labels would pass for people's.
            fits = fits or [i for i in free if keys[i] == _key(role)]
        elif not fits and not own and role in schema.aliases:
            # A project's own question may be named as another role is sometimes.
            aliases = schema.keys[role] - schema.role_keys
            fits = (
                [i for i in free if keys[i] == _key(role)]
                or [i for i in free if keys[i] in aliases - _WEAK]
                or [i for i in free if keys[i] in aliases]
            )
        if fits:
            found[role] = fits
    # doccano once called the text so.
    if "text" not in (*found, *chosen) and "text" in schema.needs and {*names} >= _EARLY_DOCCANO:
        found["text"] = [names.index("data")]
    # A lone "subject" column is a school subject or a mail's, not a part of a normalisation.
    if "subject" in found and "subject" not in chosen and "verbal" not in (*found, *chosen):
        del found["subject"]
    return found


def layout_of(
    file: str, names: Sequence[str], found: Mapping[str, list[int]], examples: Sequence[str]
) -> TableLayout:
    roles = {role: names[fits[0]] for role, fits in found.items() if len(fits) == 1}
    cut = (each if len(each) <= 80 else f"{each[:79]}…" for each in examples)
    return TableLayout(file, tuple(names), roles, tuple(map(showable, cut)))


def assign_roles(
    names: Sequence[str], found: Mapping[str, list[int]], line: int | None = None
) -> dict[str, int]:
    """The one column of each role among the `candidates`."""
    for role, fits in found.items():
        if len(fits) > 1:
            cause = _(
                "{columns} could each be the {role} column",
                columns=", ".join(quote(names[i]) for i in fits),
                role=role,
            )
            raise FaultError(cause, line=line, remedies=[Remedy("columns", key=role)])
    return {role: fits[0] for role, fits in found.items()}


def distinct_names(names: Sequence[str]) -> list[str]:
    """A name for every column, also for unnamed and repeated ones."""
    distinct: dict[str, None] = {}
    for number, name in enumerate(names, start=1):
        name = name or f"column {number}"
        while name in distinct:
            name = f"{name} ({number})"
        distinct[name] = None
    return list(distinct)
