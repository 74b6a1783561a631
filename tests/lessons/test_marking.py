"""No known mistake is marked right, however it is rounded; and right answers are, however they are typed."""

from contextlib import suppress
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcn_core import ExplorerError
from gcn_core.lessons.questions.marking import judge_reply
from gcn_core.lessons.questions.question import AnswerKey, Mistake, Question
from gcn_core.lessons.questions.tasks import TASKS
from gcn_core.state.worksheets import build_worksheet
from tests.lessons.test_questions import ask
from tests.support.graphs import OPERATORS, labelled

#: Each rounding gives the number of digits, whether they are significant ones, and how the rest is dropped.
ROUNDINGS = list(product((1, 2, 3), (True, False), (ROUND_HALF_UP, ROUND_HALF_EVEN, ROUND_DOWN)))
NEEDS_TRAINING = {"strongest-edge", "attention", "new-node", "winner", "accuracy", "links", "molecules"}


def format_rounded(values, digits, significant, mode):
    def entry(value):
        number = Decimal(f"{value:.13f}")
        last_place = number.adjusted() + 1 - digits if significant and number else -digits
        return f"{number.quantize(Decimal(10) ** last_place, mode):f}"

    return "\n".join(" ".join(map(entry, row)) for row in np.atleast_2d(values).tolist())


def format_in_full(values):
    return "\n".join(" ".join(map(repr, row)) for row in np.atleast_2d(values).tolist())


def check_mistakes(question):
    """Check that a mistake, however it is rounded, is accepted only where that is exactly the answer."""
    key = question.solve()
    if question.kind not in ("number", "matrix"):
        replies = {*key.answers, *(mistake for mistake, _hint in key.mistakes)}
        assert {reply for reply in replies if judge_reply(question, reply).is_right} == set(key.answers)
        return

    def is_answer(values):
        return any(np.allclose(values, right, rtol=1e-9, atol=1e-12) for right in key.answers)

    assert all(judge_reply(question, format_in_full(right)).is_right for right in key.answers)
    mistakes = [mistake for mistake, _hint in key.mistakes if not is_answer(mistake)]
    for reply in {format_rounded(mistake, *rounding) for mistake in mistakes for rounding in ROUNDINGS}:
        typed = np.array([line.split() for line in reply.split("\n")], dtype=float)
        assert judge_reply(question, reply).is_right == is_answer(typed), (question.prompt, reply)


@pytest.mark.parametrize("seed", range(20))
def test_no_mistake_on_a_worksheet_is_right(seed):
    for scene in build_worksheet(f"worksheet-{seed}").scenes:
        check_mistakes(scene.task_question())


@pytest.mark.parametrize("task", [task for task in TASKS if task not in {*NEEDS_TRAINING, "descent"}])
def test_no_mistake_in_any_task_is_right(task):
    checked = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        edges = [(i, rng.integers(i), rng.choice([1, 1, 2, 3.25])) for i in range(1, 5)] + [(0, 4, 1)]
        graph = labelled(edges, nodes=range(5), directed=seed % 3 == 0)
        with suppress(ExplorerError):
            check_mistakes(ask(task, graph, OPERATORS[seed % 10], depth=8, hop=2, seed=seed))
            checked += 1
    assert checked


@pytest.mark.parametrize(
    ("reply", "is_right"),
    [("23/18", True), ("1.28", True), ("1.27", True), ("23/18 ≈ 1.3", True), ("1.2", False), ("1.3", False)],
)
def test_the_limit_of_worksheet_7_needs_three_digits(reply, is_right):
    verdict = judge_reply(build_worksheet("worksheet-7").scenes[3].task_question(), reply)
    assert verdict.is_right == is_right
    assert is_right or "Give more digits" in verdict.feedback


def make_question(kind, right, mistakes=(), names="", **more):
    key = AnswerKey(right, "explanation", "hint", [Mistake(mistake, "mistake") for mistake in mistakes])
    return Question(kind, "", lambda: key, {name: name for name in names}, **more)


def test_an_exact_answer_is_right_although_a_mistake_rounds_to_it_or_equals_it():
    assert judge_reply(make_question("number", [1.2], [1.25]), "1.2").is_right
    assert not judge_reply(make_question("number", [1.2], [1.25]), "1.2…").is_right
    assert judge_reply(make_question("number", [1 / 3], [1 - 2 / 3]), "0.33").is_right


def test_one_entry_that_fits_a_mistake_needs_more_digits_and_the_others_do_not():
    question = make_question("matrix", [np.array([[1 / 3, 23 / 18, 1]])], [np.array([[1 / 3, 1.25, 7]])], "a")
    assert "In row a, column 2" in judge_reply(question, "0.33 1.2 1").feedback
    assert not judge_reply(question, "0.33 1.2 1").is_right
    assert judge_reply(question, "0.33 1.28 1").is_right


@pytest.mark.parametrize(
    ("reply", "is_right"),
    [
        ("0.09 0.47 -0.00", True),
        ("0.1 0.47 -0.00", False),
        ("0.08 0.47 -0.00", False),
        ("0.09 0.47 0", False),
    ],
)
def test_a_matrix_may_be_rounded_to_two_decimals_throughout(reply, is_right):
    question = make_question("matrix", [np.array([[3 / 32, 15 / 32, -0.004]])], names="p")
    assert judge_reply(question, reply).is_right == is_right


RIGHT_REPLIES = {
    1 / 3: [
        "0.333…", "0.333...", "0.33……", "0.333。。。", "0.(3)", "0.3\u0307", "33.3%", "33 %", "３３．３％",
        "33.33…%", "⅓", "≈0.33", "~0.33", "about 0.33", "约为0.33", "三分之一", "百分之三十三", "零点三三",
        r"$\frac{1}{3}$", "3.3e-1", "3.3×10⁻¹",
    ],
    8 ** (-0.5): [
        "1/2.828", "1/2.83", "1/√4√2", "1/sqrt(4)sqrt(2)", "1/√(3+1)√(1+1)", "1/(2*1.414)", "0.5×0.707",
        "1.414/4", "1/√8 ≈ 0.354", "Â[1,2] = 1/√8", r"\frac{1}{\sqrt{8}}", "1/根号4根号2", "1/[2√2]",
    ],
    4: [
        "B = 4", "B=4", "x ≈ 4", "Ｂ＝４", "B: 4", "节点2：4", "node B gets 4", "h′_B = 1 + 3 = 4",
        "2 = 4", "(4)", "[4]", "4.", "4 nodes", "4个节点", "layer 4", "第四层", "The answer is 4.",
        "答案是4。", "“4”", "√(1.5-1.5)+4",
    ],
    23 / 18: [
        "1 5/18", "1又5/18", "十八分之二十三", "1.27\u0307", "1,28", "23/18 (≈1.28)", "1.278 (3 d.p.)",
        "1.28 to 2 decimal places", "it converges to 23/18", "趋近于1.28",
    ],
    -1.5: ["−1½", "-1 1/2", "z = −150%", "负一点五"],
}  # fmt: skip
WRONG_REPLIES = {
    1 / 3: [
        "0.3…", "33.3", "0.333%", "34%", "-33.3%", "0.34…", "33/100", "1/3 = 0.35", "1/2 = 1/3",
        "1/3 or 1/2", "1:3",
    ],
    8 ** (-0.5): [
        "1/2.9", "1.0/3.0", "1.5/4.5", "1/√4*√2", "(1/√4)√2", "1/√3√2", "0.5*0.7", "1/-2.828",
    ],
    4: [
        "B = 5", "-B = 4", "2B = 4", "B != 4", "B ≠ 4", "B >= 4", "B < 4", "not 4", "B is not 4", "不是4",
        "不等于4", "4 = 5", "3 = 4", "4 5", "4, 5", "4# or 5", "at most 4", "4%", "4 = x+1", "3.9",
    ],
    12: ["1..2", "1_2", "1 2"],
    0: ["0.(3)", "0.0…", "0.001"],
    5.5: ["1½"],
}  # fmt: skip


def cases(table):
    return [(value, reply) for value, replies in table.items() for reply in replies]


@pytest.mark.parametrize(("value", "reply"), cases(RIGHT_REPLIES))
def test_a_number_as_students_type_it(value, reply):
    assert judge_reply(make_question("number", [value], focus={"node": "2"}), reply).is_right
    assert not judge_reply(make_question("number", [value * 1.1], focus={"node": "2"}), reply).is_right


@pytest.mark.parametrize(("value", "reply"), cases(WRONG_REPLIES))
def test_what_only_looks_like_the_number_is_not_right(value, reply):
    assert not judge_reply(make_question("number", [value]), reply).is_right


@pytest.mark.parametrize("reply", ["35%", "0.35…", "1/2.83", "x = 0.35", "3.5e-1"])
def test_no_way_of_typing_makes_a_mistake_right(reply):
    assert "Give more digits" in judge_reply(make_question("number", [8**-0.5], [0.3533]), reply).feedback


def test_a_node_as_students_type_it():
    question = make_question("node", ["C"], names="ABCD")
    right = ["node C", "Node c", "nodeC", "节点C", "节点 Ｃ。", "C节点", "C号节点", "顶点c"]
    right += ["(C)", "'C'", "vertex C.", "It is node C", "答案是C", "node: C"]
    assert [reply for reply in right if not judge_reply(question, reply).is_right] == []
    wrong = ["node B", "node", "not C", "不是C", "C or B", "C and B", "CB", "Cat", "node CC", "-C", "[]"]
    assert [reply for reply in wrong if judge_reply(question, reply).is_right] == []


def test_a_name_that_is_typed_exactly_comes_before_any_other_reading():
    names = ["a", "A", "1", "12", "node 1", "and", "Mr Hi", "和尚", "a, A"]
    for name, reply in product(names, names):
        assert judge_reply(make_question("node", [name], names=names), reply).is_right == (name == reply)
    assert judge_reply(make_question("node", ["12"], names=names), "Node 12").is_right
    assert judge_reply(
        make_question("nodes", ['["Mr Hi", "\\u548c\\u5c1a"]'], names=names), "mr hi和和尚"
    ).is_right


@pytest.mark.parametrize(
    "reply", ["nodes A and B", "节点A和B", "b、a", "{A, B}", "A B", "A，B", "node A & node B"]
)
def test_several_nodes_as_students_type_them(reply):
    assert judge_reply(make_question("nodes", ['["A", "B"]'], names="ABC"), reply).is_right
    assert not judge_reply(make_question("nodes", ['["A", "B", "C"]'], names="ABC"), reply).is_right
    assert judge_reply(make_question("node", ["A", "B"], names="ABC"), reply).is_right, (
        "either of a tie, or both"
    )
    assert not judge_reply(make_question("node", ["A"], names="ABC"), reply).is_right


MATRIX = np.array([[1 / 3, 0, 0], [-0.5, 8**-0.5, 2]])


@pytest.mark.parametrize(
    "reply",
    [
        "1/3,0, 0\n-1/2,1/√8, 2",
        "1/3、0、0\n-1/2、1/√8、2",
        "１／３，０，０；－０．５，０．３５，２",
        "Â = [[1/3, 0, 0], [-1/2, 1/sqrt(8), 2]]",
        "H′ =\n[[0.333… 0 0]\n [-50% 1/2.828 2]]",
        "A=[1/3 0 0; -1/2 1/√4√2 2];",
        "new W0 ≈ [[0.33, 0,\n 0], [-0.5, 0.35,\n 2]].",
        "((1/3, 0, 0), (-1/2, 1/(2√2), 2))",
        "(1/3 0 0)\n((-1/2) 1/√(4 * 2) 2)",
        "{{1/3,0,0},{-1/2,1/√8,2}}",
        "答案：【1/3 0 0】【-1/2 1/√8 2】",
        "np.array([[0.333, 0., 0.], [-0.5, 0.354, 2.]])",
        r"\hat A = \begin{bmatrix} \frac{1}{3} & 0 & 0 \\ -\tfrac{1}{2} & 1/\sqrt{8} & 2 \end{bmatrix}",
        "1 / 3  0  0\n− 1 / 2  1 / √ 8  1 + 1",
        "| 1/3 | 0 | 0 |\n| -1/2 | 1/√8 | 2 |",
        "a: 1/3 0 0\nb: -1/2 1/√8 2",
        "row b = -1/2 1/√8 2\nrow a = 1/3 0 0",
        "第1行：1/3 0 0\n第2行：-1/2 1/√8 2",
        "a 1/3 0 0\nb -1/2 1/√8 2",
        "0,33 0 0\n-0,5 0,35 2",
        "1/3, 0, 0, -1/2, 1/√8, 2",
    ],
)
def test_a_matrix_as_students_type_it(reply):
    assert judge_reply(make_question("matrix", [MATRIX], names="ab"), reply).is_right
    for other in (MATRIX[::-1], MATRIX[:, ::-1], abs(MATRIX)):
        assert not judge_reply(make_question("matrix", [other], names="ab"), reply).is_right


@pytest.mark.parametrize(
    "reply",
    [
        "W0 = [[1, 2], [3, 4]], W1 = [[5, 6], [7, 8]]",
        "W0 = [[1, 2], [3, 4]] and W1 = [[5, 6], [7, 8]]",
        "W0 = [[1, 2], [3, 4]] 和 W1 = [[5, 6], [7, 8]]",
        "W⁰ = [1 2\n3 4]\nW¹ = [5 6\n7 8]",
        "W1 = [[5,6],[7,8]]\nW0 = [[1,2],[3,4]]",
        "W0\n1 2\n3 4\n\nW1\n5 6\n7 8",
        "new W^0: 1 2; 3 4; new W^1: 5 6; 7 8",
        "W_0' [[1,2],[3,4]] W_1' [[5,6],[7,8]]",
    ],
)
def test_the_labels_of_two_matrices_say_which_is_which(reply):
    def two_matrices(values):
        return make_question("matrix", [values.reshape(4, 2)], names="pqrs", block_starts={"W⁰": 0, "W¹": 2})

    assert judge_reply(two_matrices(np.arange(1.0, 9)), reply).is_right
    assert not judge_reply(two_matrices(np.roll(np.arange(1.0, 9), 4)), reply).is_right


def test_a_label_in_the_wrong_place_is_pointed_out():
    verdict = judge_reply(
        build_worksheet("worksheet-7").scenes[4].task_question(), "W1 = 1 2; 3 4; V = 5 6; 7 8"
    )
    assert verdict.feedback == "“W1” should start at row 3 of the answer, but starts at row 1."


@given(st.text("0123456789.,;/^√()[]{}-=:…% \nabW节点、", max_size=40) | st.text(max_size=20))
def test_any_text_gets_a_verdict(text):
    assert judge_reply(make_question("matrix", [MATRIX], names="ab"), text).feedback
    assert judge_reply(make_question("number", [np.pi]), text).feedback
    assert judge_reply(make_question("node", ["a"], names="ab"), text).feedback
