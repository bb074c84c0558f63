"""The schemes and questions on offer. Only here does the product name their labels."""

from annotate.scheme.questions import Question
from annotate.scheme.schemes import ComponentType, LinkType, Scheme
from annotate.scheme.terms import Term
from annotate.wording import gettext_noop

# Stab and Gurevych's, as Wang et al. 2020 use it.
PERSUASIVE_ESSAYS = Scheme(
    components=(
        ComponentType(
            "MajorClaim",
            gettext_noop("Major claim"),
            gettext_noop("The position that the whole essay argues for."),
            aliases=("major claim", "tesis", "afirmacion principal"),
            key="1",
            colour="purple",
        ),
        ComponentType(
            "Claim",
            gettext_noop("Claim"),
            gettext_noop("A point for or against the major claim."),
            aliases=("afirmacion",),
            key="2",
            colour="blue",
            takes_stance=True,
        ),
        ComponentType(
            "Premise",
            gettext_noop("Premise"),
            gettext_noop("A reason given for or against another statement."),
            aliases=("premisa",),
            key="3",
            colour="green",
        ),
    ),
    stances=(
        Term("For", gettext_noop("For"), aliases=("pro", "a favor")),
        Term("Against", gettext_noop("Against"), aliases=("con", "contra", "en contra")),
    ),
    links=(
        LinkType(
            "supports",
            gettext_noop("supports"),
            gettext_noop("It gives a reason to accept its target."),
            aliases=("support", "apoya", "apoyo"),
            sources=("Premise",),
        ),
        LinkType(
            "attacks",
            gettext_noop("attacks"),
            gettext_noop("It gives a reason to doubt its target."),
            aliases=("attack", "ataca", "ataque"),
            sources=("Premise",),
        ),
    ),
)
# The least that makes an argument.
CLAIM_AND_PREMISE = Scheme(
    components=(
        ComponentType(
            "Claim",
            gettext_noop("Claim"),
            gettext_noop("A point that the writer wants the reader to accept."),
            key="1",
            colour="blue",
            aliases=("afirmacion",),
        ),
        ComponentType(
            "Premise",
            gettext_noop("Premise"),
            gettext_noop("A reason given for or against another statement."),
            key="2",
            colour="green",
            aliases=("premisa",),
        ),
    ),
    links=(
        LinkType(
            "supports",
            gettext_noop("supports"),
            gettext_noop("It gives a reason to accept its target."),
            aliases=("support", "apoya", "apoyo"),
        ),
        LinkType(
            "attacks",
            gettext_noop("attacks"),
            gettext_noop("It gives a reason to doubt its target."),
            aliases=("attack", "ataca", "ataque"),
        ),
    ),
    several_links=True,
)
# After Toulmin's layout of an argument.
TOULMIN = Scheme(
    components=(
        ComponentType(
            "Claim",
            gettext_noop("Claim"),
            gettext_noop("A point that the writer wants the reader to accept."),
            key="1",
            colour="blue",
        ),
        ComponentType(
            "Grounds",
            gettext_noop("Grounds"),
            gettext_noop("The facts that the claim rests on."),
            key="2",
            colour="green",
            aliases=("data", "ground"),
        ),
        ComponentType(
            "Warrant",
            gettext_noop("Warrant"),
            gettext_noop("The general rule that leads from the grounds to the claim."),
            key="3",
            colour="purple",
        ),
        ComponentType(
            "Backing",
            gettext_noop("Backing"),
            gettext_noop("Why the warrant can be trusted."),
            key="4",
            colour="teal",
        ),
        ComponentType(
            "Qualifier",
            gettext_noop("Qualifier"),
            gettext_noop("Words that say how sure the claim is, or how far it reaches."),
            key="5",
            colour="yellow",
        ),
        ComponentType(
            "Rebuttal",
            gettext_noop("Rebuttal"),
            gettext_noop("A case in which the claim would not hold."),
            key="6",
            colour="red",
        ),
    ),
    links=(
        LinkType(
            "supports",
            gettext_noop("supports"),
            gettext_noop("It gives a reason to accept its target."),
            aliases=("support",),
            sources=("Grounds", "Claim"),
            targets=("Claim",),
        ),
        LinkType(
            "warrants",
            gettext_noop("warrants"),
            gettext_noop("It lets the grounds count for the claim."),
            sources=("Warrant",),
            targets=("Claim", "Grounds"),
        ),
        LinkType(
            "backs",
            gettext_noop("backs"),
            gettext_noop("It vouches for a warrant."),
            sources=("Backing",),
            targets=("Warrant",),
        ),
        LinkType(
            "qualifies",
            gettext_noop("qualifies"),
            gettext_noop("It limits the force of a claim."),
            sources=("Qualifier",),
            targets=("Claim",),
        ),
        LinkType(
            "rebuts",
            gettext_noop("rebuts"),
            gettext_noop("It gives a reason to doubt its target."),
            sources=("Rebuttal",),
            targets=("Claim", "Warrant", "Grounds"),
        ),
    ),
    several_links=True,
)
# After Park and Cardie's types of proposition in public comments.
POLICY_FACT_VALUE = Scheme(
    components=(
        ComponentType(
            "policy",
            gettext_noop("Policy"),
            gettext_noop("Something should be done."),
            key="1",
            colour="purple",
        ),
        ComponentType(
            "fact",
            gettext_noop("Fact"),
            gettext_noop("Something is, was or will be so."),
            key="2",
            colour="blue",
        ),
        ComponentType(
            "value",
            gettext_noop("Value"),
            gettext_noop("Something is good, bad or important."),
            key="3",
            colour="orange",
        ),
        ComponentType(
            "testimony",
            gettext_noop("Testimony"),
            gettext_noop("What the writer has lived through or seen."),
            key="4",
            colour="green",
        ),
        ComponentType(
            "reference",
            gettext_noop("Reference"),
            gettext_noop("A pointer to a source, such as a study or a web page."),
            key="5",
            colour="pink",
        ),
    ),
    links=(
        LinkType(
            "reason",
            gettext_noop("is a reason for"),
            gettext_noop("It says why its target should be accepted."),
            aliases=("reasons",),
            sources=("policy", "fact", "value", "testimony"),
            targets=("policy", "fact", "value", "testimony"),
        ),
        LinkType(
            "evidence",
            gettext_noop("is evidence for"),
            gettext_noop("It shows that its target is true."),
            aliases=("evidences",),
            sources=("fact", "testimony", "reference"),
            targets=("policy", "fact", "value", "testimony"),
        ),
    ),
    several_links=True,
)
# The parts of a persuasive essay as schools teach them.
SCHOOL_WRITING = Scheme(
    components=(
        ComponentType(
            "Lead",
            gettext_noop("Lead"),
            gettext_noop("An opening that catches the reader and points to the position."),
            key="1",
            colour="yellow",
        ),
        ComponentType(
            "Position",
            gettext_noop("Position"),
            gettext_noop("The writer's answer to the main question."),
            key="2",
            colour="purple",
        ),
        ComponentType(
            "Claim",
            gettext_noop("Claim"),
            gettext_noop("A point in favour of the position."),
            key="3",
            colour="blue",
        ),
        ComponentType(
            "Counterclaim",
            gettext_noop("Counterclaim"),
            gettext_noop("A point against the position or one of its claims."),
            key="4",
            colour="orange",
        ),
        ComponentType(
            "Rebuttal",
            gettext_noop("Rebuttal"),
            gettext_noop("The writer's reply to a counterclaim."),
            key="5",
            colour="red",
        ),
        ComponentType(
            "Evidence",
            gettext_noop("Evidence"),
            gettext_noop("An example, fact or explanation that bears out a point."),
            key="6",
            colour="green",
        ),
        ComponentType(
            "Conclusion",
            gettext_noop("Conclusion"),
            gettext_noop("A close that draws the points together."),
            key="7",
            colour="teal",
            aliases=("concluding statement",),
        ),
    ),
    links=(
        LinkType(
            "supports",
            gettext_noop("supports"),
            gettext_noop("It gives a reason to accept its target."),
            aliases=("support",),
            sources=("Claim", "Evidence"),
            targets=("Position", "Claim", "Counterclaim", "Rebuttal"),
        ),
        LinkType(
            "attacks",
            gettext_noop("attacks"),
            gettext_noop("It gives a reason to doubt its target."),
            aliases=("attack",),
            sources=("Counterclaim", "Rebuttal"),
            targets=("Position", "Claim", "Counterclaim"),
        ),
    ),
)

SCHEMES = {
    "persuasive-essays": PERSUASIVE_ESSAYS,
    "claim-premise": CLAIM_AND_PREMISE,
    "toulmin": TOULMIN,
    "policy-fact-value": POLICY_FACT_VALUE,
    "school-writing": SCHOOL_WRITING,
}
SCHEME_TITLES = {
    "persuasive-essays": gettext_noop("Persuasive essays"),
    "claim-premise": gettext_noop("Claim and premise"),
    "toulmin": gettext_noop("Toulmin's model"),
    "policy-fact-value": gettext_noop("Policy, fact and value"),
    "school-writing": gettext_noop("School writing"),
}
# In place of a preset's name: the project starts with no types, and its imports add them.
FROM_DATA = "from-data"

STRUCTURE = Question("structure", gettext_noop("Structure"), type="structure")
CONCEPT = Question("concept", gettext_noop("Concept"), type="concept")
CONCEPT_SET = Question("concept", gettext_noop("Concepts"), type="concept", several=True)
OPEN_CONCEPT = Question(
    "open_concept",
    gettext_noop("Open concept"),
    type="open_concept",
    options=(
        Term("mapped", gettext_noop("Mapped"), aliases=("asignado",)),
        Term("new", gettext_noop("A new concept"), aliases=("nuevo", "new concept")),
        Term(
            "unclassifiable",
            gettext_noop("Unclassifiable"),
            aliases=("inclasificable", "no clasificable"),
        ),
    ),
)
# These two are from Fierro et al. 2017, section 3.2.
# The mode of a placeholder.
BLANK = "blank"
MODE = Question(
    "mode",
    gettext_noop("Mode"),
    plural=gettext_noop("Modes"),
    options=(
        Term(
            "policy",
            gettext_noop("Policy"),
            gettext_noop("Something should be done."),
            ("politica", "politicas"),
        ),
        Term(
            "fact",
            gettext_noop("Fact"),
            gettext_noop("Something is, was or will be so."),
            ("hecho", "hechos"),
        ),
        Term(
            "value",
            gettext_noop("Value"),
            gettext_noop("Something is good, bad or important."),
            ("valor", "valores"),
        ),
        Term(
            "undefined",
            gettext_noop("Another kind"),
            gettext_noop("It is none of the three."),
            ("indefinido", "indefinida"),
        ),
        Term(
            BLANK,
            gettext_noop("Blank"),
            gettext_noop("There is no argument in the text."),
            ("blanco", "en blanco"),
        ),
    ),
)
NORMALISATION = Question(
    "normalisation",
    gettext_noop("Normalisation"),
    type="sentence",
    options=(
        Term("subject", gettext_noop("Subject"), gettext_noop("Who or what: “the state”")),
        Term("verbal", gettext_noop("Verb phrase"), gettext_noop("Does what: “should provide”")),
        Term("nominal", gettext_noop("Noun phrase"), gettext_noop("Its object: “free education”")),
        Term(
            "prepositional",
            gettext_noop("Prepositional phrase"),
            gettext_noop("For whom, where or how: “for all”"),
        ),
    ),
)

# By kind of project: the questions that a new one has, and those that it starts by asking.
QUESTIONS = {"essays": (STRUCTURE,), "arguments": (CONCEPT, OPEN_CONCEPT, MODE, NORMALISATION)}
FIRST_ASKED = {"essays": (STRUCTURE,), "arguments": (CONCEPT, OPEN_CONCEPT)}
# By language: texts that a new project of arguments leaves out of its scores.
PLACEHOLDERS = {"es": ["sin fundamento", "sin fundamentos"]}
# For Results, by name in lower case, so that a project's own scheme may use them too: the types
# that want support.
CLAIMING = frozenset({"claim", "counterclaim", "policy"})
