"""What a user would write with scikit-learn alone: word and character tf-idf, and LinearSVC."""

import time
from statistics import fmean

import numpy as np

from benchmarks.arguments.corpus import Corpus
from classifiers import is_placeholder


def plain_svm(corpus: Corpus) -> tuple[float, dict[str, float]]:
    """CPU seconds to vectorise and fit every topic, and the test scores."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    def of_topic(name: str, topic: str) -> tuple[list[str], np.ndarray]:
        rows = [e for e in corpus[name] if e.argument.topic == topic]
        rows = [e for e in rows if not is_placeholder(e.argument.text, strict=True)]
        return [e.argument.text for e in rows], np.array([e.label for e in rows])

    seconds, first, among_five = 0.0, [], []
    shared = {"sublinear_tf": True, "strip_accents": "unicode", "min_df": 2}
    for topic in dict.fromkeys(concept.topic for concept in corpus.concepts):
        pipeline = make_pipeline(
            make_union(
                TfidfVectorizer(ngram_range=(1, 2), **shared),
                TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), **shared),
            ),
            LinearSVC(C=0.15, random_state=0),
        )
        texts, labels = of_topic("train", topic)
        start = time.process_time()
        pipeline.fit(texts, labels)
        seconds += time.process_time() - start
        texts, labels = of_topic("test", topic)
        best = np.argsort(-pipeline.decision_function(texts), axis=1)[:, :5]
        hits = pipeline.classes_[best] == labels[:, None]
        first.append(hits[:, 0].mean())
        among_five.append(hits.any(axis=1).mean())
    return seconds, {"top1": 100 * fmean(first), "top5": 100 * fmean(among_five)}
