from datetime import UTC, datetime

import pytest
from msgspec import structs

from jobexplain.model.capture import Capture, Collection
from jobexplain.model.errors import BadInput, TooLarge
from jobexplain.text.collected_file import write_collected
from jobexplain.text.limits import LONGEST_LINE, MOST_BYTES, MOST_FILES, MOST_LINES
from jobexplain.text.uploads import read_uploads

TEXT = "  PID USER COMMAND\n   12 rené /home/rené/résumé\xa0-n 4\n"
COLLECTION = Collection(
    job="27",
    scheduler="slurm",
    cluster="lab",
    captures=(
        Capture(name="squeue", text="a\n\n", host="login", captured_at=datetime(2026, 3, 1, tzinfo=UTC), live=True),
        Capture(name="tail\nout", text="#jobexplain-end\n#jobexplain-quote x", live=True, job="27"),
        Capture(name="sacct", text="", live=True, cluster_wide=True, error="slurmdbd is down"),
    ),
)


def upload(data):
    return read_uploads([("file.txt", data if isinstance(data, bytes) else data.encode())])


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_the_same_however_it_was_saved(encoding, newline):
    assert upload(TEXT.replace("\n", newline).encode(encoding)).captures[0].text == TEXT


def test_utf_8_full_of_symbols_is_not_taken_for_windows_text():
    text = "| ►Node n1+ | 1 | 64 | 9.5 |\n" + "".join(f"| ○Thread {tid} | | | 9.5 |\n" for tid in range(64))
    assert upload(text).captures[0].text == text


@pytest.mark.parametrize(
    ("files", "limit"),
    [
        (lambda: [b"x"] * (MOST_FILES + 1), "200 files"),
        (lambda: [b"x", b"x" * MOST_BYTES], "50 MB"),
        (lambda: [b"\n" * (MOST_LINES + 1)], "2,000,000 lines"),
        (lambda: [b"x" * (LONGEST_LINE + 1)], "1,000,000 characters"),
    ],
)
def test_input_past_a_limit_is_refused_with_the_limit(files, limit):
    with pytest.raises(TooLarge, match=limit):
        read_uploads(("file.txt", data) for data in files())


@pytest.mark.parametrize("save", [str.encode, lambda text: f"```\n{text}```".replace("\n", "\r\n").encode("utf-16")])
def test_a_collected_file_opens_into_its_captures(save):
    assert upload(save(write_collected(COLLECTION))) == COLLECTION


def test_an_upload_cannot_claim_an_owner():
    assert upload(write_collected(structs.replace(COLLECTION, owner="alice"))).owner is None


def test_output_pasted_after_a_collected_file_is_kept():
    assert upload(write_collected(COLLECTION) + TEXT).captures[-1].text.strip() == TEXT.strip()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-30], "cut short"),
        (lambda text: text.replace('"live"', '\n"live"'), "damaged"),
        (lambda text: text.replace("format 1", "format 2"), "later jobexplain"),
    ],
)
def test_a_damaged_collected_file_names_the_cause(damage, cause):
    with pytest.raises(BadInput, match=cause):
        upload(damage(write_collected(COLLECTION)))
