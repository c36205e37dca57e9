"""The one error that users are meant to see, and what no message may show."""

import re


class Refusal(Exception):
    """Something cannot be done, and nothing was recorded. `message` is the cause and `hint` the way out."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message} {hint}".strip())
        self.message = message
        self.hint = hint

    def within(self, where: str) -> "Refusal":
        """The same refusal, saying which file or line it is about."""
        return Refusal(f"{where}: {self.message}", self.hint)


def is_url(where: object) -> bool:
    """Even a mistyped one, so that it is never taken for a file's name and shown with its password."""
    return re.match(r"\s*([\w+]{2,}://|postgres\w*(\+\w+)?:)", str(where), re.IGNORECASE) is not None


def without_password(text: str) -> str:
    text = re.sub(r"((?:://|postgres(?:ql)?:/?(?!/))[^:/@\s]*):.*@", r"\1:***@", text, flags=re.IGNORECASE)
    return re.sub(r"(password=)[^&\s]+", r"\1***", text, flags=re.IGNORECASE)
