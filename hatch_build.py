"""Leaves out what has no wheel for the system that Carryover is being installed on.

No marker can tell Alpine from Debian, or macOS 13 from 14, and one dependency without a wheel
fails a whole installation. So a wheel built on such a system asks for less than pyproject.toml.
"""

import sys

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement
from packaging.tags import platform_tags

_MODELS = {"onnx", "onnxruntime", "safetensors", "tokenizers"}


class WhatHasWheels(MetadataHookInterface):
    def update(self, metadata: dict) -> None:
        missing = _without_wheels(set(platform_tags()))
        metadata["dependencies"] = [
            line for line in metadata["dependencies"] if Requirement(line).name not in missing
        ]


def _without_wheels(platforms: set[str]) -> set[str]:
    def takes(*systems: str) -> bool:
        machines = ("x86_64", "aarch64", "arm64", "amd64")
        return any(f"{system}_{machine}" in platforms for system in systems for machine in machines)

    macos = "macosx_13_0" if sys.version_info < (3, 14) else "macosx_14_0"
    models = set() if takes("manylinux_2_28", macos, "win") else _MODELS
    encryption = set() if takes("manylinux_2_17", "macosx_11_0", "win") else {"pyrage"}
    return models | encryption
