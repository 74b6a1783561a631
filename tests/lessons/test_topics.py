"""Every view asks a question, in the words of a textbook."""

from gcn_core.lessons.catalogue import PAGES, Settings, view_spec
from gcn_core.lessons.common.glossary import GLOSSARY, terms_in
from gcn_core.text.languages import use_language

TEXTBOOK_TERMS = {
    "adjacency matrix",
    "aggregation",
    "backpropagation",
    "over-smoothing",
    "permutation equivariance",
    "Weisfeiler–Leman test",
    "node classification",
    "link prediction",
    "graph classification",
    "homophily",
    "heterophily",
}


def all_topics():
    for page, spec in PAGES.items():
        for name in spec.views:
            settings = Settings(view=name)
            yield view_spec(page, settings).topic_for(settings)


def test_each_view_has_a_question_of_its_own_and_a_term():
    topics = list(all_topics())
    assert len({topic.question for topic in topics}) == len(topics) <= 33
    for topic in topics:
        assert topic.question.endswith("?")
        assert 0 < len(topic.terms) <= 2
    assert {GLOSSARY[key].name for topic in topics for key in topic.terms} >= TEXTBOOK_TERMS


def test_a_term_is_found_as_a_whole_word_in_any_language():
    assert [term.name for term in terms_in("Unlabelled paragraphs have EMBEDDINGS.")] == ["embedding"]
    with use_language("zh"):
        assert [term.name for term in terms_in("这就是过度平滑。")] == ["over-smoothing"]
