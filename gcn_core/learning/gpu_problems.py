"""Why an NVIDIA GPU is not in use, and what would fix it. This module does not import torch."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gcn_core.text.translation import N_, _, join_sentences

#: The oldest driver that runs each major version of CUDA.
_OLDEST_DRIVER = {11: 450, 12: 525, 13: 580}
#: PyTorch's builds, newest first, with the oldest driver and the range of compute capabilities of each.
_BUILDS = (("cu130", 580, 7.5, 12.9), ("cu126", 525, 5.0, 9.9))
_PCI_DEVICES = Path("/sys/bus/pci/devices")

_CAUSES = {
    "cpu-build": N_("This machine has an NVIDIA GPU ({gpu}), but the installed PyTorch is for the CPU only."),
    "old-driver": N_("The NVIDIA driver ({detail}) is too old for the installed PyTorch."),
    "unsupported-gpu": N_("The installed PyTorch does not support this GPU ({gpu})."),
    "no-driver": N_("This machine has an NVIDIA GPU, but no working NVIDIA driver was found."),
    "hidden": N_("The variable CUDA_VISIBLE_DEVICES hides the GPU. Unset it to use the GPU."),
    "unavailable": N_("PyTorch cannot start CUDA on this GPU ({gpu})."),
    "out-of-memory": N_("The GPU ran out of memory."),
    "error": N_("The GPU failed ({detail}), and is not used again until the program is restarted."),
}


@dataclass(frozen=True)
class GpuProblem:
    """Why the CPU does the work of a GPU.

    Attributes:
        kind: ``cpu-build``, ``old-driver``, ``unsupported-gpu``, ``no-driver``, ``hidden``, ``unavailable``,
            ``out-of-memory`` or ``error``.
        gpu: The GPU's name, if it is known.
        detail: The driver's version, or the first line of the error.
        driver_needed: The version that the driver must be updated to, or 0 if it can stay.
        command: The command that installs a PyTorch for this GPU, if another one is needed.
    """

    kind: str
    gpu: str = ""
    detail: str = ""
    driver_needed: int = 0
    command: str = ""

    @property
    def message(self) -> str:
        sentences = [_(_CAUSES[self.kind], gpu=self.gpu, detail=self.detail)]
        if self.driver_needed:
            sentences.append(
                _(
                    "Install version {version} or newer of the driver, from nvidia.com/drivers.",
                    version=self.driver_needed,
                )
            )
        if self.command:
            sentences.append(_("To use the GPU, run this and restart: {command}", command=self.command))
        return join_sentences(*sentences)


@dataclass(frozen=True)
class NvidiaGpu:
    """The first GPU, as the driver describes it. Old drivers do not give its compute capability."""

    name: str
    driver: str
    capability: float | None = None

    @property
    def driver_major(self) -> int:
        return int(self.driver.partition(".")[0])


def has_nvidia_driver() -> bool:
    return shutil.which("nvidia-smi") is not None


def find_nvidia_gpu() -> NvidiaGpu | None:
    for fields in ("name,driver_version,compute_cap", "name,driver_version"):
        with suppress(OSError, subprocess.SubprocessError, ValueError):
            command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]
            answer = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
            name, driver, *capability = answer.stdout.partition("\n")[0].strip().split(", ")
            if driver.partition(".")[0].isdecimal():
                return NvidiaGpu(name, driver, float(capability[0]) if capability else None)
    return None


def _has_nvidia_hardware() -> bool:
    """Linux lists a GPU on the PCI bus whether or not it has a driver."""
    for device in _PCI_DEVICES.glob("*"):
        with suppress(OSError):
            is_nvidia = (device / "vendor").read_bytes().startswith(b"0x10de")
            if is_nvidia and (device / "class").read_bytes().startswith(b"0x03"):
                return True
    return False


def why_unavailable(torch_version: str, cuda_version: str | None) -> GpuProblem | None:
    """The reason why PyTorch finds no GPU, or None if the machine has no NVIDIA GPU."""
    gpu = find_nvidia_gpu()
    if gpu is None and not _has_nvidia_hardware():
        return None
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return GpuProblem("hidden")
    if gpu is None:
        return GpuProblem("no-driver", driver_needed=max(_OLDEST_DRIVER.values()))
    if cuda_version is None:
        return with_fix("cpu-build", gpu, torch_version)
    if gpu.driver_major < _OLDEST_DRIVER.get(int(cuda_version.partition(".")[0]), 0):
        return with_fix("old-driver", gpu, torch_version)
    return GpuProblem("unavailable", gpu.name)


def with_fix(kind: str, gpu: NvidiaGpu, torch_version: str) -> GpuProblem:
    """The problem with the build that suits this GPU: if possible, one that its driver can run as it is."""
    suitable = [
        (build, driver)
        for build, driver, lowest, highest in _BUILDS
        if gpu.capability is None or lowest <= gpu.capability <= highest
    ]
    if not suitable:
        return GpuProblem("unsupported-gpu", gpu.name, gpu.driver)
    runnable = [(build, driver) for build, driver in suitable if driver <= gpu.driver_major]
    build, driver = (runnable or suitable)[0]
    release, _plus, installed = torch_version.partition("+")
    command = "" if installed == build else _install_command(release, build)
    return GpuProblem(kind, gpu.name, gpu.driver, 0 if runnable else driver, command)


def _install_command(release: str, build: str) -> str:
    """The build is a part of the version, or pip would take the installed torch as good enough."""
    words = [sys.executable, "-m", "pip", "install", f"torch=={release}+{build}"]
    words += ["--index-url", f"https://download.pytorch.org/whl/{build}"]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
