"""The ``doctor`` subcommand, which reports what is installed and whether it works."""

import platform
from argparse import Namespace
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from gcn_core.cli.common import Output
from gcn_core.runtime import memory
from gcn_core.runtime.console_progress import console_progress

_PACKAGES = (
    "gcn-explorer",
    "torch",
    "torch-geometric",
    "numpy",
    "scipy",
    "scikit-learn",
    "streamlit",
    "plotly",
    "choreographer",
)

Report = dict[str, Any]


def doctor(arguments: Namespace) -> Output:
    """Check the installation, the GPU and what exports need.

    The report's ``ok`` is false only if a GPU is in use and fails its check, as results could then be wrong.
    """
    versions: dict[str, str | None] = {"python": platform.python_version()}
    for package in _PACKAGES:
        versions[package] = _installed_version(package)
    with console_progress("Checking the installation"):
        report: Report = {
            "system": platform.platform(),
            "versions": versions,
            "memory_budget_gb": round(memory.budget() / memory.GB, 2),
            **_training(),
            **_exports(),
        }
    report["ok"] = report["gpu_check"] is None or report["gpu_check"]["passed"]
    return Output(report, _as_text(report))


def _installed_version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def _training() -> Report:
    """Return the part of the report on the device. A GPU that is in use is compared with the CPU."""
    from gcn_core.learning.gpu_check import compare_with_cpu
    from gcn_core.learning.gpu_problems import find_nvidia_gpu
    from gcn_core.learning.hardware import CUDA_VERSION, DeviceChoice, gpu_problem

    gpu = find_nvidia_gpu()
    choice = DeviceChoice()
    problem = choice.problem or gpu_problem()
    problem_report = None
    if problem:
        problem_report = asdict(problem) | {"message": problem.message}
    return {
        "device": choice.name,
        "cuda": CUDA_VERSION,
        "gpu": asdict(gpu) if gpu else None,
        "gpu_problem": problem_report,
        "gpu_check": asdict(compare_with_cpu()) if choice.on_gpu else None,
    }


def _exports() -> Report:
    """Return the part of the report on exports. A server that only trains lacks the libraries for them."""
    try:
        from gcn_core.export import renderer_checks

        path = renderer_checks.browser_path()
        error = renderer_checks.rendering_error("GCN")
    except ModuleNotFoundError as missing:
        return {
            "browser": {"path": None, "error": f"Exports need the module {missing.name}."},
            "fonts": {"text": None, "chinese": None},
        }
    has_chinese = None if error else not renderer_checks.rendering_error("汉字")
    return {
        "browser": {"path": path, "error": error},
        "fonts": {"text": renderer_checks.text_font(), "chinese": has_chinese},
    }


def _as_text(report: Report) -> str:
    """Format the report as a table of two columns."""
    gpu = report["gpu"]
    browser = report["browser"]
    chinese_font_status = {
        True: "found",
        False: "missing. Install Noto Sans CJK SC (fonts-noto-cjk on Debian and Ubuntu).",
        None: "not checked, as that needs the browser",
    }
    rows = {"System": report["system"]}
    rows |= {name: number or "not installed" for name, number in report["versions"].items()}
    rows |= {
        "CUDA in torch": report["cuda"] or "none",
        "NVIDIA GPU": f"{gpu['name']}, driver {gpu['driver']}" if gpu else "none reported by nvidia-smi",
        "Device": report["device"],
        "GPU check": _describe_gpu_check(report),
        "Memory budget": f"{report['memory_budget_gb']:g} GB ({memory.BUDGET_VARIABLE} changes it)",
        "Export browser": browser["error"] or f"{browser['path']} rendered a test figure",
        "Text font": report["fonts"]["text"] or "not checked",
        "Chinese font": chinese_font_status[report["fonts"]["chinese"]],
    }
    width = max(map(len, rows))
    return "\n".join(f"{name:<{width}}  {value}" for name, value in rows.items())


def _describe_gpu_check(report: Report) -> str:
    check = report["gpu_check"]
    problem = report["gpu_problem"]
    if check is None:
        return f"not run. {problem['message']}" if problem else "not run, as no GPU is in use"
    if check["passed"]:
        return f"passed. On Cora the losses differ from the CPU's by at most {check['difference']:.1e}."
    cause = check["error"] or "On Cora the losses differ from the CPU's."
    return f"FAILED. {cause} Train with --device cpu."
