"""One of the paper's baselines from each family, beside its figures from tables 5 to 7.

The paper's best SVM and some others read parts of speech; here all read raw lemmas, so that no
tagger is needed. Pretrained vectors come from the default encoder, not from Spanish Wikipedia.
"""

from benchmarks.arguments.corpus import Corpus
from benchmarks.report import Figure

# Recipe, Task B's input, then the paper's A top-1 and top-5, B top-1 and top-5, and C macro F1.
FAMILIES = [
    ("majority", None, (11.8, 46.0), (5.8, 29.1), 28.2),
    ("random-forest+unigram+tf", "both", (62.0, 84.3), (57.5, 80.9), 53.0),
    ("logistic-regression+ngram+count", "both", (71.3, 92.5), (66.5, 90.6), 57.9),
    ("svm+ngram+tf-idf", "both", (71.2, None), (66.7, None), 58.3),
    ("fasttext+pre+bigram", "concept", (71.4, 92.6), (68.7, 90.0), 65.4),
    ("dan+pre", "concept", (68.2, 92.3), (66.4, 89.6), 62.1),
]
MATCHERS = [("edit-distance", (34.1, 52.7)), ("mean-embeddings", (56.2, 83.1))]


def _beside(name: str, scores: dict[str, float], paper: tuple[float, float | None]) -> list[Figure]:
    return [
        Figure(f"{name}, top-{k} (paper: {figure or 'none'})", scores[f"top{k}"])
        for k, figure in zip((1, 5), paper, strict=True)
    ]


def paper_baselines(corpus: Corpus) -> list[Figure]:
    figures = []
    for recipe, reads, paper_a, paper_b, paper_c in FAMILIES:
        model = corpus.train("concept", recipe, examples=corpus["train"])
        figures += _beside(f"A, {recipe}", corpus.percent(model, "test"), paper_a)
        options = {"input": reads} if reads else {}
        model = corpus.train("open_concept", recipe, concept_model=model, options=options)
        figures += _beside(f"B, {recipe}", corpus.percent(model, "mapped-test"), paper_b)
        model = corpus.train("mode", recipe, examples=corpus["modes-train"])
        f_macro = corpus.percent(model, "modes-test")["f_macro"]
        figures.append(Figure(f"C, {recipe}, macro F1 (paper: {paper_c})", f_macro))
    for recipe, paper in MATCHERS:
        model = corpus.train("open_concept", recipe)
        figures += _beside(f"B, {recipe}", corpus.percent(model, "mapped-test"), paper)
    return figures
