"""Reading and writing a user's text file."""

import re
import sys
from pathlib import Path

from tracker.campaign.api import Campaign
from tracker.errors import Refusal
from tracker.rules import limits
from tracker.store.files import new_file

SAVE_AS_UTF8 = 'Save it as UTF-8 text (in a spreadsheet: "CSV UTF-8").'
RIGHT_FILE = "Check that it is the right file, or split it."


def unreadable(file: str | Path, error: OSError) -> Refusal:
    return Refusal(f"Cannot read {file}: {error.strerror}.", "Check the file's name and folder.")


def label_of(file: str | Path) -> str:
    return "standard input" if file == "-" else Path(file).name


def read_bytes(file: str | Path) -> bytes:
    """`-` is standard input."""
    try:
        with open(sys.stdin.fileno() if file == "-" else file, "rb", closefd=file != "-") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise unreadable(file, error) from None
    if len(data) > limits.FILE_BYTES:
        raise Refusal(f"{file} is over {limits.FILE_BYTES // 1_000_000} MB.", RIGHT_FILE)
    return data


def decoded(data: bytes, file: str | Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refusal(f"{file} is not UTF-8 text (line {line}).", SAVE_AS_UTF8) from None


def check_lines(text: str, file: str | Path) -> None:
    """Each line costs time and memory, even a blank one."""
    if text.count("\n") + text.count("\r") - text.count("\r\n") > limits.LINES:
        raise Refusal(f"{file} has over {limits.LINES:,} lines.", RIGHT_FILE)


def read_lines(file: str | Path) -> list[str]:
    check_lines(text := decoded(read_bytes(file), file), file)
    return re.split(r"\r\n|\r|\n", text)


def write_text(campaign: Campaign, file: Path, text: str, overwrite: bool) -> None:
    campaign.refuse_own_file(file)
    with new_file(file, overwrite, secrets_of=campaign.location) as draft:
        draft.write_bytes(text.encode())
