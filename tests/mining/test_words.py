import pytest

from mining.text.words import split_paragraphs, split_sentences, split_words


def words_of(text):
    return [text[start:end] for start, end in split_words(text, 0, len(text))]


@pytest.mark.parametrize(
    "sentences",
    [
        ["渡轮应该夜航。", "他说：「为什么？」", "iPhone 很贵！"],
        ["هل تعمل العبّارات ليلاً؟", "لا، ليس بعد."],
        ["नाव रात में चले।", "यह ज़रूरी है।"],
        ["Pain fell (P =.02; .001 < P < .01).", "It is known.", "12 more agree."],
    ],
)
def test_sentences_end_at_each_scripts_marks(sentences):
    text = " ".join(sentences)
    words = split_words(text, 0, len(text))
    found = [text[words[each[0]][0] : words[each[-1]][1]] for each in split_sentences(text, words)]
    assert found == sentences
    assert len(split_paragraphs("\n".join(sentences), "")) == len(sentences)


def test_vowel_signs_stay_in_their_word_and_each_ideograph_is_one():
    assert words_of("ज़रूरी العبّارات 用GPS夜航") == ["ज़रूरी", "العبّارات", "用", "GPS", "夜", "航"]
