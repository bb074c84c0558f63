"""A tiny English consultation. Its texts are model-written and model-labelled."""

from classifiers import Argument, Concept, Example, train

NO_ENCODER = {"encoder": "none"}

CONCEPTS = [
    Concept("Rights", "Education"),
    Concept("Rights", "Health", "Hospitals, doctors and medicine"),
    Concept("Rights", "Housing"),
    Concept("Duties", "Paying taxes"),
    Concept("Duties", "Protecting nature"),
]

_TEXTS = {
    ("Rights", "Education"): [
        "Teachers deserve smaller classes",
        "Every school needs good teachers",
        "Pupils learn more when the school has a library",
        "Teachers and pupils lack books",
    ],
    ("Rights", "Health"): [
        "Nurses are exhausted in every clinic",
        "Patients wait a year for surgery",
        "A clinic with nurses in each village",
        "Patients cannot afford surgery",
    ],
    ("Rights", "Housing"): [
        "Rents rise faster than wages",
        "Landlords evict tenants in winter",
        "Tenants pay half their wage in rents",
        "Landlords leave flats empty",
    ],
    ("Duties", "Paying taxes"): [
        "Evasion by the rich starves the treasury",
        "Companies hide profits offshore",
        "The treasury loses profits to evasion",
    ],
    ("Duties", "Protecting nature"): [
        "Mines poison rivers and glaciers",
        "Native forests are burning",
        "Rivers and forests belong to our grandchildren",
    ],
}
EXAMPLES = [
    Example(Argument(text, topic), name)
    for (topic, name), texts in _TEXTS.items()
    for text in texts
]

# No word here is in its concept's name, so only learning gets them right.
UNSEEN = [
    Example(Argument("More teachers for each school", "Rights"), "Education"),
    Example(Argument("Patients need nurses and surgery", "Rights"), "Health"),
    Example(Argument("Landlords raise rents on tenants", "Rights"), "Housing"),
    Example(Argument("Evasion of profits offshore", "Duties"), "Paying taxes"),
    Example(Argument("Save the rivers and forests", "Duties"), "Protecting nature"),
]

MODE_EXAMPLES = [
    Example(Argument(template.format(thing)), mode)
    for thing in ("water", "transport", "sport", "music", "bread")
    for mode, template in (
        ("policy", "Subsidise {} immediately"),
        ("fact", "Prices of {} doubled yesterday"),
        ("value", "How lovely, {}"),
    )
]


def trained(task="concept", recipe="default", examples=EXAMPLES, options=None, **given):
    given.setdefault("concepts", CONCEPTS)
    options = NO_ENCODER | (options or {})
    return train(task, recipe, examples=examples, language="en", options=options, **given)


def suggested(model, text, topic="Rights", concepts=CONCEPTS, typed="", **given):
    return model.predict([Argument(text, topic, typed)], concepts, **given)[0]


def names(prediction):
    return [candidate.name for candidate in prediction.candidates]
