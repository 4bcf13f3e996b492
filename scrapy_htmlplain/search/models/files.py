"""Finds a model's files, in a folder or on Hugging Face."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Final

import orjson

TOKENIZER: Final = "tokenizer.json"
FULL_WEIGHTS: Final = ("onnx/model.onnx", "model.onnx")
QUANTISED_WEIGHTS: Final = ("onnx/model_quantized.onnx", "model_quantized.onnx")
_SETTINGS: Final = (
    "modules.json",
    "config.json",
    "*/config.json",
    "*_config.json",
    "config_*.json",
)
_HUB_NAME: Final = re.compile(r"\w[\w.-]*(/[\w.-]+)?")


def locate(model: str, full_weights: bool) -> tuple[Path, Path]:
    """The model's folder, and its weights: the kind that is asked for, or else the other."""
    local = Path(model).expanduser()
    kinds = [FULL_WEIGHTS, QUANTISED_WEIGHTS]
    for names in kinds if full_weights else reversed(kinds):
        folder = local if local.is_dir() else _downloaded(model, names)
        if weights := weights_in(folder, names):
            return folder, weights
    raise ValueError(f"it needs {TOKENIZER} and {' or '.join(FULL_WEIGHTS)}")


def weights_in(folder: Path, names: Sequence[str]) -> Path | None:
    found = (folder / name for name in names if (folder / name).is_file())
    return next(found, None) if (folder / TOKENIZER).is_file() else None


def read_json(path: Path) -> Any:
    """An absent file says nothing."""
    try:
        return (
            orjson.loads(path.read_bytes().removeprefix(b"\xef\xbb\xbf")) if path.is_file() else {}
        )
    except orjson.JSONDecodeError as error:
        raise ValueError(f"{path} is not JSON: {error}") from None


def _downloaded(name: str, weights: Sequence[str]) -> Path:
    """A model that is here whole is not asked for again, so searching needs no network."""
    if not _HUB_NAME.fullmatch(name):
        raise ValueError("no such folder")
    from huggingface_hub import errors, get_cached_repo_tree, snapshot_download

    wanted = [TOKENIZER, *_SETTINGS, *weights, *(f"{file}_data" for file in weights)]
    with suppress(errors.CachedRepoTreeNotFoundError, errors.LocalEntryNotFoundError):
        # Only with the list of the model's files can the cache tell that a download was cut off.
        get_cached_repo_tree(name)
        return Path(snapshot_download(name, allow_patterns=wanted, local_files_only=True))
    return Path(snapshot_download(name, allow_patterns=wanted))
