"""The ways to get a file's bytes: from a folder, over HTTP, out of a package, or from a hub."""

import os
import re
import subprocess
import sys
import tempfile
import time
import venv
import zipfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import requests

from course_lib.data.download.catalogue import DataSet, File, Repository, Wheel
from course_lib.progress import note, progress_bar

TIMEOUT = 10.0  # seconds to connect, and of silence while reading
RETRY_PAUSES = (0.5, 1.5)  # seconds before the second attempt, and the third
PIP_TIMEOUT = 900.0
_TEMPORARY_STATUSES = (408, 429, 500, 502, 503, 504)


class SourceError(Exception):
    """This source cannot give this file."""


class SourceDown(SourceError):
    """This source cannot give any file, so it is not asked for the others."""


class _TemporaryError(SourceDown):
    """A failure that may be gone in a moment."""


def _without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)\S*@", "", text)


class Folder:
    """Like every source, it has a `name` for messages, and `read` gives a file's bytes."""

    def __init__(self, path: str) -> None:
        self.name = path

    def read(self, file: File) -> bytes:
        try:
            return (Path(self.name).expanduser() / file.name).read_bytes()
        except OSError as error:
            raise SourceError(error.strerror) from error


class Web:
    """A folder on a web server."""

    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/") + "/"
        self.name = _without_passwords(self._url)

    def read(self, file: File) -> bytes:
        # Not urllib3's Retry, which does not try again when a streamed body breaks off.
        for pause in RETRY_PAUSES:
            try:
                return self._attempt(file)
            except _TemporaryError:
                time.sleep(pause)
        return self._attempt(file)

    def _attempt(self, file: File) -> bytes:
        # The texts of requests' exceptions can hold a proxy's password, so none is passed on.
        try:
            return self._get(file)
        except requests.exceptions.SSLError:
            raise SourceDown(
                "its TLS certificate could not be verified; if your network has its own "
                "certificate authority, point REQUESTS_CA_BUNDLE at its file"
            ) from None
        except requests.exceptions.ProxyError:
            raise SourceDown("the proxy failed; check HTTPS_PROXY and HTTP_PROXY") from None
        except requests.Timeout:
            raise SourceDown(f"no answer in {TIMEOUT:g} seconds") from None
        except requests.ConnectionError:
            raise _TemporaryError("the connection failed") from None
        except requests.exceptions.ChunkedEncodingError:
            raise _TemporaryError("the connection closed early") from None
        except requests.RequestException as error:
            kind = type(error).__name__
            raise SourceDown(f"the address, proxy or reply is bad: {kind}") from None
        except OSError as error:  # a certificate file that does not exist
            raise SourceDown(_without_passwords(str(error))) from None

    def _get(self, file: File) -> bytes:
        # requests reads the first two variables by itself, but not OpenSSL's.
        variables = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
        authorities = [os.environ[name] for name in variables if os.environ.get(name)]
        verify = authorities[0] if authorities else True
        url = self._url + file.name
        with requests.get(url, stream=True, timeout=TIMEOUT, verify=verify) as reply:
            if reply.status_code != 200:
                failure = (
                    _TemporaryError if reply.status_code in _TEMPORARY_STATUSES else SourceError
                )
                raise failure(f"HTTP {reply.status_code} {reply.reason}")
            length = reply.headers.get("Content-Length", "")
            total = int(length) if length.isdecimal() else None
            body = bytearray()
            with progress_bar(file.name, total=total, unit="B") as bar:
                for chunk in reply.iter_content(1 << 16):
                    body += chunk
                    if len(body) > file.size + (1 << 20):
                        raise SourceError(f"it sent far more than the {file.size:,} bytes expected")
                    # Content-Length counts bytes on the wire, before Content-Encoding is undone.
                    bar.update((reply.raw.tell() or len(body)) - bar.n)
            return bytes(body)


class Index:
    """The user's own package index, for networks that allow pip and little else."""

    def __init__(self, data_set: DataSet, wheel: Wheel) -> None:
        self.name = f"the package index ({wheel.requirement})"
        self._files, self._wheel = data_set.files, wheel
        self._contents: dict[File, bytes] = {}

    def read(self, file: File) -> bytes:
        if not self._contents:
            note(f"Getting {self._wheel.requirement} with pip; it is read, not installed.")
            contents = self._wheel.extract(self._member())
            self._contents = dict(zip(self._files, contents, strict=True))
        return self._contents[file]

    def _member(self) -> bytes:
        """Download the wheel with pip, and return the one file in it that holds the data."""
        with tempfile.TemporaryDirectory() as folder:
            wanted = Path(folder, "wanted.txt")  # with the hash, as PIP_REQUIRE_HASHES demands
            wanted.write_text(f"{self._wheel.requirement} --hash=sha256:{self._wheel.sha256}")
            command = [_python_with_pip(folder), "-m", "pip", "download"]
            command += ["--no-deps", "--only-binary=:all:"]
            command += ["--no-input", "--ignore-requires-python", "--disable-pip-version-check"]
            command += ["--retries", "2", "--dest", folder, "--requirement", str(wanted)]
            try:
                pip = subprocess.run(
                    command, capture_output=True, errors="replace", timeout=PIP_TIMEOUT
                )
            except subprocess.TimeoutExpired:
                raise SourceDown(f"pip did not finish in {PIP_TIMEOUT:g} seconds") from None
            path = next(Path(folder).glob("*.whl"), None)
            if "DO NOT MATCH THE HASHES" in pip.stderr:
                raise SourceDown("the wheel has the wrong checksum")
            if pip.returncode or path is None:
                reason = pip.stderr.strip().rpartition("\n")[2]
                raise SourceDown(f"pip failed: {_without_passwords(reason)}")
            with zipfile.ZipFile(path) as archive:
                return archive.read(self._wheel.member)


def _python_with_pip(scratch: str) -> str:
    """An environment that uv made has no pip, so a temporary one is made beside the download."""
    if find_spec("pip"):
        return sys.executable
    home = Path(scratch, "venv")
    try:
        venv.create(home, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError, SystemExit):
        raise SourceDown("this Python has no pip; install it, as with uv pip install pip") from None
    return str(home / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


class Hub:
    """The Hugging Face Hub, or the mirror of it that `HF_ENDPOINT` names. No token is sent."""

    def __init__(self, data_set: DataSet, repository: Repository) -> None:
        self.name = f"the Hugging Face Hub ({repository.name})"
        self._repository = repository
        self._names = dict(zip(data_set.files, repository.names, strict=True))

    def read(self, file: File) -> bytes:
        from huggingface_hub import hf_hub_download

        def bar(initial: int = 0, **_: object) -> object:  # the hub's own shows only in a terminal
            return progress_bar(file.name, total=file.size, unit="B", initial=initial)

        with tempfile.TemporaryDirectory() as folder:  # its own cache would keep a second copy
            try:
                path = hf_hub_download(
                    self._repository.name,
                    self._names[file],
                    revision=self._repository.revision,
                    local_dir=folder,
                    endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None,
                    token=False,
                    tqdm_class=cast(Any, bar),
                )
            except Exception as error:  # of the hub, its HTTP client or its storage client
                reason = _without_passwords(str(error.__cause__ or error)).partition("\n")[0]
                raise SourceDown(f"{reason} (HF_ENDPOINT can name a mirror of the hub)") from None
            return Path(path).read_bytes()
