"""The progress that the command line and the Python functions show, and how they stop."""

import io
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from contextvars import copy_context

import pytest

import gcn_core as gcn
from gcn_core.cli import main
from gcn_core.export.tasks import ExportProgress, run_export
from gcn_core.learning.fast.loop import TrainingLoop
from gcn_core.runtime import console_progress as progress_module
from gcn_core.runtime.console_progress import console_progress, print_notice, report_overall_share
from gcn_core.runtime.memory import Cancelled
from gcn_core.runtime.scheduler import checkpoint
from tests.support.server import PATIENCE


class Console(io.StringIO):
    """A terminal or a pipe, at which a test can wait for some text."""

    def __init__(self, is_terminal):
        super().__init__()
        self.is_terminal = is_terminal
        self.changed = threading.Condition()

    def isatty(self):
        return self.is_terminal

    def write(self, text):
        with self.changed:
            self.changed.notify_all()
            return super().write(text)

    def wait_for(self, pattern):
        with self.changed:
            found = self.changed.wait_for(lambda: re.search(pattern, self.getvalue()), PATIENCE)
        assert found, self.getvalue()[-300:]

    def visible_lines(self):
        """Return what a terminal shows, where a carriage return leads to overwriting."""
        lines = []
        for line in self.getvalue().split("\n"):
            shown = ""
            for piece in line.split("\r"):
                shown = piece + shown[len(piece) :]
            lines.append(shown.rstrip())
        return lines


@pytest.fixture(autouse=True)
def _shown_at_once(monkeypatch):
    monkeypatch.delenv("GCN_EXPLORER_PROGRESS")
    for name in ("SECONDS_BEFORE_SHOWING", "SECONDS_BETWEEN_REDRAWS", "SECONDS_BETWEEN_LOG_LINES"):
        monkeypatch.setattr(progress_module, name, 0.005)


def printing_threads():
    return [thread for thread in threading.enumerate() if thread.name == "gcn-progress"]


def test_a_terminal_has_one_line_which_notices_and_the_end_erase():
    terminal = Console(is_terminal=True)
    with redirect_stderr(terminal), console_progress("Counting"):
        checkpoint(0.25, "A long first step")
        terminal.wait_for(r"\d+ s \| 25% \| Counting \| A long first step")
        print_notice("Note")
        report_overall_share(0.5)
        checkpoint(0.9, "Next")
        terminal.wait_for(r"50% \| Counting \| Next")
    assert terminal.visible_lines() == ["Note", ""]


def test_a_log_gets_whole_lines():
    log = Console(is_terminal=False)
    with redirect_stderr(log), console_progress("Counting", in_logs=True):
        log.wait_for("Counting\n.*Counting\n")
    assert re.fullmatch(r"(\d+ s \| Counting\n)+", log.getvalue())


def test_quick_work_prints_nothing(monkeypatch):
    monkeypatch.setattr(progress_module, "SECONDS_BEFORE_SHOWING", PATIENCE)
    terminal = Console(is_terminal=True)
    with redirect_stderr(terminal), console_progress("Counting"):
        checkpoint(0.5, "Half")
    for thread in printing_threads():
        thread.join(PATIENCE)
    assert terminal.getvalue() == "" and not printing_threads()


@pytest.mark.parametrize(("is_terminal", "setting"), [(False, "1"), (True, "0")])
def test_a_script_and_a_user_who_says_so_get_no_progress(is_terminal, setting, monkeypatch):
    monkeypatch.setenv("GCN_EXPLORER_PROGRESS", setting)
    earlier = printing_threads()
    with redirect_stderr(Console(is_terminal)), console_progress("Counting"):
        assert set(printing_threads()) <= set(earlier)


def test_an_interrupt_ends_an_export_on_another_thread():
    has_begun = threading.Event()
    was_closed = threading.Event()

    def endless_export():
        try:
            while True:
                has_begun.set()
                yield ExportProgress(0.1, "Drawing")
        finally:
            was_closed.set()

    with pytest.raises(KeyboardInterrupt), ThreadPoolExecutor(1) as thread, console_progress("Saving"):
        export = thread.submit(copy_context().run, run_export, endless_export())
        has_begun.wait(PATIENCE)
        raise KeyboardInterrupt
    assert isinstance(export.exception(), Cancelled) and was_closed.is_set()


@pytest.mark.parametrize(
    ("is_terminal", "title", "train"),
    [
        (True, "MLP", lambda: gcn.train(gcn.load_graph("karate"), model="mlp", steps=4, device="cpu")),
        (False, "Node2Vec on karate", lambda: main(["train", "karate", "--model=node2vec", "--steps=4"])),
    ],
)
def test_a_training_names_its_model_and_its_step(is_terminal, title, train, monkeypatch):
    console = Console(is_terminal)
    take_step = TrainingLoop.step

    def step_and_wait(loop):
        take_step(loop)
        if loop.steps == 3:
            console.wait_for(rf"50% \| {title} \| Training: step 2")

    monkeypatch.setattr(TrainingLoop, "step", step_and_wait)
    with redirect_stderr(console):
        train()
    assert f"50% | {title} | Training: step 2" in console.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize("line", ["train cora --seeds 1000 --layers 16", "experiment depth --device cpu"])
def test_ctrl_c_ends_a_command_without_a_traceback(line):
    # A process that was started in the background ignores the signal, and so would its children.
    accept_signal = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", f"{accept_signal}; import gcn_core.__main__", *line.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any("Training: step" in printed for printed in process.stderr)
        process.send_signal(signal.SIGINT)
        result, notices = process.communicate(timeout=PATIENCE)
    assert (process.returncode, result) == (130, "") and "Traceback" not in notices
