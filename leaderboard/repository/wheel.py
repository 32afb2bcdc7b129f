"""This installation of Lexboard as a wheel, so that a repository keeps the scorer it began with."""

import hashlib
import io
from base64 import urlsafe_b64encode
from importlib import import_module, metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_PACKAGES = ("lexboard", "lexboard.systems", "lexboard.benchmark", "lexboard.leaderboard")
_WHEEL = "Wheel-Version: 1.0\nGenerator: lexboard\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> tuple[str, bytes]:
    """Its file's name and content. Building one the usual way needs the source and a network."""
    installed = metadata.distribution("lexboard")
    name = f"lexboard-{installed.version}"
    files = {
        f"{package.replace('.', '/')}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for package in _PACKAGES
        for folder in [Path(import_module(package).__path__[0])]
        for path in sorted(folder.rglob("[!.]*"))
        if path.is_file() and path.suffix != ".pyc"
    }
    for part in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{name}.dist-info/{part}"] = (installed.read_text(part) or "").encode()
    files[f"{name}.dist-info/WHEEL"] = _WHEEL.encode()
    record = f"{name}.dist-info/RECORD"
    rows = [f"{path},sha256={_hash(content)},{len(content)}\n" for path, content in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, content in files.items():
            archive.writestr(ZipInfo(path), content, ZIP_DEFLATED)
    return f"{name}-py3-none-any.whl", buffer.getvalue()


def _hash(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
