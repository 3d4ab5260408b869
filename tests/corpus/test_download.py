"""Every source is pointed at a server on this machine; nothing here reaches the network."""

import hashlib
import io
import logging
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import soundfile

from asr.corpus import download, read_corpus
from asr.corpus.speech_commands import subset
from asr.errors import AsrError

REAL_SOURCES = dict(download.SOURCES)


@pytest.fixture(autouse=True)
def serve(tmp_path, monkeypatch):
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files.pop(self.path[1:], None)  # so that a second download fails
            self.send_response(404 if body is None else 200)
            self.end_headers()
            self.wfile.write(body or b"")

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/"
    sources = {name: replace(source, url=address + name) for name, source in REAL_SOURCES.items()}
    monkeypatch.setattr(download, "SOURCES", sources)
    monkeypatch.setattr(download, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("ASR_CORPORA", raising=False)

    def offer(name, content, **hashes):
        files[name] = content
        sources[name] = replace(sources[name], **hashes)

    yield offer
    server.shutdown()
    server.server_close()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_a_corpus_is_downloaded_once_and_checked_by_content(tmp_path, serve):
    files = {"r/recordings/1_a_0.wav": "B", "r/recordings/0_a_0.wav": "A", "r/setup.py": ""}
    serve("fsdd", zipped(files), wav_sha256=sha256(b"AB"))
    assert download.fetch("fsdd") == download.fetch("fsdd") == tmp_path / "cache/fsdd"
    assert files_in(tmp_path) == [f"cache/fsdd/recordings/{digit}_a_0.wav" for digit in "01"]


def test_the_hosts_log_level_is_left_as_it_was(serve):
    import pooch

    serve("fsdd", zipped({"r/recordings/0_a_0.wav": "A"}), wav_sha256=sha256(b"A"))
    pooch.get_logger().setLevel("INFO")
    download.fetch("fsdd")
    assert pooch.get_logger().level == logging.INFO


def test_a_local_copy_comes_first(tmp_path, monkeypatch):
    (tmp_path / "own/an4").mkdir(parents=True)
    monkeypatch.setenv("ASR_CORPORA", str(tmp_path / "own"))
    assert download.fetch("an4") == tmp_path / "own/an4"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("fsdd", None, "404"),
        ("fsdd", b"<html>", "not a zip"),
        ("fsdd", zipped({"r/recordings/0_a_0.wav": "other"}), "SHA-256"),
        ("fsdd", zipped({"r/recordings/../../../../escaped": ""}), "outside"),
        ("fsdd", zipped({"r/recordings/..\\..\\escaped": ""}), "outside"),
        ("fsdd", zipped({"r/recordings/a.wav": "x" * 2000}), "far more"),
        ("peterson-barney", b"other", "SHA256"),
    ],
    ids=["missing", "page", "content", "parent", "backslash", "size", "file"],
)
def test_a_bad_download_leaves_nothing(tmp_path, monkeypatch, serve, name, content, message):
    monkeypatch.setattr(download, "MOST_UNPACKED_BYTES", 1000)
    serve(name, content)
    with pytest.raises(AsrError, match=f"{message}.*\n.*ASR_CORPORA"):
        download.fetch(name)
    assert list(tmp_path.rglob("*")) == [tmp_path / "cache"]


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(AsrError, match="choose from fsdd, an4"):
        download.fetch("../timit")


def test_speech_commands_is_cut_into_sets(tmp_path, serve):
    wav, buffer = io.BytesIO(), io.BytesIO()
    soundfile.write(wav, np.zeros(7 * 8000), 8000, format="WAV")
    names = ["up/00176480_nohash_0", "up/026290a7_nohash_1", "cat/00176480_nohash_0"]
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name in [*names, "_background_noise_/tap", "../up/004ae714_nohash_0"]:
            member = tarfile.TarInfo(f"./{name}.wav")
            member.size = len(wav.getvalue())
            tar.addfile(member, io.BytesIO(wav.getvalue()))
    serve("speech-commands", buffer.getvalue(), file_sha256=sha256(buffer.getvalue()))
    assert files_in(download.fetch("speech-commands")) == [
        "noise/tap_00.flac",
        "noise/tap_06.flac",
        "test/up/026290a7_nohash_1.flac",
        "train/up/00176480_nohash_0.flac",
    ]
    assert len(files_in(tmp_path)) == 4


def test_no_real_test_speaker_is_given_to_training(corpora):
    for part in ("test", "digits", "other-words"):
        speakers = {u.speaker for u in read_corpus(corpora / "speech-commands" / part)}
        assert "train" not in {subset("one", speaker) for speaker in speakers}


@pytest.mark.parametrize("name", ["fsdd", "an4"])
def test_the_real_recordings_pass_the_check(corpora, serve, name):
    names = files_in(corpora / name)
    serve(name, zipped({f"r/{file}": (corpora / name / file).read_bytes() for file in names}))
    assert files_in(download.fetch(name)) == names


def test_the_real_vowels_pass_the_check(corpora, serve):
    serve("peterson-barney", (corpora / "peterson-barney/PB_data.npy").read_bytes())
    assert files_in(download.fetch("peterson-barney")) == ["PB_data.npy"]
