"""Write a file so that it is either complete or not written at all."""

import os
import secrets
import shutil
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Write ``content`` to a temporary file beside ``path``, and then rename that file.

    If the writing fails, nothing is left behind, and an older file of the same name is unchanged. A symbolic
    link is followed, and a file that is replaced passes on its permissions.

    Raises
    ------
    OSError
        If the file cannot be written. Its ``filename`` is ``path``, and never the temporary file.
    """
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device, such as /dev/stdout, must be written to and cannot be replaced.
            path.write_bytes(content)
        else:
            _replace_file(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def _replace_file(target: Path, content: bytes) -> None:
    # The tempfile module would make a file that only its owner can read.
    temporary = target.with_name(f".gcn-explorer-{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("xb") as stream:
            if target.exists():
                target.open("ab").close()  # A write-protected file is refused, as by any other program.
                shutil.copymode(target, temporary)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
