"""The ``doctor`` subcommand, which reports what is installed and whether it works."""

import platform
from argparse import Namespace
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from gcn_core.cli.common import Output
from gcn_core.runtime import memory

_PACKAGES = (
    "gcn-explorer",
    "torch",
    "torch-geometric",
    "numpy",
    "scipy",
    "scikit-learn",
    "streamlit",
    "plotly",
    "kaleido",
)

Report = dict[str, Any]


def doctor(arguments: Namespace) -> Output:
    """``ok`` is false only if a GPU is in use and fails its check, as results could then be wrong."""
    report: Report = {
        "system": platform.platform(),
        "versions": {"python": platform.python_version()} | {name: _version(name) for name in _PACKAGES},
        "memory_budget_gb": round(memory.budget() / memory.GB, 2),
        **_training(),
        **_exports(),
    }
    report["ok"] = report["gpu_check"] is None or report["gpu_check"]["passed"]
    return report, _as_text(report)


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def _training() -> Report:
    from gcn_core.learning.gpu_check import compare_with_cpu
    from gcn_core.learning.gpu_problems import find_nvidia_gpu
    from gcn_core.learning.hardware import CUDA_VERSION, DeviceChoice, gpu_problem

    gpu, choice = find_nvidia_gpu(), DeviceChoice()
    problem = choice.problem or gpu_problem()
    return {
        "device": choice.name,
        "cuda": CUDA_VERSION,
        "gpu": asdict(gpu) if gpu else None,
        "gpu_problem": asdict(problem) | {"message": problem.message} if problem else None,
        "gpu_check": asdict(compare_with_cpu()) if choice.on_gpu else None,
    }


def _exports() -> Report:
    """A server that only trains has none of the libraries for this."""
    try:
        from gcn_core.export import renderer_checks

        path, error = renderer_checks.browser_path(), renderer_checks.rendering_error("GCN")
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
    gpu, browser = report["gpu"], report["browser"]
    chinese = {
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
        "GPU check": _check_in_words(report),
        "Memory budget": f"{report['memory_budget_gb']:g} GB ({memory.BUDGET_VARIABLE} changes it)",
        "Export browser": browser["error"] or f"{browser['path']} rendered a test figure",
        "Text font": report["fonts"]["text"] or "not checked",
        "Chinese font": chinese[report["fonts"]["chinese"]],
    }
    width = max(map(len, rows))
    return "\n".join(f"{name:<{width}}  {value}" for name, value in rows.items())


def _check_in_words(report: Report) -> str:
    check, problem = report["gpu_check"], report["gpu_problem"]
    if check is None:
        return f"not run. {problem['message']}" if problem else "not run, as no GPU is in use"
    if check["passed"]:
        return f"passed. On Cora the losses differ from the CPU's by at most {check['difference']:.1e}."
    cause = check["error"] or "On Cora the losses differ from the CPU's."
    return f"FAILED. {cause} Train with --device cpu."
