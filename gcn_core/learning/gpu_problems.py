"""Why an NVIDIA GPU is not in use, and what would fix it. This module does not import torch."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gcn_core.text.translation import N_, _, join_sentences


class _TorchBuild(NamedTuple):
    """A build of PyTorch for CUDA, with the drivers and the compute capabilities that it runs on."""

    name: str
    oldest_driver: int
    lowest_capability: float
    highest_capability: float

    def supports(self, capability: float | None) -> bool:
        """Return whether it runs on such a GPU. An unknown capability is assumed to be supported."""
        return capability is None or self.lowest_capability <= capability <= self.highest_capability


#: The oldest driver that runs each major version of CUDA.
_OLDEST_DRIVER = {11: 450, 12: 525, 13: 580}
#: PyTorch's builds, with the newest first.
_BUILDS = (
    _TorchBuild("cu130", oldest_driver=580, lowest_capability=7.5, highest_capability=12.9),
    _TorchBuild("cu126", oldest_driver=525, lowest_capability=5.0, highest_capability=9.9),
)
_PCI_DEVICES = Path("/sys/bus/pci/devices")
_PCI_NVIDIA_VENDOR = b"0x10de"
_PCI_DISPLAY_CLASS = b"0x03"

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

    Attributes
    ----------
    kind
        One of ``cpu-build``, ``old-driver``, ``unsupported-gpu``, ``no-driver``, ``hidden``, ``unavailable``,
        ``out-of-memory`` and ``error``.
    gpu
        The GPU's name, if it is known.
    detail
        The driver's version, or the first line of the error.
    driver_needed
        The version that the driver must be updated to, or 0 if it can stay.
    command
        The command that installs a PyTorch for this GPU, if another one is needed.
    """

    kind: str
    gpu: str = ""
    detail: str = ""
    driver_needed: int = 0
    command: str = ""

    @property
    def message(self) -> str:
        """The cause and its fix, in the user's language."""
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
        """The major version of the driver, such as 550 for 550.54.15."""
        return _major_version(self.driver)


def _major_version(version: str) -> int:
    return int(version.partition(".")[0])


def has_nvidia_driver() -> bool:
    """Return whether NVIDIA's driver is installed, without running any of its programs."""
    return shutil.which("nvidia-smi") is not None


def find_nvidia_gpu() -> NvidiaGpu | None:
    """Ask ``nvidia-smi`` for the first GPU. Return None if it is missing or gives no usable answer."""
    # An old driver refuses the first query, because it does not know the field compute_cap.
    for fields in ("name,driver_version,compute_cap", "name,driver_version"):
        with suppress(OSError, subprocess.SubprocessError, ValueError):
            command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]
            answer = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
            first_line = answer.stdout.partition("\n")[0]
            name, driver, *rest = first_line.strip().split(", ")
            if driver.partition(".")[0].isdecimal():
                capability = float(rest[0]) if rest else None
                return NvidiaGpu(name, driver, capability)
    return None


def _has_nvidia_hardware() -> bool:
    """Look for an NVIDIA GPU on the PCI bus, where Linux lists it whether or not it has a driver."""
    for device in _PCI_DEVICES.glob("*"):
        with suppress(OSError):
            is_nvidia = (device / "vendor").read_bytes().startswith(_PCI_NVIDIA_VENDOR)
            if is_nvidia and (device / "class").read_bytes().startswith(_PCI_DISPLAY_CLASS):
                return True
    return False


def why_unavailable(torch_version: str, cuda_version: str | None) -> GpuProblem | None:
    """Return the reason why PyTorch finds no GPU, or None if the machine has no NVIDIA GPU."""
    gpu = find_nvidia_gpu()
    if gpu is None and not _has_nvidia_hardware():
        return None
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return GpuProblem("hidden")
    if gpu is None:
        return GpuProblem("no-driver", driver_needed=max(_OLDEST_DRIVER.values()))
    if cuda_version is None:
        return problem_with_fix("cpu-build", gpu, torch_version)
    if gpu.driver_major < _OLDEST_DRIVER.get(_major_version(cuda_version), 0):
        return problem_with_fix("old-driver", gpu, torch_version)
    return GpuProblem("unavailable", gpu.name)


def problem_with_fix(kind: str, gpu: NvidiaGpu, torch_version: str) -> GpuProblem:
    """Return a problem of this kind, with the build of PyTorch and the driver that would fix it.

    A build that the installed driver can run is preferred to a newer one.
    """
    suitable = [build for build in _BUILDS if build.supports(gpu.capability)]
    if not suitable:
        return GpuProblem("unsupported-gpu", gpu.name, gpu.driver)
    runnable = [build for build in suitable if build.oldest_driver <= gpu.driver_major]
    if runnable:
        best = runnable[0]
        driver_needed = 0
    else:
        best = suitable[0]
        driver_needed = best.oldest_driver
    release, _plus, installed_build = torch_version.partition("+")
    command = "" if installed_build == best.name else _install_command(release, best.name)
    return GpuProblem(kind, gpu.name, gpu.driver, driver_needed, command)


def _install_command(release: str, build: str) -> str:
    # The build must be part of the version, or pip would take the installed torch as good enough.
    words = [sys.executable, "-m", "pip", "install", f"torch=={release}+{build}"]
    words += ["--index-url", f"https://download.pytorch.org/whl/{build}"]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
